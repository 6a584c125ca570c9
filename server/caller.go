package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"

	"conduit/agent"
	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/workspace/project"
	"conduit/workspace/team"
)

// caller is one connection. It resolves the names and paths that its client gives, and
// keeps an agent within its own project.
type caller struct {
	principal principal
	profile   *profile
	conn      *rpc.Conn
	hello     rpc.Hello
	// connected ends with the connection.
	connected context.Context
	// terminal is nil until the client attaches.
	terminal atomic.Pointer[terminal]

	projects *project.List
	fleet    *agent.Fleet
}

// resolve makes a caller's path absolute.
func (c *caller) resolve(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(c.hello.Dir, path)
}

// project is the caller's own, if it is a known one.
func (c *caller) project() (api.Project, bool) {
	name := c.hello.Project
	if pane := c.principal.pane; name == "" && pane != nil && c.principal.underAgent() {
		name = pane.Info().ProjectID
	}
	if name == "" {
		return c.projects.At(c.hello.Dir)
	}
	found, err := c.projects.Find(name)
	return found, err == nil
}

// openProject is the caller's project, which is added if it is new. Only an owner adds one.
func (c *caller) openProject() (api.Project, error) {
	if found, known := c.project(); known {
		return found, nil
	}
	if c.hello.Project != "" {
		return c.projects.Find(c.hello.Project)
	}
	if c.principal.person.Has(rpc.Owner) {
		return c.projects.Open(c.hello.Dir, "")
	}
	if all := c.projects.All(); len(all) == 1 {
		return all[0], nil
	}
	return api.Project{}, errors.New("name a project with --project; `conduit project ls` lists them")
}

// dirIn is where the caller stands if that is in the project, and otherwise the project's directory.
func (c *caller) dirIn(home api.Project) string {
	if current, _ := c.projects.At(c.hello.Dir); current.ID == home.ID {
		return c.hello.Dir
	}
	return home.Dir
}

// homeID is the ID of the caller's project, which need not exist unless they named it.
func (c *caller) homeID() (string, error) {
	if c.hello.Project != "" {
		home, err := c.projects.Find(c.hello.Project)
		return home.ID, err
	}
	home, _ := c.project()
	return home.ID, nil
}

// projectID resolves a project's name; none is the caller's own. An agent has only its own.
func (c *caller) projectID(name string) (id string, err error) {
	var found api.Project
	name = cmp.Or(name, c.hello.Project)
	if name != "" {
		found, err = c.projects.Find(name)
	} else {
		found, err = c.openProject()
	}
	switch pane := c.principal.pane; {
	case err != nil || !c.principal.underAgent():
		return found.ID, err
	case pane == nil:
		return "", errors.New("this process is outside every agent's pane, so it has no project")
	case pane.Info().ProjectID != found.ID:
		return "", forbidden(found.Name + " is another project, and an agent stays within its own")
	}
	return found.ID, nil
}

func (c *caller) findAgent(name string) (*agent.Agent, error) {
	home, known := c.project()
	a, err := c.fleet.Find(name, home.ID, c.principal.underAgent())
	if err == nil && c.hello.Project != "" && (!known || a.Info().ProjectID != home.ID) {
		return nil, fmt.Errorf("the project %q has no agent named %q", c.hello.Project, name)
	}
	if err == nil && c.principal.underAgent() {
		_, err = c.projectID(a.Info().ProjectID)
	}
	return a, err
}

// author may be asked once projectID has accepted the caller.
func (c *caller) author() team.Author {
	if !c.principal.underAgent() {
		return team.Author{Name: cmp.Or(c.principal.person.Name, team.FromUser), Label: c.principal.label()}
	}
	info := c.principal.pane.Info()
	return team.Author{Name: info.Name, AgentID: info.ID, Label: c.principal.label()}
}

// decider is the caller as the audit log names it.
func (c *caller) decider() api.Decider {
	uid := strconv.Itoa(c.principal.uid)
	by := api.Decider{By: "uid " + uid, From: "cli"}
	if account, err := user.LookupId(uid); err == nil {
		by.By = account.Username
	}
	by.Person = c.principal.person.Name
	by.By = cmp.Or(by.Person, by.By)
	if c.terminal.Load() != nil {
		by.From = "tui"
	}
	by.From += fmt.Sprintf(", pid %d", c.principal.pid)
	if c.hello.Relayed {
		by.From += ", relayed"
	}
	for _, entry := range c.hello.Env {
		if connection, ok := strings.CutPrefix(entry, "SSH_CONNECTION="); ok {
			address, _, _ := strings.Cut(connection, " ")
			by.From += ", ssh from " + address
		}
	}
	return by
}

// withAgent runs a handler's body on the agent that the caller named.
func withAgent[R any](c *caller, name string, use func(*agent.Agent) (R, error)) (result R, err error) {
	a, err := c.findAgent(name)
	if err != nil {
		return result, err
	}
	return use(a)
}

// onAgent is withAgent for a body that has no result.
func onAgent(c *caller, name string, act func(*agent.Agent) error) (rpc.None, error) {
	return withAgent(c, name, func(a *agent.Agent) (rpc.None, error) { return rpc.None{}, act(a) })
}

// withProject runs a handler's body on the project that the caller means.
func withProject[R any](c *caller, name string, use func(projectID string) (R, error)) (result R, err error) {
	id, err := c.projectID(name)
	if err != nil {
		return result, err
	}
	return use(id)
}

// inScope keeps what belongs to the project that the caller named, or that the
// calling agent is confined to.
func inScope[T any](c *caller, items []T, projectOf func(T) string) ([]T, error) {
	if c.hello.Project == "" && !c.principal.underAgent() {
		return items, nil
	}
	home, err := withProject(c, "", c.projects.Find)
	kept := []T{}
	for _, item := range items {
		if projectOf(item) == home.Name {
			kept = append(kept, item)
		}
	}
	return kept, err
}
