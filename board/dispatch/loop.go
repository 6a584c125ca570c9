package dispatch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"sync"
	"time"

	"conduit/board"
	"conduit/board/compile"
)

// loop is the state of one dispatch. Only the goroutine of run touches it.
type loop struct {
	Config
	ctx    context.Context
	cancel context.CancelFunc
	// waitCtx ends after the last pass, which stops the waits for unkillable workers.
	waitCtx    context.Context
	cancelWait context.CancelFunc
	// only is the one card to run, if not all are.
	only board.ID
	// rank counts the cards that wait for each card, and kin those and the ones that it waits for.
	rank, kin []int

	tasks  sync.WaitGroup
	events chan func()
	// pendingTasks holds the tasks that start once the present change is written.
	pendingTasks []func()
	learning     chan struct{}
	// checkout is held by a task while it lands a card, or checks the checkout itself.
	checkout sync.Mutex

	// active are the cards that hold a slot.
	active map[board.ID]*slot
	// foreign counts the running cards that conductor-board has given out.
	foreign int
	// unkillable counts the workers that are alive though they were told to end.
	unkillable int
	// refused is what the person did not allow each card's earlier workers.
	refused map[board.ID][]string
	// workers has the IDs of each card's workers, oldest first.
	workers map[board.ID][]string
	timings map[board.ID]*cardTiming

	began time.Time
	// last is the run as last written.
	last *board.Status
	err  error
	done bool
}

func newLoop(ctx context.Context, c Config, s *board.Status, only board.ID) *loop {
	c.Cap = cmp.Or(c.Cap, max(s.Plan.MaxConcurrency, 0), defaultCap)
	if c.skill == "" && s.SkillDir == "" {
		c.skill = compile.SkillOf(c.Root)
	}
	if only != "" {
		c.Cap = 1
	}
	l := &loop{
		Config: c, only: only, began: time.Now(), last: s,
		events: make(chan func(), 64), learning: make(chan struct{}, defaultCap),
		active: map[board.ID]*slot{}, refused: map[board.ID][]string{}, workers: map[board.ID][]string{}, timings: map[board.ID]*cardTiming{},
	}
	l.ctx, l.cancel = context.WithCancel(ctx)
	l.waitCtx, l.cancelWait = context.WithCancel(l.ctx)
	return l
}

// run makes a pass after every event, until there is nothing left to do.
func (l *loop) run() error {
	changed, err := l.Root.Watch(l.ctx)
	if err != nil {
		return err
	}
	for lastReported := ""; ; {
		var lookAgain <-chan time.Time
		if l.foreign > 0 {
			lookAgain = time.After(foreignRetry)
		}
		select {
		case <-changed:
		case <-lookAgain:
		case event := <-l.events:
			event()
		}
		for len(l.events) > 0 {
			(<-l.events)()
		}
		if err := cmp.Or(l.ctx.Err(), l.err); err != nil {
			return err
		}
		read, err := l.change(l.pass)
		switch {
		case err == nil && l.done:
			return nil
		case err == nil:
			lastReported = ""
		case read || errors.Is(err, fs.ErrNotExist):
			return err
		case err.Error() != lastReported:
			// Somebody is editing the files, which must not cost the workers their work.
			lastReported = err.Error()
			l.say("Waiting until this is mended: %s", lastReported)
		}
	}
}

// afterCommit starts a task after the present change. It reports back through l.events.
func (l *loop) afterCommit(task func()) { l.pendingTasks = append(l.pendingTasks, task) }

// drain waits for every task, and takes in what they report.
func (l *loop) drain() {
	l.cancelWait()
	go func() {
		l.tasks.Wait()
		close(l.events)
	}()
	for event := range l.events {
		event()
	}
}

// change edits the run, and says whether it got as far as reading it.
func (l *loop) change(edit func(*board.Status) error) (read bool, err error) {
	var now *board.Status
	err = l.Root.Change(func(s *board.Status) error {
		now = s
		if s.RunID != l.last.RunID {
			return fmt.Errorf("run %s has been replaced by run %s", l.last.RunID, s.RunID)
		}
		return edit(s)
	})
	if err == nil {
		for _, task := range l.pendingTasks {
			l.tasks.Go(task)
		}
		l.printUpdates(now)
		l.last = now
	}
	l.pendingTasks = nil
	return now != nil, err
}

// printUpdates prints the updates that are new, whoever wrote them.
func (l *loop) printUpdates(s *board.Status) {
	lines := map[int]string{}
	for id, step := range s.Steps {
		for _, beat := range step.Beats {
			if beat.Seq > l.last.BeatSeq {
				lines[beat.Seq] = fmt.Sprintf("[%s] %s", id, beat.Note)
			}
		}
	}
	for _, seq := range slices.Sorted(maps.Keys(lines)) {
		l.say("%s", lines[seq])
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
	err := endAll(context.WithoutCancel(l.ctx), workers, l.Host.Remove)
	_, _ = l.change(func(s *board.Status) error { // if it cannot be written, the next dispatcher does this
		for id, c := range l.active {
			if e, findErr := s.Find(id); findErr == nil && c.review != nil && c.err == nil {
				_ = c.recordReview(s, e) // its work may have landed; if this fails, it is done again
			}
			requeueErr := s.Requeue(id, "Stopped with the dispatcher.")
			if requeueErr == nil && err != nil {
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

var errRunFailed = errors.New("the run failed")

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
	return fmt.Errorf("%w%s, with %d of %d cards done: %s\n%s",
		errRunFailed, where, s.Steps.Count(board.Done), len(s.Steps), s.FailedReason, s.NextStep())
}
