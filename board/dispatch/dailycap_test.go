package dispatch

import (
	"sync/atomic"
	"testing"

	"conduit/board"
	"conduit/internal/llm"
)

// cappedRig is two cards in a row, whose checks are refused until raised is set.
func cappedRig(t *testing.T) (r *rig, raised *atomic.Bool) {
	t.Helper()
	r = newRig(t, nil, []int{0})
	raised = new(atomic.Bool)
	r.onCheck = func() error {
		if raised.Load() {
			return nil
		}
		return &llm.RetryError{Cause: llm.ErrDailyCap}
	}
	return r, raised
}

func pausedForCap(s *board.Status) bool { return s.State == board.Paused && s.PausedForCap }

func TestDailyCapPausesTheRunUntilItIsRaised(t *testing.T) {
	t.Parallel()
	r, raised := cappedRig(t)
	go func() {
		r.until(pausedForCap)
		raised.Store(true)
	}()
	r.wantEnd("")
	r.wantStarted(0, 1)
}

func TestDailyCapDoesNotEndThePersonsPause(t *testing.T) {
	t.Parallel()
	r, raised := cappedRig(t)
	go func() {
		r.until(pausedForCap)
		r.change((*board.Status).Pause)
		raised.Store(true)
		r.until(func(s *board.Status) bool { return s.Steps.Count(board.Done) == 1 })
		if state := r.status().State; state != board.Paused {
			t.Errorf("the run is %s", state)
		}
		r.change((*board.Status).Resume)
	}()
	r.wantEnd("")
}
