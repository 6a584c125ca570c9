// Package dispatch runs a workflow's cards: it starts a worker for each card that
// is ready, has the work checked, and lands it or retries.
//
// One goroutine owns all state. Whatever happens (a change of the files, a
// worker's exit, a verdict) is followed by one pass, which is one locked change of
// the run: a card's verdict and the start of its dependents are written together.
package dispatch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"conduit/board"
	"conduit/board/model"
	"conduit/board/workcopy"
	"conduit/board/worker"
	"conduit/internal/api"
	"conduit/internal/textfmt"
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

// Server is what only real workers have.
type Server interface {
	// Send gives a worker a message once for each key, or fails with errors.ErrUnsupported.
	Send(ctx context.Context, id, key, text string) error
	Record(ctx context.Context, ids []string) (worker.Record, error)
	// Check runs the project's check in dir, or where the dispatcher stands, under a pane's name.
	Check(ctx context.Context, name, dir string) (api.Check, error)
}

// Config is what a Dispatcher works with.
type Config struct {
	Root board.Root
	Host Host
	// Server is nil in a simulation.
	Server Server
	// Copies is set if the workers are agents, which get a copy of the checkout each.
	Copies *workcopy.Set
	// Check is the command of the project's check, if one is in force.
	Check string
	// Input, if set, replaces the run's.
	Input string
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
	// Program is how a brief calls Conduit. Script, if set, does the same for node.
	Program, Script string
	// Out gets a line for each step. With a Learner, several goroutines write to it.
	Out io.Writer

	// skill is the path of the one that the plan comes from, if any.
	skill string
	// exitGrace, if set, replaces defaultExitGrace. Tests shorten it.
	exitGrace time.Duration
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
	if pid := foreignDispatcher(c.Root); pid != 0 {
		return nil, fmt.Errorf("conductor-board is dispatching this workflow already, as process %d; stop it first, or `conduit board` shows its run", pid)
	}
	release, err := c.Root.Claim(c.judges())
	if err != nil {
		return nil, err
	}
	if s, readErr := c.Root.ReadStatus(); readErr == nil {
		var left []string
		for _, step := range s.Steps {
			if step.Worker != "" {
				left = append(left, step.Worker)
			}
		}
		if err := endAll(ctx, left, c.Host.Remove); err != nil {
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
	for {
		s, err := d.Root.ReadStatus()
		if err != nil {
			return err
		}
		err = d.runLoop(ctx, s, "")
		if err != nil && !errors.Is(err, errRunFailed) {
			return err
		}
		idle := d.closeIfIdle(s.RunID)
		if idle {
			return err
		}
	}
}

// closeIfIdle gives up the claim, unless a card has been added or retried since the last
// pass. It holds the run's lock, so whoever adds one later finds no dispatcher.
func (d *Dispatcher) closeIfIdle(runID string) bool {
	idle := true
	_ = d.Root.Change(func(s *board.Status) error { // a run that cannot be read has no more to do
		idle = s.State.Finished() || s.RunID != runID
		if idle {
			d.Close()
		}
		return nil
	})
	return idle
}

// judges reports whether only the dispatcher may finish a card. Otherwise there is nothing
// to go by but the worker's own verdict, and nothing to land.
func (c Config) judges() bool { return c.Checker != nil || c.Check != "" || c.Copies != nil }

// checkerOf returns the model that judges a run's cards, or nil.
func (c Config) checkerOf(s *board.Status) model.Model {
	if isQueue(s) {
		return nil
	}
	return c.Checker
}

// isQueue reports whether a run's cards are plain tasks, which need no receipt and no model.
func isQueue(s *board.Status) bool { return s.Plan.Queue }

// RunCard gives one card one worker, and fails unless the card is then done.
func (d *Dispatcher) RunCard(ctx context.Context, id board.ID) error {
	s, e, err := Workable(d.Root, id)
	if err != nil {
		return err
	}
	return d.runLoop(ctx, s, e.ID)
}

// Workable returns a card that a worker could start on now.
func Workable(root board.Root, id board.ID) (s *board.Status, e board.Entry, err error) {
	s, err = root.ReadStatus()
	if err != nil {
		return s, e, err
	}
	e, err = s.Find(id)
	if err != nil {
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

func (d *Dispatcher) runLoop(ctx context.Context, s *board.Status, only board.ID) error {
	if err := s.Plan.CheckOrder(); err != nil {
		return fmt.Errorf("%s cannot run:\n%w", d.Root.WorkflowPath, err)
	}
	l := newLoop(ctx, d.Config, s, only)
	defer l.cancel()
	d.say("Worker: %s; cap %d at once", d.Worker, l.Cap)
	switch {
	case isQueue(s):
		d.say("Checker: none, as these are plain tasks")
	case d.Checker == nil:
		d.say("Checker: none, as there is no model; cards are self-checked")
	default:
		d.say("Checker: %s", d.Checker)
	}
	if d.Check != "" {
		d.say("Check: %s", d.Check)
	}
	if s.State == board.Paused && !s.PausedForCap && only == "" {
		d.say("The run is paused; `conduit board resume` goes on with it.")
	}
	if err := l.sweepCopies(); err != nil {
		return err
	}
	if err := l.run(); err != nil {
		return errors.Join(err, l.abandon(err), l.sweepCopies())
	}
	l.drain()
	return errors.Join(l.writeTiming(), l.sweepCopies(), l.outcome())
}

func (c Config) say(format string, args ...any) {
	fmt.Fprintln(c.Out, textfmt.VisibleLine(fmt.Sprintf(format, args...)))
}

// endAll ends workers concurrently, since each may take a while.
func endAll(ctx context.Context, ids []string, end func(context.Context, string) error) error {
	errs := make([]error, len(ids))
	var ending sync.WaitGroup
	for i, id := range ids {
		ending.Go(func() { errs[i] = end(ctx, id) })
	}
	ending.Wait()
	return errors.Join(errs...)
}
