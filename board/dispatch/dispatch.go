// Package dispatch runs a workflow's cards: it starts a worker for each card that
// is ready, has the receipt checked, and retries or moves on.
//
// One goroutine owns all state. Whatever happens (a change of the files, a
// worker's exit, a verdict) is followed by one pass, which is one locked change of
// the run: a card's verdict and the start of its dependents are written together.
package dispatch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync"
	"time"

	"conduit/board"
	"conduit/board/model"
	"conduit/board/worker"
	"conduit/wire"
)

// Host runs workers. Stop and Remove end a worker's whole tree, and succeed for
// one that has gone.
type Host interface {
	Start(ctx context.Context, job worker.Job) (id string, err error)
	// Wait returns when the worker has ended, calling held at each gate that it meets.
	Wait(ctx context.Context, id string, held func()) (worker.Exit, error)
	// Stop keeps the worker's screen, and Remove does not.
	Stop(ctx context.Context, id string) error
	Remove(ctx context.Context, id string) error
}

// Config is what a Dispatcher works with.
type Config struct {
	Root board.Root
	Host Host
	// Checker judges receipts. Without one, workers check themselves.
	Checker model.Model
	// Learner, if set, is asked what each card that passes can teach the next run.
	Learner model.Model
	// Cap is the most workers at once; zero leaves it to the workflow.
	Cap int
	// Timing asks for the Timekeeper's report.
	Timing bool
	// Worker says in words what Host runs.
	Worker string
	// Program is how a brief calls Conduit.
	Program string
	// Out gets a line for each step. With a Learner, several goroutines write to it.
	Out io.Writer
}

const (
	defaultCap = 6
	// runawayFactor times the cap is how many workers may be alive, counting those
	// that could not be ended.
	runawayFactor = 8
)

// Dispatcher is the one process that runs a root's cards.
type Dispatcher struct {
	Config
	release func()
}

// Claim makes this process the root's dispatcher until Close, and ends the workers
// that an earlier one left behind.
func Claim(ctx context.Context, c Config) (*Dispatcher, error) {
	release, err := c.Root.Claim(c.Checker != nil)
	if err != nil {
		return nil, err
	}
	if s, unread := c.Root.ReadStatus(); unread == nil {
		var left []string
		for _, step := range s.Steps {
			if step.Worker != "" {
				left = append(left, step.Worker)
			}
		}
		if err := each(ctx, left, c.Host.Remove); err != nil {
			release()
			return nil, fmt.Errorf("end the workers of the last dispatcher: %w", err)
		}
	}
	return &Dispatcher{c, release}, nil
}

// Close lets another dispatcher in.
func (d *Dispatcher) Close() { d.release() }

// Dispatch runs the cards until the run ends, and fails unless it is done. When
// ctx ends, so do the workers, and their cards return to pending.
func (d *Dispatcher) Dispatch(ctx context.Context) error {
	s, err := d.Root.ReadStatus()
	if err != nil {
		return err
	}
	return d.drive(ctx, s, "")
}

// RunCard gives one card one worker, and fails unless the card is then done.
func (d *Dispatcher) RunCard(ctx context.Context, id board.ID) error {
	s, e, err := Workable(d.Root, id)
	if err != nil {
		return err
	}
	return d.drive(ctx, s, e.ID)
}

// Workable returns a card that a worker could start on now.
func Workable(root board.Root, id board.ID) (s *board.Status, e board.Entry, err error) {
	if s, err = root.ReadStatus(); err != nil {
		return s, e, err
	}
	if e, err = s.Find(id); err != nil {
		return s, e, err
	}
	if i, plain := e.ID.Index(); !plain || i >= len(s.Plan.Steps) {
		return s, e, fmt.Errorf("%s is not a card of %s", e, root.WorkflowPath)
	}
	if e.State.Finished() {
		return s, e, fmt.Errorf("%s is %s already", e, e.State)
	}
	return s, e, e.Blocker()
}

