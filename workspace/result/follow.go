package result

import (
	"context"
	"log/slog"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"conduit/internal/api"
	"conduit/internal/broadcast"
	"conduit/store"
	"conduit/workspace/history"
	"conduit/workspace/project"
	"conduit/workspace/worktree"
)

// Deps are what results are worked out from.
type Deps struct {
	Paths   store.Paths
	Table   *Table
	History *history.History
	// Agents returns them all, each with the Dir that it works in.
	Agents    func() []api.Agent
	Worktrees func() ([]worktree.Tree, error)
	// Settings returns those of a project, as project.Trust does.
	Settings func(projectID string) (project.Settings, error)
	// EnvOf returns what an agent was started with, or nil if that is no longer known.
	EnvOf func(agentID string) api.Env
	// Tell gives the person a line about an agent.
	Tell func(about api.Agent, text string)
}

const (
	// After a round of measuring, the next waits for minRest or for restFactor times as
	// long as that took, unless a turn has ended. So busy agents cost a fraction of a core.
	minRest    = 500 * time.Millisecond
	restFactor = 4
	// awaitWithin bounds how long a caller waits for results to catch up.
	awaitWithin = 2 * time.Second
	// maxStates is how many are taken before the scratch folder is emptied.
	maxStates = 2000
)

// Follower keeps the table up to date. It is safe for concurrent use.
type Follower struct {
	Checks *Checks
	Pulls  *Pulls

	deps    Deps
	scratch worktree.Scratch
	// asked is raised for any work, hurried for work that someone may wait for, and
	// finished after each round.
	asked, hurried, finished broadcast.Signal

	mu sync.Mutex
	// urgent has agents' IDs, and checkouts the roots of those that have changed.
	urgent, checkouts map[string]bool
	inUrgentRound     bool

	// Only Run's goroutine uses the rest.
	states     map[string]worktree.State
	conflicts  map[[2]string][]string
	statesMade int
}

// NewFollower returns one that does nothing until Run.
func NewFollower(deps Deps) *Follower {
	f := &Follower{
		deps: deps, scratch: worktree.Scratch(deps.Paths.In("worktree-objects")),
		urgent: map[string]bool{}, checkouts: map[string]bool{}, states: map[string]worktree.State{},
	}
	f.Checks = newChecks(f)
	f.Pulls = &Pulls{follower: f, polls: map[string]*poll{}}
	return f
}

// Refresh has an agent measured at once, as when its turn has ended. It does not wait.
func (f *Follower) Refresh(agentID string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.urgent[agentID] = true
	f.asked.Raise()
	f.hurried.Raise()
}

// FilesChanged has the agents in a checkout measured soon. It does not wait.
func (f *Follower) FilesChanged(root string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.checkouts[root] = true
	f.asked.Raise()
}

// Await waits, for a limited time, until every Refresh so far has taken effect.
func (f *Follower) Await(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, awaitWithin)
	defer cancel()
	for ctx.Err() == nil {
		finished := f.finished.Next()
		if !f.isBehind() {
			return
		}
		select {
		case <-finished:
		case <-ctx.Done():
		}
	}
}

func (f *Follower) isBehind() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.inUrgentRound || len(f.urgent) > 0
}

// Run measures what has changed, until ctx ends.
func (f *Follower) Run(ctx context.Context) {
	refs := &refWatcher{changed: f.FilesChanged}
	defer refs.follow(nil)
	defer f.Pulls.stop()
	defer f.Checks.stop()
	os.RemoveAll(string(f.scratch))
	for ctx.Err() == nil {
		asked, hurried := f.asked.Next(), f.hurried.Next()
		began := time.Now()
		f.round(ctx, refs)
		rested := time.Now().Add(max(minRest, restFactor*time.Since(began)))
		select {
		case <-asked:
		case <-ctx.Done():
		}
		select {
		case <-time.After(time.Until(rested)):
		case <-hurried:
		case <-ctx.Done():
		}
	}
}

// takeWork returns what has been asked for since the last round.
func (f *Follower) takeWork() (urgent, checkouts map[string]bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	urgent, checkouts = f.urgent, f.checkouts
	f.urgent = map[string]bool{}
	f.checkouts = map[string]bool{}
	f.inUrgentRound = len(urgent) > 0
	return urgent, checkouts
}

func (f *Follower) endRound() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.inUrgentRound = false
	f.finished.Raise()
}

func (f *Follower) round(ctx context.Context, refs *refWatcher) {
	urgent, checkouts := f.takeWork()
	defer f.endRound()
	agents := f.deps.Agents()
	trees, err := f.deps.Worktrees()
	if err != nil {
		slog.Warn("measure the agents' work", "err", err)
	}
	f.forgetRemoved(agents)
	places := placesOf(agents, trees)
	refs.follow(slices.Collect(maps.Values(places)))
	for _, a := range agents {
		tree, inWorktree := places[a.ID]
		_, measured := f.states[a.ID]
		isStale := urgent[a.ID] || len(checkouts) > 0 && checkouts[project.Checkout(a.Dir)]
		switch {
		case inWorktree && (isStale || !measured):
			f.measureWorktree(ctx, a, tree)
		case !inWorktree && isStale && (urgent[a.ID] || a.State != api.Exited):
			f.measureTurns(ctx, a)
		}
		f.Pulls.resume(a, urgent[a.ID])
	}
	f.findConflicts(ctx, agents)
}

// placesOf returns the worktrees that agents are in, by the agents' IDs.
func placesOf(agents []api.Agent, trees []worktree.Tree) map[string]worktree.Tree {
	places := map[string]worktree.Tree{}
	if len(trees) == 0 {
		return places
	}
	byRoot := map[string]worktree.Tree{}
	for _, t := range trees {
		byRoot[project.Checkout(t.Dir)] = t
	}
	for _, a := range agents {
		if t, found := byRoot[project.Checkout(a.Dir)]; found && project.GitDir(t.Dir) != "" {
			places[a.ID] = t
		}
	}
	return places
}

func (f *Follower) forgetRemoved(agents []api.Agent) {
	listed := map[string]bool{}
	for _, a := range agents {
		listed[a.ID] = true
	}
	isListed := func(id string) bool { return listed[id] }
	f.Checks.keepOnly(isListed)
	f.Pulls.keepOnly(isListed)
	f.deps.Table.keepOnly(isListed)
	maps.DeleteFunc(f.states, func(id string, _ worktree.State) bool { return !listed[id] })
	if f.statesMade > maxStates || f.statesMade > 0 && len(f.states) == 0 {
		os.RemoveAll(string(f.scratch))
		clear(f.states)
		f.statesMade = 0
	}
}
