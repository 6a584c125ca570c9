package worker

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/ptyhost"
)

// Limits are what a worker may use before it is ended.
type Limits struct {
	// Time is zero for no limit.
	Time        time.Duration
	Descendants int
}

// DefaultDescendants is the limit of a worker for which none is set.
const DefaultDescendants = 200

func (l Limits) String() string {
	if l.Time == 0 {
		return fmt.Sprintf("cap %d processes each", l.Descendants)
	}
	return fmt.Sprintf("cap %d processes and %v each", l.Descendants, l.Time)
}

// breach names the limit that a worker has passed, or is empty.
func (l Limits) breach(a api.Agent, worked time.Duration) string {
	switch {
	case l.Time > 0 && worked >= l.Time:
		return fmt.Sprintf("it ran past its limit of %v", l.Time)
	case len(ptyhost.Tree(a.PID).PIDs())-1 > l.Descendants:
		return fmt.Sprintf("it had more than %d processes under it", l.Descendants)
	}
	return ""
}

// lookEvery is how often a worker is looked at: neither a fork nor a draft ends a wait.
const lookEvery = time.Second

// Exit is how a worker ended.
type Exit struct {
	// Code is nil if nobody saw it end. It is 0 for an agent whose turn has ended.
	Code *int
	// Breach is the limit for which it was ended, if any.
	Breach string
	// Failure is why an agent's turn did not end well, and Reply what it said last.
	Failure, Reply string
	// Refused are the commands that the person did not allow it, with their words.
	Refused []string
	// Prompted and Replied are when an agent's first turn began, and its last ended.
	Prompted, Replied time.Time
}

// Wait returns once the worker has ended: by itself, with its turn, or for a breach of its
// limits. It calls held each time that the worker meets a gate.
func (p *Panes) Wait(ctx context.Context, id string, held func()) (Exit, error) {
	w := &watch{panes: p, held: held, began: time.Now()}
	a, err := call(ctx, p, api.FindAgent, id)
	if err == nil {
		a, err = w.follow(ctx, a)
	}
	switch {
	case rpc.IsRefusal(err):
		return Exit{Refused: w.exit.Refused}, nil // the person has removed its pane
	case err != nil:
		return Exit{}, err
	case a.State == api.Exited:
		w.exit.Code = a.ExitCode
		if p.Choice.IsAgent() {
			w.exit.Failure = "it exited before its turn ended"
		}
	default:
		err = p.Stop(ctx, id)
	}
	if p.Choice.IsAgent() {
		turns, _ := call(ctx, p, api.ListTurns, id) // then it has no reply, and goes unmeasured
		w.exit.noteTurns(turns)
	}
	return w.exit, err
}

func (e *Exit) noteTurns(turns []api.Turn) {
	for _, turn := range turns {
		e.Prompted = cmp.Or(e.Prompted, turn.Started)
		e.Reply = cmp.Or(turn.Reply, e.Reply)
		if !turn.Running() {
			e.Replied = *turn.Ended
		}
	}
}

// watch is the state of one Wait.
type watch struct {
	panes  *Panes
	held   func()
	began  time.Time
	worked time.Duration
	// rejected means that the person's latest decision was one that ends the turn.
	rejected bool
	exit     Exit
}

// follow returns the agent once it has exited, or is to be stopped.
func (w *watch) follow(ctx context.Context, a api.Agent) (_ api.Agent, err error) {
	for err == nil && a.State != api.Exited && w.exit.Breach == "" {
		switch {
		case a.State == api.Gated:
			a, err = w.waitOutGate(ctx, a)
		case w.turnIsOver(a):
			w.exit.Code = new(0)
			w.exit.Failure = a.Error
			if w.rejected {
				w.exit.Failure = "the user rejected a command, which ended its turn"
			}
			return a, nil
		default:
			a, err = w.work(ctx, a)
		}
	}
	return a, err
}

// turnIsOver is false while the person has more to say: after an interrupt, or with a
// message or a draft on its way.
func (w *watch) turnIsOver(a api.Agent) bool {
	atRest := a.State == api.Idle || a.State == api.AwaitingInput && a.Need != ""
	return w.panes.Choice.IsAgent() && atRest && !a.Pending && !a.Draft && (a.Ending != "" || w.rejected)
}

func (w *watch) waitOutGate(ctx context.Context, a api.Agent) (api.Agent, error) {
	w.held()
	next, err := w.panes.awaitChange(ctx, a)
	if err != nil {
		return a, err
	}
	w.exit.Refused, w.rejected, err = w.panes.refusals(ctx, a, w.began)
	return next, err
}

// work waits for a change of state, or for the next look.
func (w *watch) work(ctx context.Context, a api.Agent) (api.Agent, error) {
	limits, patience := w.panes.Limits, lookEvery
	if limits.Time > 0 {
		patience = min(patience, limits.Time-w.worked)
	}
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	since := time.Now()
	next, err := w.panes.awaitChange(limited, a)
	w.worked += time.Since(since)
	if err == nil && a.State == api.Idle && next.State == api.Running {
		w.rejected = false // a message has begun another turn
	}
	if err == nil || limited.Err() == nil || ctx.Err() != nil {
		return next, err
	}
	w.exit.Breach = limits.breach(a, w.worked)
	return call(ctx, w.panes, api.FindAgent, a.ID)
}

// awaitChange waits until the agent is in another state.
func (p *Panes) awaitChange(ctx context.Context, a api.Agent) (api.Agent, error) {
	others := slices.DeleteFunc(slices.Clone(api.States), func(s api.State) bool { return s == a.State })
	return call(ctx, p, api.WaitAgent, api.Wait{Agent: a.ID, States: others})
}

// refusals also reports whether the latest decision was a rejection.
func (p *Panes) refusals(ctx context.Context, a api.Agent, since time.Time) (refused []string, rejected bool, err error) {
	audit, err := call(ctx, p, api.ListAudit, api.AuditQuery{Since: since})
	for _, entry := range audit {
		if entry.Agent != a.Name || entry.Project != a.Project {
			continue
		}
		rejected = entry.Outcome == api.Rejected
		if entry.Outcome == api.Rejected || entry.Outcome == api.Answered {
			text := "`" + entry.Text + "`"
			if entry.Words != "" {
				text += ", saying: " + entry.Words
			}
			refused = append(refused, text)
		}
	}
	return refused, rejected, err
}