func (d *Dispatcher) drive(ctx context.Context, s *board.Status, only board.ID) error {
	if err := s.Plan.CheckOrder(); err != nil {
		return fmt.Errorf("%s cannot run:\n%w", d.Root.WorkflowPath, err)
	}
	l := newLoop(ctx, d.Config, s, only)
	defer l.cancel()
	d.say("Worker: %s; cap %d at once", d.Worker, l.Cap)
	if d.Checker != nil {
		d.say("Checker: %s", d.Checker)
	} else {
		d.say("Checker: none, as there is no model; cards are self-checked")
	}
	if s.State == board.Paused && only == "" {
		d.say("The run is paused; `conduit board resume` goes on with it.")
	}
	if err := l.run(); err != nil {
		return errors.Join(err, l.abandon(err))
	}
	l.drain()
	return errors.Join(l.writeTiming(), l.outcome())
}

// run makes a pass after every event, until there is nothing left to do.
func (l *loop) run() error {
	changed, err := l.Root.Watch(l.ctx)
	if err != nil {
		return err
	}
	for complaint := ""; ; {
		select {
		case <-changed:
		case event := <-l.events:
			event()
		}
		for len(l.events) > 0 {
			(<-l.events)()
		}
		if err := cmp.Or(l.ctx.Err(), l.fault); err != nil {
			return err
		}
		switch read, err := l.change(l.pass); {
		case err == nil && l.over:
			return nil
		case err == nil:
			complaint = ""
		case read || errors.Is(err, fs.ErrNotExist):
			return err
		case err.Error() != complaint:
			// Somebody is editing the files, which must not cost the workers their work.
			complaint = err.Error()
			l.say("Waiting until this is mended: %s", complaint)
		}
	}
}

// abandon ends every worker and puts its card back. Unless the dispatcher was
// only told to stop, the run fails.
func (l *loop) abandon(cause error) error {
	interrupted := l.ctx.Err() != nil
	l.cancel()
	l.drain() // a worker may just have started
	var workers []string
	for _, c := range l.active {
		if c.worker != "" {
			workers = append(workers, c.worker)
		}
	}
	err := each(context.WithoutCancel(l.ctx), workers, l.Host.Remove)
	_, _ = l.change(func(s *board.Status) error { // if it cannot be written, the next dispatcher does this
		for id, c := range l.active {
			if s.Requeue(id, "Stopped with the dispatcher.") == nil && err != nil {
				s.Steps[id].Worker = c.worker
			}
		}
		if interrupted {
			s.StopTimer(time.Now()) // until the next dispatcher
		} else {
			s.Abort(cause.Error())
		}
		return nil
	})
	return err
}

func (l *loop) outcome() error {
	s := l.last
	if l.only != "" {
		e, err := s.Find(l.only)
		if err == nil && e.State != board.Done {
			err = fmt.Errorf("%s is not done: %s", e, cmp.Or(e.LastFeedback, e.DispatchNote, "it is "+string(e.State)))
		}
		return err
	}
	if s.State == board.Done {
		l.say("Done: %d of %[1]d cards, in run %s.", len(s.Steps), s.RunID)
		return nil
	}
	where := ""
	if e, err := s.Find(s.FailedStep); err == nil {
		where = " at " + e.String()
	}
	return fmt.Errorf("the run failed%s, with %d of %d cards done: %s\n`conduit board run` takes it up again",
		where, s.Steps.Count(board.Done), len(s.Steps), s.FailedReason)
}

func (c Config) say(format string, args ...any) {
	fmt.Fprintln(c.Out, wire.VisibleLine(fmt.Sprintf(format, args...)))
}

// each ends workers side by side, since one may take a while over it.
func each(ctx context.Context, ids []string, end func(context.Context, string) error) error {
	errs := make([]error, len(ids))
	var ending sync.WaitGroup
	for i, id := range ids {
		ending.Go(func() { errs[i] = end(ctx, id) })
	}
	ending.Wait()
	return errors.Join(errs...)
}
