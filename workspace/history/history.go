// Package history records what each agent does, and takes it back.
//
// A [Recorder] follows one agent. It logs each turn, and has the agent's checkout scanned
// before and after each tool call. What changes in between is the call's. [History.Rewind]
// reverts the changes of turns, and [History.Undo] those of one command.
//
// The parts: content stores bytes, snapshot finds changes, revert takes them back, turn has
// the logs, diff shows them, authorship says whose work a file is, gather makes evidence of a
// turn, and private keeps ignored files out of that. Each project has a
// folder of its own, so damage to one leaves the others alone.
package history

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"conduit/internal/api"
	"conduit/internal/broadcast"
	"conduit/internal/evidence"
	"conduit/store"
	"conduit/workspace/history/turn"
)

// Deps are what a History is built from.
type Deps struct {
	Paths store.Paths
	// Home is the person's home, which is never taken in as a checkout.
	Home string
	// Changed is raised whenever Revision grows.
	Changed *broadcast.Signal
	// Running reports whether an agent's program still runs.
	Running func(agentID string) bool
	// Usage returns what an agent has used so far. It may wait for the disk.
	Usage func(agentID string) turn.Usage
	// Replied is given each reply that a hook reports, with the From of its prompt.
	Replied func(agent Agent, from, reply string)
	// Inspect returns the flags that a turn deserves, given some before it.
	Inspect func(t evidence.Turn, earlier []evidence.Turn) []api.TurnFlag
	// WorthReading is told when an agent's turn has ended, or has a new flag.
	WorthReading func(agentID string)
	// FilesChanged is told the root of a checkout that an agent, a rewind or an undo has changed.
	FilesChanged func(root string)
	// Warn tells the person of an error that no call fails with.
	Warn func(error)
}

// History is every project's. It is safe for concurrent use.
type History struct {
	deps Deps
	// state is the state directory, with no link in its path.
	state    string
	revision atomic.Uint64
	// grown has a value if the budget is to be checked.
	grown  chan struct{}
	flags  *standingFlags
	closed atomic.Bool

	mu        sync.Mutex
	projects  map[string]*projectHistory
	recorders map[string]*Recorder
}

// New reads only the flags that stand. Call Recover, and then Run.
func New(deps Deps) *History {
	deps.Home = resolve(deps.Home)
	return &History{
		deps: deps, state: resolve(deps.Paths.State), grown: make(chan struct{}, 1),
		flags:    loadStandingFlags(deps.Paths.In("flags.json"), deps.Changed),
		projects: map[string]*projectHistory{}, recorders: map[string]*Recorder{},
	}
}

// resolve follows the links in as much of a path as exists.
func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil || !filepath.IsAbs(path) {
		return resolved
	}
	return filepath.Join(resolve(filepath.Dir(path)), filepath.Base(path))
}

// Revision grows with each change to any turn.
func (h *History) Revision() uint64 { return h.revision.Load() }

func (h *History) announce() {
	h.revision.Add(1)
	h.deps.Changed.Raise()
}

func (h *History) dir() string { return filepath.Join(h.state, "history") }

func (h *History) project(id string) *projectHistory {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.projects[id] == nil {
		h.projects[id] = &projectHistory{history: h, id: id, dir: filepath.Join(h.dir(), id)}
	}
	return h.projects[id]
}

// allProjects returns those that have a folder.
func (h *History) allProjects() (projects []*projectHistory) {
	for _, dir := range foldersIn(h.dir()) {
		projects = append(projects, h.project(filepath.Base(dir)))
	}
	return projects
}

func foldersIn(dir string) (folders []string) {
	entries, _ := os.ReadDir(dir) // it may not have been made yet
	for _, entry := range entries {
		if entry.IsDir() {
			folders = append(folders, filepath.Join(dir, entry.Name()))
		}
	}
	return folders
}

// Of returns an agent's recorder. It does not wait for the disk.
func (h *History) Of(agent Agent) *Recorder {
	project := h.project(agent.ProjectID)
	h.mu.Lock()
	defer h.mu.Unlock()
	r := h.recorders[agent.ID]
	if r == nil {
		r = &Recorder{project: project, outlasting: map[string]window{}, log: &turnLog{project: project, folder: project.agent(agent.ID)}}
		h.recorders[agent.ID] = r
	}
	r.describe(agent)
	return r
}

// recorder returns nil for an agent that this server has not heard of.
func (h *History) recorder(agentID string) *Recorder {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.recorders[agentID]
}

func (h *History) allRecorders() []*Recorder {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Collect(maps.Values(h.recorders))
}

// Forget lets go of the recorder of an agent that is removed. Its turns stay.
func (h *History) Forget(agentID string) {
	if r := h.recorder(agentID); r != nil {
		r.queue.do(func() {
			h.flags.remove(agentID)
			h.mu.Lock()
			defer h.mu.Unlock()
			delete(h.recorders, agentID)
		})
	}
}

// Flush waits, for a limited time, until all that the recorders have been told is on the disk.
func (h *History) Flush(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, flushWithin)
	defer cancel()
	for _, r := range h.allRecorders() {
		r.flush(ctx)
	}
}

// Close is Flush for a server that ends. It gives back every watch and open file.
func (h *History) Close(ctx context.Context) {
	h.closed.Store(true)
	h.Flush(ctx)
	for _, r := range h.allRecorders() {
		await(ctx, r.inspector.queue.do(func() {}), flushWithin)
	}
	h.Flush(ctx)
	for _, p := range h.allProjects() {
		p.using.Lock()
		p.closeAll()
		p.using.Unlock()
	}
}

// flushWithin is how long a reader waits for a slow snapshot.
const flushWithin = 5 * time.Second
