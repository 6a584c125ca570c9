package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image/color"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"conduit/agent/event"
	"conduit/agent/launch"
	"conduit/gate"
	"conduit/gate/policy"
	"conduit/gate/rules"
	"conduit/internal/api"
	"conduit/internal/broadcast"
	"conduit/internal/rpc"
	"conduit/ptyhost"
	"conduit/store"
	"conduit/workspace/project"
)

// Host starts processes that outlive the server.
type Host interface {
	Spawn(spec ptyhost.Spec, journal *os.File) (*ptyhost.Process, error)
	Sweep(lost []ptyhost.LostPane) error
}

// Decisions is where agents raise their gates. No method but Await waits for anything.
type Decisions interface {
	// Holding returns the gates that hold an agent, open or not, oldest first.
	Holding(agentID string) []gate.Gate
	Raise(gate.Gate) gate.Gate
	Deny(gate.Gate) gate.Gate
	Withdraw(id, why string) (withdrawn bool)
	Finish(id string)
	Saved() bool
	Await(ctx context.Context, id string) (gate.Gate, error)
}

// Call is a tool call, with all that it is judged by.
type Call struct {
	gate.ToolCall
	Agent api.Agent
	// Request stays the same when the hook dials a new server.
	Request string
	Policy  *policy.Policy
	Place   rules.Place
	Env     []string
	// MustAsk means that its gate stands in for the agent's own dialog, so it is held even if harmless.
	MustAsk bool
}

// ToolCalls follows what agents are about to do to files. It is called with no lock held.
type ToolCalls interface {
	// Judge gives the verdict on a call. The call runs only once ruled has returned.
	Judge(context.Context, Call) (v rules.Verdict, ruled func(api.Ruling))
	// JudgeScripted is Judge for a command that a shim has stopped, with its policy's verdict.
	// Ended closes once the command has ended.
	JudgeScripted(ctx context.Context, call Call, v rules.Verdict, ended func() <-chan struct{}) (_ rules.Verdict, ruled func(api.Ruling))
	// MovedWork returns a match if such a command deletes someone else's file that the agent has moved.
	MovedWork(context.Context, Call) []rules.Match
	// IsThrowaway reports whether such a command acts only where nothing is ever kept.
	IsThrowaway(context.Context, Call, rules.Verdict) bool
	Finished(ctx context.Context, a api.Agent, call gate.ToolCall, result string, failed bool)
	// AwaitSnapshot comes before input to an agent that has no hook to announce its calls.
	AwaitSnapshot(context.Context, api.Agent)
}

// Deps are what a Fleet is built from.
type Deps struct {
	Paths     store.Paths
	Backlog   *store.Backlog
	Host      Host
	Launcher  *launch.Launcher
	Projects  *project.List
	Policies  *policy.Set
	Decisions Decisions
	ToolCalls ToolCalls
	// FlagOf returns the flag that an agent shows. It must not block.
	FlagOf func(agentID string) api.AgentFlag
	// ResultOf returns what has come of its work. It must not block either.
	ResultOf func(agentID string) api.Result

	// Changed is raised whenever an agent's Info changes.
	Changed  *broadcast.Signal
	Listener event.Listener
	Reader   event.Reader
	// Notify passes on a pane's bell, notice or clipboard. It must not block.
	Notify func(api.Notice)
	// Warn tells the person of an error that no call fails with.
	Warn func(error)
}

// Fleet is every agent, of every project. It is safe for concurrent use.
type Fleet struct {
	deps   Deps
	trust  folderTrust
	colors atomic.Pointer[palette]

	// changing is held to add, restart, remove or name an agent, before that agent's lock.
	// Readers need no lock.
	changing sync.Mutex
	agents   atomic.Pointer[[]*Agent]
}

type palette struct{ foreground, background color.Color }

// NewFleet returns a fleet with no agents; see Restore.
func NewFleet(deps Deps) *Fleet {
	f := &Fleet{deps: deps, trust: folderTrust{store.Doc[[]string](deps.Paths.In("trusted-folders.json"))}}
	f.agents.Store(&[]*Agent{})
	return f
}

// All returns the agents in the order they were started. Do not change the slice.
func (f *Fleet) All() []*Agent { return *f.agents.Load() }

// List returns every agent's Info.
func (f *Fleet) List() []api.Agent {
	infos := []api.Agent{}
	for _, a := range f.All() {
		infos = append(infos, a.Info())
	}
	return infos
}

// In returns the agents of one project.
func (f *Fleet) In(projectID string) []*Agent {
	return slices.DeleteFunc(slices.Clone(f.All()), func(a *Agent) bool { return a.info.Load().ProjectID != projectID })
}

// ByID returns nil if there is no such agent.
func (f *Fleet) ByID(id string) *Agent {
	return f.first(func(info *api.Agent) bool { return info.ID == id })
}

