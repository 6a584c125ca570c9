package dispatch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"conduit/board"
)

// loop is the state of one dispatch. Only the goroutine of run touches it.
type loop struct {
	Config
	ctx    context.Context
	cancel context.CancelFunc
	// following ends with the last pass, and with it the wait for any survivor.
	following context.Context
	letGo     context.CancelFunc
	// only is the one card to run, if not all are.
	only board.ID
	rank []int

	tasks  sync.WaitGroup
	events chan func()
	// next holds the tasks that start once the present change is written.
	next     []func()
	learning chan struct{}

	// active are the cards that hold a slot.
	active map[board.ID]*claim
	// survivors counts the workers that are alive though they were told to end.
	survivors int
	// refused is what the person did not allow each card's earlier workers.
	refused map[board.ID][]string
	timings map[board.ID]*cardTiming

	began time.Time
	// last is the run as last written.
	last  *board.Status
	fault error
	over  bool
}

func newLoop(ctx context.Context, c Config, s *board.Status, only board.ID) *loop {
	if c.Cap = cmp.Or(c.Cap, max(s.Plan.MaxConcurrency, 0), defaultCap); only != "" {
		c.Cap = 1
	}
	l := &loop{
		Config: c, only: only, rank: dependents(s.Plan), began: time.Now(), last: s,
		events: make(chan func(), 64), learning: make(chan struct{}, defaultCap),
		active: map[board.ID]*claim{}, refused: map[board.ID][]string{}, timings: map[board.ID]*cardTiming{},
	}
	l.ctx, l.cancel = context.WithCancel(ctx)
	l.following, l.letGo = context.WithCancel(l.ctx)
	return l
}

// then starts a task after the present change. It reports back through l.events.
func (l *loop) then(task func()) { l.next = append(l.next, task) }

// drain waits for every task, and takes in what they report.
func (l *loop) drain() {
	l.letGo()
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
		if now = s; s.RunID != l.last.RunID {
			return fmt.Errorf("run %s has been replaced by run %s", l.last.RunID, s.RunID)
		}
		return edit(s)
	})
	if err == nil {
		for _, task := range l.next {
			l.tasks.Go(task)
		}
		l.narrate(now)
		l.last = now
	}
	l.next = nil
	return now != nil, err
}

// narrate prints the updates that are new, whoever wrote them.
func (l *loop) narrate(s *board.Status) {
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

// pass brings the run in step with the workers, and fills the free slots.
func (l *loop) pass(s *board.Status) error {
	s.StartTimer() // the last dispatcher may have been stopped or killed
	l.adopt(s)
	for _, id := range slices.Sorted(maps.Keys(l.active)) {
		if err := l.tend(s, l.active[id]); err != nil {
			return err
		}
	}
	s.Settle()
	if live := len(l.active) + l.survivors; l.survivors > 0 && live > runawayFactor*l.Cap {
		return fmt.Errorf("runaway: %d workers are alive under a cap of %d, and %d of them cannot be ended", live, l.Cap, l.survivors)
	}
	if err := l.refill(s); err != nil {
		return err
	}
	if l.over = len(l.active) == 0 && (l.only != "" || s.State != board.Paused); l.over && l.only == "" {
		s.Abort("no card is left that can start; `conduit board validate` may say why")
	}
	return nil
}

// adopt takes on the running cards that no worker of this dispatcher has: one that
// waits for the checker is checked, and any other is started afresh.
func (l *loop) adopt(s *board.Status) {
	for i := range s.Plan.Steps {
		id := board.Index(i)
		switch step := s.Steps[id]; {
		case step.State != board.Running || l.active[id] != nil:
		case step.HandedOverAt != "" && l.Checker != nil:
			l.active[id] = &claim{id: id, attempt: step.Attempt, exited: true}
		case l.only == "":
			_ = s.Requeue(id, "Reclaimed: its worker has gone.") // a running card is never refused
		}
	}
}

func (l *loop) refill(s *board.Status) error {
	for {
		ready := l.ready(s)
		retired := slices.IndexFunc(ready, func(i int) bool { return s.Plan.Steps[i].Retired })
		if retired >= 0 {
			if err := retire(s, board.Index(ready[retired])); err != nil {
				return err
			}
			continue
		}
		for _, i := range ready[:min(len(ready), max(l.Cap-len(l.active), 0))] {
			if err := l.launch(s, i); err != nil {
				return err
			}
		}
		return nil
	}
}

// ready returns the cards to start: most dependents first, then lowest index.
func (l *loop) ready(s *board.Status) []int {
	ready := s.Ready()
	if i, one := l.only.Index(); one {
		if ready = nil; l.timings[l.only] == nil && i < len(s.Plan.Steps) && !s.Steps[l.only].State.Finished() {
			ready = []int{i}
		}
	}
	if len(l.rank) != len(s.Plan.Steps) {
		l.rank = dependents(s.Plan)
	}
	slices.SortStableFunc(ready, func(a, b int) int { return l.rank[b] - l.rank[a] })
	return slices.DeleteFunc(ready, func(i int) bool { return l.active[board.Index(i)] != nil })
}

// dependents counts, for each card, the cards that wait for it directly or not.
func dependents(w *board.Workflow) []int {
	requires := make([][]int, len(w.Steps))
	for i := range requires {
		requires[i] = w.Requires(i)
	}
	counts, seenBy := make([]int, len(requires)), make([]int, len(requires))
	for i := range requires {
		for todo := slices.Clone(requires[i]); len(todo) > 0; todo = todo[1:] {
			if j := todo[0]; seenBy[j] != i+1 {
				seenBy[j] = i + 1
				counts[j]++
				todo = append(todo, requires[j]...)
			}
		}
	}
	return counts
}

// retire passes a card that integration has removed, which needs no worker.
func retire(s *board.Status, id board.ID) error {
	const note = "Retired: there is nothing to do."
	receipt, _ := s.Receipt(id) // only its path is wanted
	err := errors.Join(os.MkdirAll(filepath.Dir(receipt.Path), 0o777), os.WriteFile(receipt.Path, []byte(note+"\n"), 0o666))
	if err == nil {
		receipt, err = s.Receipt(id)
	}
	if err == nil {
		_, err = s.Judge(id, board.Verdict{Passed: true, Summary: note, ReceiptHash: receipt.Hash})
	}
	if err == nil {
		s.Steps[id].Verdict().Independent = false // no checker saw it
	}
	return err
}
