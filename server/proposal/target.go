package proposal

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"conduit/agent"
	"conduit/gate"
	"conduit/internal/api"
	"conduit/workspace/project"
)

var errGone = errors.New("the agent is gone")

// spellOut fixes a proposal's targets, and says what the person is shown.
func (d *Desk) spellOut(p *gate.Proposal) (shown api.Gate, err error) {
	if a := d.Fleet.ByID(p.AgentID); a != nil {
		info := a.Info()
		p.ProjectID = info.ProjectID
		shown = api.Gate{Agent: info.Name, AgentID: info.ID, Task: info.Task, Dir: info.Dir}
	}
	home, _ := d.Projects.Find(p.ProjectID) // moot refuses one that is needed and missing
	shown.Project, shown.Text, p.Recipients = home.Name, p.Message, nil

	switch p.Action {
	case gate.MessageAgent:
		p.Recipients = []string{p.AgentID}
	case gate.Broadcast:
		var names []string
		for _, a := range d.Fleet.In(home.ID) {
			if info := a.Info(); unreachable(info) == nil {
				p.Recipients, names = append(p.Recipients, info.ID), append(names, info.Name)
			}
		}
		shown.Agent, shown.Dir = strings.Join(names, ", "), home.Dir
	case gate.CreateProject:
		if !filepath.IsAbs(p.Dir) {
			return shown, fmt.Errorf("the directory %q is not an absolute path", p.Dir)
		}
		err, p.Dir = project.CheckDir(p.Dir), project.Root(p.Dir)
		shown.Dir, shown.Text = p.Dir, "Add "+p.Dir+" as a project"+named(p.Name)
	case gate.CreateAgent:
		err, p.Dir = d.checkCreatable(*p), home.Dir
		shown.Agent, shown.Dir, shown.Text = p.Name, p.Dir, "Start a new "+p.Kind+" agent"+named(p.Name)+" in "+home.Name
		if p.Worktree {
			shown.Text += ", in a worktree of its own"
		}
		if p.Message != "" {
			shown.Text += ", and send it:\n" + p.Message
		}
	case gate.StartAgent:
		shown.Text = "Start " + shown.Agent + " again"
	case gate.StopAgent:
		shown.Text = "Stop " + shown.Agent
	default:
		err = fmt.Errorf("there is no action %q", p.Action)
	}
	if err == nil && p.Name != "" {
		err = project.CheckName(p.Name, func(name string) bool {
			return p.Action == gate.CreateAgent && slices.ContainsFunc(d.Fleet.In(home.ID), func(a *agent.Agent) bool { return a.Info().Name == name })
		})
	}
	return shown, err
}

// checkCreatable refuses an agent that no approval could start. Whether its program
// is installed depends on the approver's environment, and is checked then.
func (d *Desk) checkCreatable(p gate.Proposal) error {
	kinds, err := d.Fleet.Kinds(nil)
	var names []string
	for _, kind := range kinds {
		if kind.Name != agent.Exec { // a proposal carries no command
			names = append(names, kind.Name)
		}
	}
	switch {
	case err == nil && !slices.Contains(names, p.Kind):
		return fmt.Errorf("no kind of agent named %q can be proposed; the kinds are %s", p.Kind, strings.Join(names, ", "))
	case p.Kind == agent.Shell && p.Message != "":
		return errors.New("a shell takes no prompt")
	}
	return err
}

func named(name string) string {
	if name == "" {
		return ""
	}
	return " named " + name
}

func unreachable(a api.Agent) error {
	switch {
	case a.State == api.Exited:
		return fmt.Errorf("%s has exited", a.Name)
	case a.Guard == api.GuardNone:
		return fmt.Errorf("%s is a shell, which takes no messages", a.Name)
	}
	return nil
}

// moot says why a proposal has nothing to act on, if that is so.
func (d *Desk) moot(p gate.Proposal) error {
	switch p.Action {
	case gate.CreateProject:
		if known, ok := d.Projects.At(p.Dir); ok {
			return fmt.Errorf("%s is the project %s already", p.Dir, known.Name)
		}
		return nil
	case gate.CreateAgent:
		_, err := d.Projects.Find(p.ProjectID)
		return err
	case gate.Broadcast:
		if !slices.ContainsFunc(d.Fleet.List(), func(a api.Agent) bool { return slices.Contains(p.Recipients, a.ID) && unreachable(a) == nil }) {
			return errors.New("no agent is there to get the message")
		}
		return nil
	}
	a := d.Fleet.ByID(p.AgentID)
	if a == nil {
		return errGone
	}
	switch info := a.Info(); {
	case p.Action == gate.MessageAgent, p.Action == gate.StopAgent && info.State == api.Exited:
		return unreachable(info)
	case p.Action == gate.StartAgent && info.State != api.Exited:
		return fmt.Errorf("%s is running", info.Name)
	}
	return nil
}
