package history

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"conduit/internal/api"
	"conduit/workspace/history/snapshot"
	"conduit/workspace/history/turn"
	"conduit/workspace/project"
)

// Agent is who a recorder follows.
type Agent struct {
	ID, Name, Kind, ProjectID string
	// Dir is where it was started.
	Dir string
}

// AgentOf is one that is listed.
func AgentOf(a api.Agent) Agent {
	return Agent{ID: a.ID, Name: a.Name, Kind: a.Kind, ProjectID: a.ProjectID, Dir: a.Dir}
}

// Recorder follows one agent. Its methods take effect in the order of their calls, and only
// those that take a context wait for that. This file has turns, calls.go tool calls,
// and inspect.go flags.
type Recorder struct {
	project *projectHistory
	latest  atomic.Pointer[Agent]
	queue   queue
	// typed is set while the last task given to the queue is a turn that the person has typed.
	typed atomic.Pointer[typedLines]

	// Only the queue uses the rest.
	agent     Agent
	root      string
	log       *turnLog
	inspector inspector
	// outlasting are the windows, by their keys, of calls that had not ended with the last turn.
	outlasting map[string]window
}

// snapshotWithin is how long an agent is kept waiting for a snapshot.
const snapshotWithin = 10 * time.Second

func (r *Recorder) describe(agent Agent) { r.latest.Store(&agent) }

func (r *Recorder) do(task func()) <-chan struct{} {
	agent := *r.latest.Load()
	r.typed.Store(nil)
	return r.queue.do(func() {
		if agent.Dir != r.agent.Dir {
			r.root = project.Checkout(agent.Dir)
		}
		r.agent = agent
		r.log.load()
		task()
	})
}

func (r *Recorder) flush(ctx context.Context) { await(ctx, r.queue.do(func() {}), flushWithin) }

// inCheckout flags the turn if use fails, and tells the person.
func (r *Recorder) inCheckout(use func(*checkout) error) {
	err := r.project.withCheckout(r.root, func(c *checkout) error {
		c.users[r.agent.ID] = true
		return use(c)
	})
	if err == nil {
		return
	}
	isNews := r.log.notSaved(fmt.Errorf("a snapshot failed: %w", err))
	if isNews {
		r.project.history.deps.Warn(fmt.Errorf("what %s changes cannot be rewound, since a snapshot failed: %w", r.agent.Name, err))
	}
}

// Expect takes a snapshot in the background, since the agent may soon be at work.
func (r *Recorder) Expect() { r.expect() }

// AwaitSnapshot is Expect for an agent with no hook, whose input is to wait for the snapshot.
func (r *Recorder) AwaitSnapshot(ctx context.Context) { await(ctx, r.expect(), snapshotWithin) }

func (r *Recorder) expect() <-chan struct{} {
	return r.do(func() {
		r.inCheckout(func(c *checkout) error { return c.scan(context.Background(), snapshot.Quick) })
	})
}

// Prompt is what begins a turn.
type Prompt struct {
	Text string
	// From is the label of the message that it is, if it is one.
	From string
	// Notice means that it is a message of Conduit's own, and Teammate one of another agent's.
	Notice, Teammate bool
	// Unhooked means that no hook will report the turn's calls.
	Unhooked bool
	// At is when input was given to an agent with no hook. It is zero if a snapshot came right before.
	At time.Time
}

// Begin starts a turn, and ends any that runs.
func (r *Recorder) Begin(prompt Prompt) {
	at := cmp.Or(prompt.At, time.Now())
	if prompt.Unhooked && prompt.From == "" && prompt.Text != "" {
		r.beginTyped(at, prompt)
		return
	}
	r.do(func() { r.begin(at, prompt) })
}

// beginTyped takes a line that the person has entered at an agent with no hook.
func (r *Recorder) beginTyped(at time.Time, prompt Prompt) {
	joined := r.typed.Load().add(prompt.Text)
	if joined {
		return
	}
	typed := &typedLines{lines: []string{prompt.Text}}
	r.do(func() {
		prompt.Text = typed.take()
		r.begin(at, prompt)
	})
	r.typed.Store(typed)
}

func (r *Recorder) begin(at time.Time, prompt Prompt) {
	start := turn.Start{Prompt: prompt.Text, From: prompt.From, Root: r.root, Notice: prompt.Notice, Unhooked: prompt.Unhooked}
	start.Used = r.project.history.deps.Usage(r.agent.ID)
	r.dropIdleStart()
	if prompt.Unhooked {
		// The agent has its input already, so the next scan may find the new turn's first changes.
		r.inCheckout(func(c *checkout) error {
			w := r.newWindow(window{Since: prompt.At})
			w.Turn++
			c.windows = append(c.windows, w)
			return c.saveWindows()
		})
	}
	if r.log.current.Running() {
		r.end(at.Add(-clockSlack), "", "")
	}
	if !prompt.Notice && !prompt.Teammate {
		r.project.history.flags.remove(r.agent.ID)
	}
	// An agent may load its hook only once it has been given its first prompt.
	if last := r.log.current; last.Unhooked && !prompt.Unhooked && strings.Contains(prompt.Text, last.Prompt) && r.log.isBlank() {
		r.log.restart(start)
	} else {
		r.log.begin(start)
	}
	r.inCheckout(func(c *checkout) error {
		r.log.notSaved(c.noSnapshots)
		if !prompt.Unhooked {
			return c.scan(context.Background(), snapshot.Fresh)
		}
		return c.scan(context.Background(), snapshot.Full)
	})
	r.log.describe(r.agent, start.Used)
}

