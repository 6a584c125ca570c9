package result

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"conduit/internal/api"
	"conduit/store"
	"conduit/workspace/check"
	"conduit/workspace/project"
	"conduit/workspace/worktree"
)

// Checks runs the projects' checks, a few at a time and one for each agent. It is safe for
// concurrent use.
type Checks struct {
	follower *Follower
	slots    *semaphore.Weighted
	running  sync.WaitGroup

	mu sync.Mutex
	// jobs has those that run or wait, by their agents' IDs.
	jobs map[string]*job
}

// Order asks for a check.
type Order struct {
	// Agent has only a Dir and a ProjectID, for a worktree whose agent is forgotten.
	Agent api.Agent
	// Env is the caller's. The agent's own comes first, since it has the command guard.
	Env api.Env
	// Trial, if set, is a checkout of the agent's work merged Into its target.
	Trial, Into string
}

// job is a check that runs, or waits for a slot.
type job struct {
	Order
	settings project.Settings
	run      *check.Run
	cancel   context.CancelCauseFunc
	// turn is the end of the latest turn before it.
	turn time.Time

	// done is closed once the rest is set.
	done    chan struct{}
	outcome api.Check
	err     error
}

// checkRecord is an agent's latest check, in a file of its own.
type checkRecord struct {
	Command    string         `json:"command"`
	State      api.CheckState `json:"state"`
	Failure    string         `json:"failure,omitempty"`
	Output     string         `json:"output"`
	Started    time.Time      `json:"started"`
	Took       time.Duration  `json:"took"`
	MergedInto string         `json:"merged_into,omitempty"`
}

var (
	// ErrNoCheck is for a project whose settings name no command.
	ErrNoCheck  = errors.New("the project has no check")
	errReplaced = errors.New("a newer check has taken this one's place")
)

func newChecks(f *Follower) *Checks {
	return &Checks{follower: f, slots: semaphore.NewWeighted(int64(min(max(runtime.NumCPU()/2, 2), 4))), jobs: map[string]*job{}}
}

func (c *Checks) file(agentID string) store.Doc[checkRecord] {
	return store.Doc[checkRecord](c.follower.deps.Paths.In("checks", agentID+".json"))
}

// InForce fails, with the next step, unless an agent's project has a trusted check.
func (c *Checks) InForce(a api.Agent) (project.Settings, error) {
	settings, err := c.follower.deps.Settings(a.ProjectID)
	switch {
	case errors.Is(err, project.ErrUntrusted):
		return settings, fmt.Errorf("%w, so no check runs; see `conduit project trust`", err)
	case err == nil && strings.TrimSpace(settings.Check.Command) == "":
		return settings, ErrNoCheck
	}
	return settings, err
}

// afterTurn starts a check if a turn has changed a worktree since the last one.
func (c *Checks) afterTurn(a api.Agent, state worktree.State) {
	table := c.follower.deps.Table
	e := table.get(a.ID)
	if j := c.job(a.ID); !e.RepliedAt.After(e.CheckedTurn) || j != nil && (j.Trial != "" || !e.RepliedAt.After(j.turn)) {
		return
	}
	isNews := len(state.Paths) > 0 && state.Content != e.Checked
	if isNews && c.follower.deps.EnvOf(a.ID) != nil {
		if _, err := c.start(Order{Agent: a}); err == nil {
			return
		}
	}
	table.update(a.ID, func(now *entry) { now.CheckedTurn = e.RepliedAt })
}

// Run runs a check in place of any other of the agent's, and waits for it.
func (c *Checks) Run(ctx context.Context, order Order) (api.Check, error) {
	c.follower.Refresh(order.Agent.ID)
	c.follower.Await(ctx)
	j, err := c.start(order)
	if err != nil {
		return api.Check{}, err
	}
	defer context.AfterFunc(ctx, func() { j.cancel(context.Cause(ctx)) })()
	<-j.done
	c.follower.Await(ctx)
	return j.outcome, j.err
}

