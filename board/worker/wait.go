package worker

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/ptyhost"
)

// Limits are what a worker may use before it is ended.
type Limits struct {
	Time        time.Duration
	Descendants int
}

// DefaultLimits are those of a worker for which none are set.
var DefaultLimits = Limits{Time: 20 * time.Minute, Descendants: 200}

func (l Limits) String() string {
	return fmt.Sprintf("cap %d processes and %v each", l.Descendants, l.Time)
}

// countEvery is how often a worker's processes are counted: a fork raises no event.
const countEvery = time.Second

// Exit is how a worker ended.
type Exit struct {
	// Code is nil if nobody saw it end.
	Code *int
	// Breach is the limit for which it was ended, if any.
	Breach string
	// Refused are the commands that the person did not allow it, with their words.
	Refused []string
	// Prompted and Replied are when an agent's turn began and ended, if it was timed.
	Prompted, Replied time.Time
}

// Wait returns once the worker has ended, by itself or for a breach of its limits.
// It calls held each time that the worker meets a gate.
func (p *Panes) Wait(ctx context.Context, id string, held func()) (exit Exit, err error) {
	began := time.Now()
	left := p.Limits.Time
	wasGated := false
	a, err := p.await(ctx, id, api.States...)
	for err == nil && a.State != api.Exited {
		if a.State == api.Gated {
			wasGated = true
			held()
			a, err = p.await(ctx, id, slices.DeleteFunc(slices.Clone(api.States), func(s api.State) bool { return s == api.Gated })...)
			continue
		}
		since := time.Now()
		a, err = p.waitWithinLimits(ctx, a, left)
		left -= time.Since(since)
	}
	switch b, breached := errors.AsType[limitError](err); {
	case breached:
		exit.Breach = string(b)
		err = p.Stop(ctx, id)
	case rpc.IsRefusal(err):
		return exit, nil // the person has removed its pane
	}
	exit.Code = a.ExitCode
	if wasGated && err == nil {
		exit.Refused, err = p.refusals(ctx, a, began)
	}
	if p.Timed && p.Choice.kind != exec && err == nil {
		exit.Prompted, exit.Replied = p.turnTimes(ctx, a, began)
	}
	return exit, err
}

// turnTimes reads the activity feed for the times that the agent's hook reported.
func (p *Panes) turnTimes(ctx context.Context, a api.Agent, since time.Time) (prompted, replied time.Time) {
	log, _ := call(ctx, p, api.ListActivity, api.ActivityQuery{Project: a.ProjectID, Agent: a.Name, After: since}) // without it, they go unmeasured
	for _, event := range log.Events {
		if event.Kind == api.ActivityPrompt && prompted.IsZero() {
			prompted = event.Time
		}
		if event.Kind == api.ActivityReply {
			replied = event.Time
		}
	}
	return prompted, replied
}

// await waits until the agent is in one of the states.
func (p *Panes) await(ctx context.Context, id string, states ...api.State) (api.Agent, error) {
	return call(ctx, p, api.WaitAgent, api.Wait{Agent: id, States: states})
}

// limitError is a limit that a worker has passed.
type limitError string

func (b limitError) Error() string { return string(b) }

// waitWithinLimits waits for the worker to exit or meet a gate, within its limits.
func (p *Panes) waitWithinLimits(ctx context.Context, a api.Agent, left time.Duration) (api.Agent, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		for outOfTime := time.After(left); ctx.Err() == nil; {
			select {
			case <-ctx.Done():
			case <-outOfTime:
				cancel(limitError(fmt.Sprintf("it ran past its limit of %v", p.Limits.Time)))
			case <-time.After(countEvery):
				if len(ptyhost.Tree(a.PID).PIDs())-1 > p.Limits.Descendants {
					cancel(limitError(fmt.Sprintf("it had more than %d processes under it", p.Limits.Descendants)))
				}
			}
		}
	}()
	next, err := p.await(ctx, a.ID, api.Gated, api.Exited)
	if err != nil && ctx.Err() != nil {
		return a, context.Cause(ctx)
	}
	return next, err
}

func (p *Panes) refusals(ctx context.Context, a api.Agent, since time.Time) (refused []string, err error) {
	audit, err := call(ctx, p, api.ListAudit, api.AuditQuery{Since: since})
	for _, entry := range audit {
		if entry.Agent != a.Name || entry.Project != a.Project {
			continue
		}
		if entry.Outcome == api.Rejected || entry.Outcome == api.Answered {
			text := "`" + entry.Text + "`"
			if entry.Words != "" {
				text += ", saying: " + entry.Words
			}
			refused = append(refused, text)
		}
	}
	return refused, err
}
