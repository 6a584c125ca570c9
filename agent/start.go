package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"conduit/internal/api"
	"conduit/internal/git"
	"conduit/workspace/project"
)

var defaultSize = api.Size{Cols: 120, Rows: 40}

// Check refuses what Start would for want of a program, a key or a name, and
// returns the name that the agent would get.
func (f *Fleet) Check(n api.NewAgent, env []string) (name string, err error) {
	r, kind, err := f.plan(n, env)
	if err == nil {
		_, err = f.preflight(r, kind, env)
	}
	return r.Name, err
}

func (f *Fleet) plan(n api.NewAgent, env api.Env) (r record, kind Kind, err error) {
	if kind, err = f.findKind(n.Kind); err != nil {
		return r, kind, err
	}
	r = record{ID: newID(), ProjectID: n.Project, Kind: kind.Name, Dir: n.Dir, Args: n.Args, Size: cmp.Or(n.Size, defaultSize)}
	if kind.Name != Shell {
		r.Credentials = credentialsIn(env)
	}
	r.Name, err = f.nameFor(n)
	return r, kind, cmp.Or(checkNew(n), err)
}

func (f *Fleet) nameFor(n api.NewAgent) (string, error) {
	taken := f.nameTaken(n.Project)
	name := cmp.Or(n.Name, project.FreeName(defaultName(n), taken))
	return name, project.CheckName(name, taken)
}

// Start opens a pane for a new agent. Project and Dir are resolved already: the
// first is an ID. What cannot start is refused before there is a pane.
func (f *Fleet) Start(n api.NewAgent, from string, env []string) (*Agent, error) {
	r, kind, err := f.plan(n, env)
	if err != nil {
		return nil, err
	}
	l, err := f.prepare(r, kind, env)
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(f.scratchDir(r.ID)))
	}
	a, err := f.add(n, from, r, kind, l)
	if err != nil {
		return nil, err
	}
	// Asked only now, while the program loads, so that its start does not wait for git.
	base, _ := git.Repo{Dir: r.Dir}.Commit(context.Background(), "HEAD")
	defer a.edit()()
	a.Base, a.unsaved = base, true
	return a, nil
}

func (f *Fleet) add(n api.NewAgent, from string, r record, kind Kind, l *launch) (_ *Agent, err error) {
	f.changing.Lock()
	defer f.changing.Unlock()
	r.Created = time.Now()
	r.Name, err = f.nameFor(n) // again, now that no other can take it
	a := f.newAgent(r, kind)
	a.mu.Lock()
	defer a.mu.Unlock()
	if n.Prompt != "" {
		a.enqueue(Letter{From: from, Text: n.Prompt, Assigns: true})
		a.offerTask(a.Inbox[0].Text)
	}
	if err == nil {
		err = a.save() // first, so that a full disk refuses it cleanly
	}
	if err == nil {
		err = a.spawn(l)
	}
	if err != nil {
		return nil, errors.Join(err, a.erase())
	}
	a.publish()
	f.setAgents(append(slices.Clip(f.All()), a))
	return a, nil
}

func checkNew(n api.NewAgent) error {
	switch size := cmp.Or(n.Size, defaultSize); {
	case min(size.Cols, size.Rows) < 1 || max(size.Cols, size.Rows) > api.MaxSide:
		return fmt.Errorf("a pane is from 1x1 to %dx%[1]d, not %dx%d", api.MaxSide, size.Cols, size.Rows)
	case n.Prompt == "":
		return nil
	case n.Kind == Shell:
		return errors.New("a shell takes no prompt; to run a command, use `conduit new exec -- COMMAND`")
	}
	return api.CheckText(n.Prompt)
}

func defaultName(n api.NewAgent) string {
	if n.Kind == Exec && len(n.Args) > 0 {
		return filepath.Base(n.Args[0])
	}
	return n.Kind
}
