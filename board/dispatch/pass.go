package dispatch

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"conduit/board"
	"conduit/board/worker"
)

// pass brings the run in step with the workers, and fills the free slots.
func (l *loop) pass(s *board.Status) error {
	s.StartTimer() // the last dispatcher may have been stopped or killed
	l.describeRun(s)
	l.adopt(s)
	for _, id := range slices.Sorted(maps.Keys(l.active)) {
		if err := l.advance(s, l.active[id]); err != nil {
			return err
		}
	}
	s.Settle()
	l.followCap(s)
	if live := len(l.active) + l.unkillable; l.unkillable > 0 && live > runawayFactor*l.Cap {
		return fmt.Errorf("runaway: %d workers are alive under a cap of %d, and %d of them cannot be ended", live, l.Cap, l.unkillable)
	}
	if err := l.refill(s); err != nil {
		return err
	}
	l.done = len(l.active)+l.foreign == 0 && (l.only != "" || s.State != board.Paused)
	if l.done && l.only == "" {
		s.Abort("no card is left that can start; `conduit board validate` may say why")
	}
	return nil
}

// describeRun gives the run its input and its skill's folder, for the briefs.
func (l *loop) describeRun(s *board.Status) {
	s.Input = cmp.Or(l.Input, s.Input)
	if l.skill != "" {
		s.SkillDir = filepath.Dir(l.skill)
	}
}

// adopt takes on the running cards that no worker of this dispatcher has: one that
// waits for the checker is checked, and any other is started afresh. But if conductor-board
// has begun to dispatch beside this one, they are its own.
func (l *loop) adopt(s *board.Status) {
	l.foreign = 0
	hasRival := sync.OnceValue(func() bool { return foreignDispatcher(l.Root) != 0 })
	for i := range s.Plan.Steps {
		id := board.Index(i)
		switch step := s.Steps[id]; {
		case step.State != board.Running || l.active[id] != nil:
		case step.HandedOverAt != "" && l.judges():
			c := &slot{id: id, attempt: step.Attempt, exited: true, exit: worker.Exit{Code: new(0)}}
			c.copied = l.Copies != nil && l.Copies.Has(i)
			l.active[id] = c
			if step.Worker != "" {
				l.workers[id] = append(l.workers[id], step.Worker)
			}
		case l.only == "" && hasRival():
			l.foreign++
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
		for _, i := range ready[:min(len(ready), max(l.Cap-len(l.active)-l.foreign, 0))] {
			if l.checkoutIsTaken() {
				break
			}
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
		ready = nil
		if l.timings[l.only] == nil && i < len(s.Plan.Steps) && !s.Steps[l.only].State.Finished() {
			ready = []int{i}
		}
	}
	if len(l.rank) != len(s.Plan.Steps) {
		l.rank, l.kin = relatives(s.Plan)
	}
	slices.SortStableFunc(ready, func(a, b int) int { return l.rank[b] - l.rank[a] })
	return slices.DeleteFunc(ready, func(i int) bool { return l.active[board.Index(i)] != nil })
}

// relatives counts, for each card, the cards that wait for it directly or not, and those
// together with the ones that it waits for.
func relatives(w *board.Workflow) (dependents, kin []int) {
	requires := make([][]int, len(w.Steps))
	for i := range requires {
		requires[i] = w.Requires(i)
	}
	dependents = make([]int, len(requires))
	kin = make([]int, len(requires))
	seenBy := make([]int, len(requires))
	for i := range requires {
		for todo := slices.Clone(requires[i]); len(todo) > 0; todo = todo[1:] {
			if j := todo[0]; seenBy[j] != i+1 {
				seenBy[j] = i + 1
				dependents[j]++
				kin[j]++
				kin[i]++
				todo = append(todo, requires[j]...)
			}
		}
	}
	return dependents, kin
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