func (c *Checks) start(order Order) (*job, error) {
	settings, err := c.InForce(order.Agent)
	if err != nil {
		return nil, err
	}
	id, table := order.Agent.ID, c.follower.deps.Table
	if own := c.follower.deps.EnvOf(id); own != nil {
		order.Env = own
	}
	ctx, cancel := context.WithCancelCause(context.Background())
	j := &job{Order: order, settings: settings, run: check.New(settings.Check), cancel: cancel, turn: table.get(id).RepliedAt, done: make(chan struct{})}
	if j.Trial != "" {
		j.run.Setup = settings.Worktree.Setup
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	previous := c.jobs[id]
	if previous != nil && previous.Trial != "" && j.Trial == "" {
		cancel(nil)
		return nil, fmt.Errorf("a merge of %s is being checked; wait for that", order.Agent.Name)
	}
	c.jobs[id] = j
	table.update(id, func(e *entry) { e.checking = true })
	c.running.Go(func() {
		defer close(j.done)
		defer c.finish(j)
		if previous != nil {
			previous.cancel(errReplaced)
			<-previous.done
		}
		j.outcome, j.err = c.execute(ctx, j)
	})
	return j, nil
}

func (c *Checks) finish(j *job) {
	j.cancel(nil)
	defer c.follower.Refresh(j.Agent.ID) // a turn may have ended meanwhile
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.jobs[j.Agent.ID] == j {
		delete(c.jobs, j.Agent.ID)
		c.follower.deps.Table.update(j.Agent.ID, func(e *entry) { e.checking = false })
	}
}

// execute runs a job and stores its outcome.
func (c *Checks) execute(ctx context.Context, j *job) (api.Check, error) {
	if err := c.slots.Acquire(ctx, 1); err != nil {
		return api.Check{}, context.Cause(ctx)
	}
	defer c.slots.Release(1)
	id, deps := j.Agent.ID, c.follower.deps
	content := c.watchContent(ctx, j)
	outcome, err := j.run.In(ctx, j.dir(), j.Agent.Port.In(j.Env).With("CONDUIT_PROJECT_DIR", project.MainCheckout(project.Root(j.dir()))))
	if err != nil && ctx.Err() == nil {
		outcome = api.Check{Command: j.settings.Check.Command, State: api.CheckFailed, Failure: err.Error(), Started: time.Now()}
	} else if err != nil {
		return outcome, err
	}
	outcome.MergedInto = j.Into
	if id == "" {
		return outcome, nil
	}
	err = c.file(id).Save(checkRecord{
		Command: outcome.Command, State: outcome.State, Failure: outcome.Failure, Output: outcome.Output,
		Started: outcome.Started, Took: outcome.Took, MergedInto: outcome.MergedInto,
	})
	if err != nil {
		slog.Warn("store the output of a check", "err", err)
	}
	checked, now := content()
	deps.Table.update(id, func(e *entry) {
		e.Check = outcome.State
		e.Checked = checked
		e.Content = now
		e.CheckedTurn = j.turn
	})
	return outcome, nil
}

// watchContent is called before a check, and what it returns after. That gives the Content
// for which the outcome holds, and the present one. Untracked files that appear while no
// turn runs are taken for the check's own litter.
func (c *Checks) watchContent(ctx context.Context, j *job) func() (checked, now string) {
	f, id := c.follower, j.Agent.ID
	first := f.deps.Table.get(id).Content
	byTable := func() (checked, now string) { return first, f.deps.Table.get(id).Content }
	trees, _ := f.deps.Worktrees() // then it counts as having none
	tree, inWorktree := placesOf([]api.Agent{j.Agent}, trees)[id]
	if !inWorktree || j.Trial != "" {
		return byTable
	}
	before, err := f.scratch.StateOf(ctx, tree)
	if err != nil {
		return byTable
	}
	return func() (checked, now string) {
		after, err := f.scratch.StateOf(ctx, tree)
		if err != nil {
			return byTable()
		}
		if after.Content != before.Content && !c.hasWorkedSince(ctx, j) && f.scratch.OnlyUntrackedDiffer(ctx, before, after) {
			return after.Content, after.Content
		}
		return before.Content, after.Content
	}
}

func (c *Checks) hasWorkedSince(ctx context.Context, j *job) bool {
	turns := c.follower.readTurns(ctx, j.Agent)
	return slices.ContainsFunc(turns, func(t api.Turn) bool { return t.Running() || t.Ended.After(j.turn) })
}

func (o Order) dir() string {
	if o.Trial != "" {
		return o.Trial
	}
	return project.Checkout(o.Agent.Dir)
}

func (c *Checks) job(agentID string) *job {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.jobs[agentID]
}

// Read returns an agent's running or latest check, or else what to do to have one.
func (c *Checks) Read(a api.Agent) (api.Check, error) {
	if j := c.job(a.ID); j != nil {
		return api.Check{Command: j.settings.Check.Command, State: api.CheckRunning, Output: j.run.Output(), MergedInto: j.Into}, nil
	}
	settings, err := c.InForce(a)
	if err != nil {
		advice := api.Check{Advice: err.Error(), Untrusted: errors.Is(err, project.ErrUntrusted)}
		if errors.Is(err, ErrNoCheck) {
			advice.Suggestion = check.Suggest(project.Checkout(a.Dir))
		}
		return advice, nil
	}
	if c.follower.deps.Table.Of(a.ID).Check == "" {
		return api.Check{Command: settings.Check.Command}, nil
	}
	r, err := c.file(a.ID).Load()
	return api.Check{Command: r.Command, State: r.State, Failure: r.Failure, Output: r.Output, Started: r.Started, Took: r.Took, MergedInto: r.MergedInto}, err
}

// Above returns the agent and the checkout of the check that a process runs under.
func (c *Checks) Above(ancestry []int) (agentID, dir string, found bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for id, j := range c.jobs {
		if slices.Contains(ancestry, j.run.PID()) {
			return id, j.dir(), true
		}
	}
	return "", "", false
}

// keepRunning ends the checks of all other agents.
func (c *Checks) keepRunning(keep func(agentID string) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for id, j := range c.jobs {
		if !keep(id) {
			j.cancel(errors.New("the check was ended, with its agent or the server"))
		}
	}
}

// keepOnly forgets the agents that are gone.
func (c *Checks) keepOnly(isListed func(agentID string) bool) {
	c.keepRunning(func(id string) bool { return id == "" || isListed(id) })
	folder := c.follower.deps.Paths.In("checks")
	files, _ := os.ReadDir(folder) // there may be none
	for _, file := range files {
		if id, _, _ := strings.Cut(file.Name(), "."); id != "" && !isListed(id) {
			os.Remove(filepath.Join(folder, file.Name()))
		}
	}
}

func (c *Checks) stop() {
	c.keepRunning(func(string) bool { return false })
	c.running.Wait()
}
