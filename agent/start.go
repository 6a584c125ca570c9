package agent

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"conduit/agent/adapter"
	"conduit/agent/controller"
	"conduit/agent/event"
	"conduit/agent/inbox"
	"conduit/agent/launch"
	"conduit/agent/pane"
	"conduit/internal/api"
	"conduit/internal/git"
	"conduit/ptyhost"
	"conduit/workspace/project"
)

var defaultSize = api.Size{Cols: 120, Rows: 40}

// Check refuses what Start would for want of a program, a key or a name.
func (f *Fleet) Check(n api.NewAgent, env []string) error {
	r, kind, err := f.plan(n, env)
	if err != nil {
		return err
	}
	return f.deps.Launcher.Check(r.launchRequest(kind, env))
}

// Start opens a pane for a new agent. Project and Dir are resolved already: the
// first is an ID. What cannot start is refused before there is a pane.
func (f *Fleet) Start(n api.NewAgent, from string, env []string) (*Agent, error) {
	started, err := f.StartAll([]api.NewAgent{n}, from, env)
	if err != nil {
		return nil, err
	}
	return started[0], nil
}

// StartAll is Start for agents that start together, or not at all.
func (f *Fleet) StartAll(all []api.NewAgent, from string, env []string) (_ []*Agent, err error) {
	var ready []prepared
	var started []*Agent
	defer func() {
		if err != nil {
			err = errors.Join(err, f.takeBack(ready, started))
		}
	}()
	for _, n := range all {
		p, err := f.prepare(n, from, env)
		if err != nil {
			return nil, err
		}
		ready = append(ready, p)
	}
	for _, p := range ready {
		a, err := f.add(p)
		if err != nil {
			return nil, err
		}
		started = append(started, a)
	}
	// Asked only now, while the programs load, so that their start does not wait for git.
	for _, a := range started {
		base, _ := git.Repo{Dir: a.identity.Dir}.Commit(context.Background(), "HEAD")
		a.update(func(time.Time) { a.base = base })
	}
	return started, nil
}

// prepared is a new agent that lacks only its pane.
type prepared struct {
	request api.NewAgent
	record  record
	kind    adapter.Kind
	launch  *adapter.Launch
}

func (f *Fleet) prepare(n api.NewAgent, from string, env []string) (prepared, error) {
	r, kind, err := f.plan(n, env)
	if err != nil {
		return prepared{}, err
	}
	l, err := f.deps.Launcher.Prepare(r.launchRequest(kind, env))
	if err != nil {
		return prepared{}, errors.Join(err, os.RemoveAll(f.deps.Launcher.ScratchDir(r.ID)))
	}
	r.Port = int(l.Port)
	if n.Prompt != "" {
		queued, _ := inbox.Stored{}.Add(r.ID, inbox.Letter{From: from, Text: n.Prompt, Assigns: true})
		var conversation controller.Conversation
		conversation.OfferTask(queued.Waiting[0].Text)
		r.Inbox = queued.Waiting
		r.Task = conversation.Task
	}
	if kind.Adapter == nil && !kind.Personal() { // it may change files at once
		f.deps.ToolCalls.AwaitSnapshot(context.Background(), api.Agent{ID: r.ID, Name: r.Name, Kind: r.Kind, ProjectID: r.ProjectID, Dir: r.Dir})
	}
	return prepared{request: n, record: r, kind: kind, launch: l}, nil
}

// takeBack removes all that there is of a start that has failed.
func (f *Fleet) takeBack(ready []prepared, started []*Agent) (err error) {
	for _, a := range started {
		err = errors.Join(err, f.Remove(context.Background(), a))
	}
	for _, p := range ready {
		err = errors.Join(err, os.RemoveAll(f.deps.Launcher.ScratchDir(p.record.ID)))
	}
	return err
}

// Request returns the kind, directory and arguments that the agent was first started with.
func (a *Agent) Request() api.NewAgent {
	return api.NewAgent{Kind: a.identity.Kind, Dir: a.identity.Dir, Args: a.identity.Args}
}

func (f *Fleet) add(ready prepared) (_ *Agent, err error) {
	f.changing.Lock()
	defer f.changing.Unlock()
	r := ready.record
	r.Created = time.Now()
	r.Name, err = f.nameFor(ready.request) // again, now that no other can take it
	a := f.newAgent(r)
	if err == nil {
		err = a.file.doc.Save(r) // first, so that a full disk refuses it cleanly
	}
	var p *pane.Pane
	if err == nil {
		p, err = f.spawn(a, r.Name, api.Size(r.Size), ready.launch)
	}
	if err != nil {
		return nil, errors.Join(err, f.erase(a))
	}
	f.run(a, p, ready.kind, ready.launch, r.stored)
	return a, nil
}

// Restart starts an agent again with env, resuming its conversation. If it cannot
// start, a running agent is left running.
func (f *Fleet) Restart(ctx context.Context, a *Agent, env []string) error {
	kind, err := f.deps.Launcher.FindKind(a.identity.Kind)
	if err != nil {
		return err
	}
	a.mu.Lock()
	r := a.record()
	a.mu.Unlock()
	l, err := f.deps.Launcher.Prepare(r.launchRequest(kind, env))
	if err != nil {
		return err
	}
	if err := a.Stop(ctx); err != nil {
		return err
	}

	f.changing.Lock()
	defer f.changing.Unlock()
	info := a.Info()
	if info.State != api.Exited || f.ByID(info.ID) == nil {
		return fmt.Errorf("someone else has just restarted or removed %s", info.Name)
	}
	if err := releasePane(a); err != nil {
		return err
	}
	p, err := f.spawn(a, info.Name, a.PaneSize(), l)
	if err != nil {
		return err
	}
	f.run(a, p, kind, l, func() controller.Stored { return a.controller.Stored() })
	a.Refresh()
	return nil
}

