package dispatch

import (
	"context"
	"errors"
	"time"

	"conduit/board"
	"conduit/board/model"
	"conduit/internal/llm"
)

const (
	// capRetry is how often a question is tried while the daily cap is spent. Such a try
	// reads the settings and the meter, and sends nothing.
	capRetry = 2 * time.Second
	capNote  = "Waiting: the daily cap on model use is reached. The run goes on at midnight, " +
		"or when daily_calls or daily_tokens is raised under [models] in config.toml."
)

// waitOutCap calls ask until the daily cap does not refuse it, and onWait at the first refusal.
func waitOutCap[T any](ctx context.Context, ask func() (T, error), onWait func()) (T, error) {
	answer, err := ask()
	if errors.Is(err, llm.ErrDailyCap) {
		onWait()
	}
	for errors.Is(err, llm.ErrDailyCap) {
		select {
		case <-time.After(capRetry):
		case <-ctx.Done():
			return answer, ctx.Err()
		}
		answer, err = ask()
	}
	return answer, err
}

// capWaitingModel waits out the daily cap in the stages before a run's first card.
type capWaitingModel struct {
	model.Model
	onWait func()
}

func (m capWaitingModel) Reply(ctx context.Context, q model.Question) (string, error) {
	return waitOutCap(ctx, func() (string, error) { return m.Model.Reply(ctx, q) }, m.onWait)
}

// followCap keeps the run paused while a check waits for the daily cap.
func (l *loop) followCap(s *board.Status) {
	for _, c := range l.active {
		if c.waitsForCap {
			s.PauseForCap()
			return
		}
	}
	if s.PausedForCap {
		_ = s.Resume() // only a finished run is refused
	}
}