// dropIdleStart deletes a running turn that had no prompt, if it is blank or the program's
// first. The program has been waiting for input, so any changes are the person's.
func (r *Recorder) dropIdleStart() {
	t := r.log.current
	if !t.Running() || !t.Unhooked || t.Prompt != "" || t.Number > 1 && !r.log.isBlank() {
		return
	}
	r.inCheckout(func(c *checkout) error {
		c.windows = slices.DeleteFunc(c.windows, func(w *window) bool { return w.AgentID == r.agent.ID && w.Key == "" })
		return c.saveWindows()
	})
	r.log.drop()
}

func (r *Recorder) newWindow(w window) *window {
	w.AgentID = r.agent.ID
	w.Agent = r.agent.Name
	w.Turn = r.log.current.Number
	return &w
}

// reopen makes sure of a running turn, for work that no prompt has announced.
func (r *Recorder) reopen(unhooked bool) {
	switch {
	case r.log.current.Running():
	case r.log.canReopen() && r.log.current.Root == r.root:
		r.log.add(turn.Entry{Reopened: true})
	default:
		r.log.begin(turn.Start{Root: r.root, Unhooked: unhooked, Used: r.project.history.deps.Usage(r.agent.ID)})
		r.log.describe(r.agent, turn.Usage{})
	}
}

// Resume notes that an agent with no hook is at work again with no new input. If it has
// been quiet since, what has changed meanwhile may or may not be its work.
func (r *Recorder) Resume(at time.Time) {
	if r.typed.Load().waiting() {
		return
	}
	r.do(func() {
		if r.log.current.Running() {
			return
		}
		r.reopen(true)
		r.inCheckout(func(c *checkout) error {
			c.windows = append(c.windows, r.newWindow(window{UnsureBefore: at.Add(-clockSlack)}))
			return c.saveWindows()
		})
	})
}

// End ends the turn. It may come again, with a reply or an error that it lacked.
func (r *Recorder) End(reply, failure string) {
	at := time.Now()
	r.do(func() {
		last := r.log.current
		if last.Running() || last.Number > 0 && !last.Unhooked && reply+failure != "" {
			r.end(at, reply, failure)
		}
		if !last.Unhooked && reply != "" && reply != last.Reply {
			r.project.history.deps.Replied(r.agent, last.From, reply)
		}
		r.log.describe(r.agent, r.project.history.deps.Usage(r.agent.ID))
		r.project.history.checkBudgetSoon()
	})
}

// maxOutlasting bounds the calls that are remembered, of which most never report an end.
const maxOutlasting = 100

func (r *Recorder) end(at time.Time, reply, failure string) {
	if len(r.outlasting) > maxOutlasting {
		clear(r.outlasting)
	}
	var gaps []snapshot.Gap
	r.inCheckout(func(c *checkout) error {
		for _, w := range c.windowsOf(r.agent.ID) {
			if w.Turn > r.log.current.Number {
				continue
			}
			r.outlasting[w.Key] = window{Key: w.Key, Command: w.Command, SaveID: w.SaveID, Named: w.Named, OnlyNamed: w.OnlyNamed}
			w.Until = at
		}
		err := c.scan(context.Background(), snapshot.Quick)
		gaps = c.tracker.Gaps()
		return err
	})
	t := &r.log.current
	if t.Unhooked && t.Prompt == "" && r.log.isBlank() {
		r.log.drop() // the program has only started, or redrawn its screen
		return
	}
	if t.Unhooked || len(t.Calls) > 0 {
		// A change to a large file shows, and is flagged. One inside a folder does not.
		r.log.flagGaps(slices.DeleteFunc(gaps, func(gap snapshot.Gap) bool { return gap.Why == snapshot.TooLarge }))
	}
	isNews := t.Running() || reply != "" && reply != t.Reply
	r.log.end(t, reply, failure)
	if isNews {
		r.inspectEnded()
	}
}

// Leave notes that the program has ended, with what it had used by then.
func (r *Recorder) Leave(used turn.Usage) {
	at := time.Now()
	r.do(func() {
		if r.log.current.Running() {
			r.end(at, "", "")
		}
		r.log.describe(r.agent, used)
		r.project.checkout(r.root).leave(r.agent.ID)
	})
}