// ByPID returns the running agent whose first process this is, or nil.
func (f *Fleet) ByPID(pid int) *Agent {
	hasPID := func(info *api.Agent) bool { return info.PID == pid && info.State != api.Exited }
	if a := f.first(hasPID); a != nil {
		return a
	}
	f.changing.Lock() // it may be starting at this moment
	defer f.changing.Unlock()
	return f.first(hasPID)
}

func (f *Fleet) first(match func(*api.Agent) bool) *Agent {
	for _, a := range f.All() {
		if match(a.info.Load()) {
			return a
		}
	}
	return nil
}

// Find resolves an ID, "project/name", or a name. A bare name is looked for in
// the project with the ID home, and then anywhere, if only one agent has it.
// Of agents in other projects, an error names none if discreet is set.
func (f *Fleet) Find(name, home string, discreet bool) (*Agent, error) {
	var named []*Agent
	var matches, all []string
	for _, a := range f.All() {
		info := a.Info()
		full := info.Project + "/" + info.Name
		if name == info.ID || name == full || name == info.Name && info.ProjectID == home {
			return a, nil
		}
		if discreet && info.ProjectID != home {
			continue
		}
		all = append(all, full)
		if name == info.Name {
			named = append(named, a)
			matches = append(matches, full)
		}
	}
	switch len(named) {
	case 0:
		return nil, rpc.Errorf(rpc.NotFound, "no agent is named %q (there are: %s)", name, cmp.Or(strings.Join(all, ", "), "none"))
	case 1:
		return named[0], nil
	}
	return nil, fmt.Errorf("%q could be %s; say which", name, strings.Join(matches, " or "))
}

// NameTaken returns the test of whether an agent of a project has a name.
func (f *Fleet) NameTaken(projectID string) func(string) bool {
	return func(name string) bool {
		return f.first(func(info *api.Agent) bool { return info.ProjectID == projectID && info.Name == name }) != nil
	}
}

// project returns the zero Project if there is none, but a project outlives its agents.
func (f *Fleet) project(id string) api.Project {
	found, _ := f.deps.Projects.Find(id)
	return found
}

// newAgent returns an agent that has no pane yet, and is not listed.
func (f *Fleet) newAgent(r record) *Agent {
	a := &Agent{fleet: f, identity: r.identity, name: r.Name, base: r.Base, port: api.Port(r.Port), process: r.Run.processRecord}
	a.rang = r.Rang
	a.news = api.News(r.News)
	a.log = a.newLog(r.Log)
	a.guard = &commandGuard{}
	a.alarm = &alarm{ring: a.Refresh}
	a.file = newRecordFile(f.deps.Paths.In("agents", r.ID+".json"), f.deps.Backlog, func() { a.alarm.Set(time.Now()) })
	a.usage = &usageMeter{changed: f.deps.Changed, transcript: r.Transcript, used: r.Used.usage()}
	a.policy = &policyCache{policies: f.deps.Policies, project: func() api.Project { return f.project(r.ProjectID) }, dir: r.Dir}
	a.policy.Refresh()
	return a
}

func (f *Fleet) setAgents(agents []*Agent) {
	f.agents.Store(&agents)
	f.deps.Changed.Raise()
}

// Rename gives an agent a name that is free in its project.
func (f *Fleet) Rename(a *Agent, name string) error {
	f.changing.Lock()
	defer f.changing.Unlock()
	if name == a.Info().Name {
		return nil
	}
	if err := project.CheckName(name, f.NameTaken(a.identity.ProjectID)); err != nil {
		return err
	}
	a.update(func(time.Time) { a.name = name })
	return nil
}

// Remove stops an agent and forgets it.
func (f *Fleet) Remove(ctx context.Context, a *Agent) error {
	if err := a.Stop(ctx); err != nil {
		return err
	}
	used := a.Usage().Usage
	f.changing.Lock()
	defer f.changing.Unlock()
	if !slices.Contains(f.All(), a) {
		return nil // someone else was first
	}
	f.setAgents(slices.DeleteFunc(slices.Clone(f.All()), func(other *Agent) bool { return other == a }))
	a.mu.Lock()
	a.controller.DropMessages()
	a.removed = true
	a.mu.Unlock()
	info := a.Info()
	f.deps.Listener(event.Event{Kind: event.Removed, AgentID: info.ID, Agent: info.Name, ProjectID: info.ProjectID, AgentKind: info.Kind, Dir: info.Dir, Used: used})
	return errors.Join(releasePane(a), f.erase(a))
}

// releasePane ends whatever still runs in an agent's pane, and frees the terminal.
func releasePane(a *Agent) error {
	a.mu.Lock()
	process := a.pane.Detach()
	a.mu.Unlock()
	if process == nil {
		return nil
	}
	return process.Release()
}

func (f *Fleet) erase(a *Agent) error {
	return errors.Join(a.file.Remove(), os.RemoveAll(f.deps.Launcher.ScratchDir(a.identity.ID)))
}

// SetColors sets what programs, present and future, are told of the terminal's colours.
func (f *Fleet) SetColors(foreground, background color.Color) {
	f.colors.Store(&palette{foreground, background})
	for _, a := range f.All() {
		a.SetColors(foreground, background)
	}
}
