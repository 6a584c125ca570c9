package server

import (
	"context"
	"errors"
	"math"

	"golang.org/x/sync/semaphore"

	"conduit/internal/api"
	"conduit/internal/broadcast"
)

// fileOperations are the calls that change a person's files in several steps: merges,
// the making and removing of worktrees, undo and rewind. A server that is asked to end lets
// them reach a whole state first, and one that starts cleans up after a kill first.
type fileOperations struct {
	// running has one unit taken by each operation, and all of them by a pause.
	running     *semaphore.Weighted
	interrupted broadcast.Signal
}

const allOperations = math.MaxInt32

func newFileOperations() *fileOperations {
	return &fileOperations{running: semaphore.NewWeighted(allOperations)}
}

var errServerEnding = errors.New("the server is ending, so this was not done; try again")

// asFileOperation wraps a handler. Its context ends when the server is about to.
func asFileOperation[P, R any](o *fileOperations, handle handler[P, R]) handler[P, R] {
	return func(ctx context.Context, c *caller, params P) (result R, err error) {
		interrupted := o.interrupted.Next()
		if err := o.running.Acquire(ctx, 1); err != nil {
			return result, err
		}
		defer o.running.Release(1)
		ctx, cancel := context.WithCancelCause(ctx)
		defer cancel(nil)
		go func() {
			select {
			case <-interrupted:
				cancel(errServerEnding)
			case <-ctx.Done():
			}
		}()
		result, err = handle(ctx, c, params)
		if err != nil && errors.Is(context.Cause(ctx), errServerEnding) {
			err = errors.Join(errServerEnding, err)
		}
		return result, err
	}
}

// pause interrupts the operations, waits for each to finish or take itself back, and
// keeps new ones waiting. One that takes too long is left to the next server.
func (o *fileOperations) pause() (resume func()) {
	ctx, cancel := context.WithTimeout(context.Background(), api.FinishWithin)
	defer cancel()
	o.interrupted.Raise()
	if err := o.running.Acquire(ctx, allOperations); err != nil {
		return func() {}
	}
	return func() { o.running.Release(allOperations) }
}

// recoverOperations deals with those that the last server was killed in. It runs in the
// background, so that only new operations wait for it, and no gate does.
func (s *Server) recoverOperations(ctx context.Context) {
	for _, news := range s.history.Recover(ctx) {
		s.warnings.add(news)
	}
	for _, news := range s.worktreeHandlers().manager(nil).Recover(ctx) {
		s.warnings.add(errors.New(news))
	}
}