// spawn starts a launch in a new pane, whose output is not read yet.
func (f *Fleet) spawn(a *Agent, name string, size api.Size, l *adapter.Launch) (*pane.Pane, error) {
	journal, err := pane.NewJournal(f.deps.Paths.State)
	if err != nil {
		return nil, err
	}
	id := a.identity.ID
	process, err := f.deps.Host.Spawn(ptyhost.Spec{
		ID: id, Path: l.Path, Args: l.Args, Dir: l.Dir, Env: l.Env.With("CONDUIT_AGENT", name).With(ptyhost.PaneVariable, id),
		Cols: size.Cols, Rows: size.Rows,
	}, journal)
	if err != nil {
		return nil, errors.Join(err, journal.Close())
	}
	p := pane.Open(process, f.deps.Paths.State, &a.mu)
	settings, _ := f.deps.Launcher.Settings.Load() // the launch has reported any mistake in them
	p.SetHistoryLimit(settings.Scrollback.Lines.Count)
	return p, nil
}

// run lists an agent with a pane that has just been spawned, and starts to read that.
// Last is called under the agent's lock, for the state that the launch goes on from.
func (f *Fleet) run(a *Agent, p *pane.Pane, kind adapter.Kind, l *adapter.Launch, last func() controller.Stored) {
	pid := p.Process().PID
	process := processRecord{PID: pid, Identity: ptyhost.Identity(pid)}
	process.noteLaunch(l)
	a.mu.Lock()
	defer a.mu.Unlock()
	now := time.Now()
	a.process = process
	a.port = l.Port
	a.attach(now, p, kind, last().ForLaunch(l))
	a.controller.Warn(l.Warning)
	a.file.Set(a.record())
	a.publish(now)
	if !slices.Contains(f.All(), a) {
		f.setAgents(append(slices.Clip(f.All()), a))
	}
	paneObserver{a}.start()
	agentEvents{a}.Emit(event.Event{Kind: event.Started, Text: a.identity.Kind})
	a.controller.Join()
}

func (f *Fleet) plan(n api.NewAgent, env api.Env) (r record, kind adapter.Kind, err error) {
	kind, err = f.deps.Launcher.FindKind(n.Kind)
	if err != nil {
		return r, kind, err
	}
	args, err := kind.WithPermissions(n.Permissions, n.Args)
	if err != nil {
		return r, kind, err
	}
	r.identity = identity{
		ID: strings.ToLower(rand.Text()[:10]), ProjectID: n.Project, Kind: kind.Name, Dir: n.Dir, Args: args,
		Size: sizeRecord(cmp.Or(n.Size, defaultSize)), Group: n.Group,
	}
	if n.Placement != "" {
		r.Beside = n.Beside
	}
	r.Placement = n.Placement
	if kind.Name != adapter.Shell {
		r.Credentials = launch.CredentialsIn(env)
	}
	r.Name, err = f.nameFor(n)
	return r, kind, cmp.Or(checkNew(n), err)
}

func (r record) launchRequest(kind adapter.Kind, env api.Env) launch.Request {
	return launch.Request{
		AgentID: r.ID, ProjectID: r.ProjectID, Kind: kind, Dir: r.Dir, Args: r.Args, Env: env,
		Again: r.Run.PID != 0, Conversation: r.Conversation, PromptTaken: r.Prompted, Credentials: r.Credentials,
	}
}

func (f *Fleet) nameFor(n api.NewAgent) (string, error) {
	taken := f.NameTaken(n.Project)
	name := cmp.Or(n.Name, project.FreeName(DefaultName(n), taken))
	return name, project.CheckName(name, taken)
}

func checkNew(n api.NewAgent) error {
	switch size := cmp.Or(n.Size, defaultSize); {
	case min(size.Cols, size.Rows) < 1 || max(size.Cols, size.Rows) > api.MaxSide:
		return fmt.Errorf("a pane is from 1x1 to %dx%[1]d, not %dx%d", api.MaxSide, size.Cols, size.Rows)
	case n.Placement != "" && n.Kind != adapter.Shell:
		return errors.New("only a shell can be a split or a popup")
	case n.Prompt == "":
		return nil
	case n.Kind == adapter.Shell:
		return errors.New("a shell takes no prompt; to run a command, use `conduit new exec -- COMMAND`")
	}
	return api.CheckText(n.Prompt)
}

// maxDerivedName is how many cells a name may take of a prompt or a branch.
const maxDerivedName = 24

// DefaultName is what an agent is called if it is given no name, and no other has this one.
func DefaultName(n api.NewAgent) string {
	program := n.Kind
	if n.Placement == api.Popup {
		program = string(api.Popup)
	}
	if n.Kind == adapter.Exec && len(n.Args) > 0 {
		program = filepath.Base(n.Args[0])
	}
	return cmp.Or(project.NameFromText(n.Prompt, maxDerivedName), project.NameFromText(n.Branch, maxDerivedName), program)
}
