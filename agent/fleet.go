package agent

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"image/color"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"conduit/gate"
	"conduit/gate/policy"
	"conduit/internal/api"
	"conduit/internal/broadcast"
	"conduit/internal/rpc"
	"conduit/ptyhost"
	"conduit/store"
	"conduit/store/config"
	"conduit/workspace/project"
)

// Host starts processes that outlive the server.
type Host interface {
	Spawn(spec ptyhost.Spec, journal *os.File) (*ptyhost.Process, error)
	Sweep(lost []ptyhost.LostPane) error
}

// Parts are what a Fleet is built from.
type Parts struct {
	Paths    store.Paths
	Settings *config.Loader
	Host     Host
	Projects *project.List
	Gates    *gate.Queue
	Policies *policy.Set
	// Changed is raised whenever an agent's Info changes.
	Changed *broadcast.Signal
	// Notify passes on a pane's bell or clipboard. It must not block.
	Notify func(api.Notice)
	// Warn tells the person of a fault that no call fails with.
	Warn func(error)
	// ExtraEnv is the variables that the person has set for a kind of agent.
	ExtraEnv func(kind string) []string
	// Briefing is what a new agent of a project is told.
	Briefing func(projectID string, hasMCP bool) string
}

// Fleet is every agent, of every project. It is safe for concurrent use.
type Fleet struct {
	Parts
	listeners []Listener
	readers   []Reader
	colors    atomic.Pointer[palette]

	// changing is held to add, remove or name an agent, before that agent's lock.
	// Readers need no lock.
	changing sync.Mutex
	agents   atomic.Pointer[[]*Agent]
}

type palette struct{ foreground, background color.Color }

// NewFleet returns a fleet with no agents; see Restore.
func NewFleet(p Parts) *Fleet {
	f := &Fleet{Parts: p}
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
	f.changing.Lock() // it may be starting at this moment
	defer f.changing.Unlock()
	return f.first(func(info *api.Agent) bool { return info.PID == pid && info.State != api.Exited })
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
		if all = append(all, full); name == info.Name {
			named, matches = append(named, a), append(matches, full)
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

func (f *Fleet) nameTaken(projectID string) func(string) bool {
	return func(name string) bool {
		return f.first(func(info *api.Agent) bool { return info.ProjectID == projectID && info.Name == name }) != nil
	}
}

func newID() string { return strings.ToLower(rand.Text()[:10]) }

func (f *Fleet) newAgent(r record, kind Kind) *Agent {
	return &Agent{fleet: f, record: r, kind: kind, file: store.Doc[record](f.Paths.In("agents", r.ID+".json"))}
}

func (f *Fleet) setAgents(agents []*Agent) {
	f.agents.Store(&agents)
	f.Changed.Raise()
}

// Rename gives an agent a name that is free in its project.
func (f *Fleet) Rename(a *Agent, name string) error {
	f.changing.Lock()
	defer f.changing.Unlock()
	defer a.edit()()
	if name == a.Name {
		return nil
	}
	if err := project.CheckName(name, f.nameTaken(a.ProjectID)); err != nil {
		return err
	}
	a.Name, a.unsaved = name, true
	for _, g := range a.openGates() {
		f.Gates.Amend(g.ID, func(g *api.Gate) { g.Agent = name })
	}
	return nil
}

// Remove stops an agent and forgets it.
func (f *Fleet) Remove(ctx context.Context, a *Agent) error {
	if err := a.Stop(ctx); err != nil {
		return err
	}
	f.changing.Lock()
	defer f.changing.Unlock()
	a.mu.Lock()
	defer a.mu.Unlock()
	f.setAgents(slices.DeleteFunc(slices.Clone(f.All()), func(other *Agent) bool { return other == a }))
	a.dropInbox()
	a.tell(Removed, "")
	return errors.Join(a.pane.Release(), a.erase())
}

func (a *Agent) erase() error {
	a.removed = true
	return errors.Join(a.file.Remove(), os.RemoveAll(a.fleet.scratchDir(a.ID)))
}

// SetColors sets what programs, present and future, are told of the terminal's colours.
func (f *Fleet) SetColors(foreground, background color.Color) {
	f.colors.Store(&palette{foreground, background})
	for _, a := range f.All() {
		a.SetColors(foreground, background)
	}
}
