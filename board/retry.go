package board

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

// Retry returns a failed card to pending, with its feedback, and opens the run again
// unless another card still fails it. A card that was out of attempts gets one more. A
// loop's failed sub-cards go with it.
func (s *Status) Retry(id ID) error {
	e, err := s.Find(id)
	if err != nil {
		return err
	}
	var failed []Entry
	for each, step := range s.Steps.All() {
		if step.Column() == ColumnFailed && (each == e.ID || strings.HasPrefix(string(each), string(e.ID)+"::")) {
			entry, err := s.Find(each)
			if err != nil {
				return err
			}
			failed = append(failed, entry)
		}
	}
	if failed == nil {
		return fmt.Errorf("%s is %s, and only a failed card can be retried", e, e.State)
	}
	for _, entry := range failed {
		worker := entry.Worker
		entry.reset()
		entry.Worker = worker // so that the next attempt removes this pane
		entry.updateLoop()
	}
	s.log(e, "Queued for another attempt.")
	s.Reopen()
	return nil
}

// Reopen takes up a run that has ended, if its cards allow. Without a dispatcher, its
// timer waits for the next card.
func (s *Status) Reopen() {
	if !s.State.Finished() {
		return
	}
	s.setState(Running)
	if s.root.Dispatcher() == nil {
		s.StopTimer(time.Time{})
	}
	s.Settle()
}

// NextStep says what a person can do about a run that has failed.
func (s *Status) NextStep() string {
	retry := []string{"retry"}
	for id, step := range s.Steps.All() {
		if step.Column() == ColumnFailed {
			retry = append(retry, string(id))
		}
	}
	if len(retry) == 1 {
		return s.root.Command("start") + " takes it up again"
	}
	return fmt.Sprintf("%s gives what failed another attempt, and %s then goes on", s.root.Command(retry...), s.root.Command("start"))
}

// PrepareStart readies a root for a dispatcher: it starts a run if there is none, ends a
// pause, and takes up a run that was cut short. It fails if no card would start.
func (r Root) PrepareStart() error {
	if !exists(r.WorkflowPath) && !exists(r.StatusPath) {
		return errors.New("there are no cards; `conduit board add TEXT` queues a task")
	}
	return r.Update(func(tx *Tx) error {
		s, err := tx.EnsureRun()
		if err != nil {
			return err
		}
		s.Reopen()
		switch s.State {
		case Done:
			return fmt.Errorf("every card is done; %s queues a task, and %s starts afresh", r.Command("add", "TEXT"), r.Command("status-init"))
		case Failed:
			return fmt.Errorf("the run has failed; %s", s.NextStep())
		}
		return s.Resume()
	})
}
