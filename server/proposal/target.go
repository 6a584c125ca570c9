package proposal

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"conduit/agent/adapter"
	"conduit/gate"
	"conduit/internal/api"
	"conduit/workspace/project"
)

var errGone = errors.New("the agent is gone")

// Describe fixes a proposal's targets, and says what the person is shown. Its errors are
// fit to show the model.
func (r Runner) Describe(p gate.Proposal) (_ gate.Proposal, shown api.Gate, err error) {
	p, err = p.Tidy()
	if err != nil {
		return p, shown, err
	}
	if a, err := r.find(p.AgentID); err == nil {
		p.ProjectID = a.ProjectID
		shown = api.Gate{Agent: a.Name, AgentID: a.ID, Task: a.Task, Dir: a.Dir}
	}
	err = r.describeAction(&p, &shown)
	if err == nil && p.Name != "" {
		err = project.CheckName(p.Name, func(name string) bool {
			hasName := func(a api.Agent) bool { return a.ProjectID == p.ProjectID && a.Name == name }
			return p.Action == gate.CreateAgent && slices.ContainsFunc(r.Agents.List(), hasName)
		})
	}
	if err == nil {
		err = r.Obsolete(p)
	}
	return p, shown, err
}

func (r Runner) describeAction(p *gate.Proposal, shown *api.Gate) error {
	home, _ := r.Projects.Find(p.ProjectID) // Obsolete refuses one that is needed and missing
	shown.Project = home.Name
	shown.Text = p.Message
	p.Recipients = nil

	switch p.Action {
	case gate.MessageAgent:
		p.Recipients = []string{p.AgentID}
	case gate.Broadcast:
		var names []string
		for _, a := range r.Agents.List() {
			if a.ProjectID == home.ID && unreachable(a) == nil {
				p.Recipients = append(p.Recipients, a.ID)
				names = append(names, a.Name)
			}
		}
		shown.Agent = strings.Join(names, ", ")
		shown.Dir = home.Dir
	case gate.CreateProject:
		if !filepath.IsAbs(p.Dir) {
			return fmt.Errorf("the directory %q is not an absolute path", p.Dir)
		}
		if err := project.CheckDir(p.Dir); err != nil {
			return err
		}
		p.Dir = project.Root(p.Dir)
		shown.Dir = p.Dir
		shown.Text = "Add " + p.Dir + " as a project" + named(p.Name)
	case gate.CreateAgent:
		p.Dir = home.Dir
		shown.Agent = p.Name
		shown.Dir = p.Dir
		shown.Text = "Start a new " + p.Kind + " agent" + named(p.Name) + " in " + home.Name
		if p.Worktree {
			shown.Text += ", in a worktree of its own"
		}
		if p.Message != "" {
			shown.Text += ", and send it:\n" + p.Message
		}
		return r.checkCreatable(*p)
	case gate.StartAgent:
		shown.Text = "Start " + shown.Agent + " again"
	case gate.StopAgent:
		shown.Text = "Stop " + shown.Agent
	case gate.RewindAgent:
		return r.describeRewind(p, shown)
	default:
		return fmt.Errorf("there is no action %q", p.Action)
	}
	return nil
}

// checkCreatable refuses an agent that no approval could start. Whether its program
// is installed depends on the approver's environment, and is checked then.
func (r Runner) checkCreatable(p gate.Proposal) error {
	kinds, err := r.Agents.Kinds()
	var names []string
	for _, kind := range kinds {
		if kind.Name != adapter.Exec { // a proposal carries no command
			names = append(names, kind.Name)
		}
	}
	switch {
	case err == nil && !slices.Contains(names, p.Kind):
		return fmt.Errorf("no kind of agent named %q can be proposed; the kinds are %s", p.Kind, strings.Join(names, ", "))
	case p.Kind == adapter.Shell && p.Message != "":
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

// Obsolete says why a proposal has nothing to act on, if that is so.
func (r Runner) Obsolete(p gate.Proposal) error {
	switch p.Action {
	case gate.CreateProject:
		if known, ok := r.Projects.At(p.Dir); ok {
			return fmt.Errorf("%s is the project %s already", p.Dir, known.Name)
		}
		return nil
	case gate.CreateAgent:
		_, err := r.Projects.Find(p.ProjectID)
		return err
	case gate.Broadcast:
		if !slices.ContainsFunc(r.Agents.List(), func(a api.Agent) bool { return slices.Contains(p.Recipients, a.ID) && unreachable(a) == nil }) {
			return errors.New("no agent is there to get the message")
		}
		return nil
	}
	switch info, err := r.find(p.AgentID); {
	case err != nil:
		return err
	case p.Action == gate.MessageAgent, p.Action == gate.StopAgent && info.State == api.Exited:
		return unreachable(info)
	case p.Action == gate.StartAgent && info.State != api.Exited:
		return fmt.Errorf("%s is running", info.Name)
	}
	return nil
}
