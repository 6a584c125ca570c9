package rpc

import (
	"context"
	"fmt"
	"sync"
)

// maxCalls is how many calls one connection may have running.
const maxCalls = 256

// runningCalls are the calls of one connection, by ID.
type runningCalls struct {
	mu      sync.Mutex
	cancels map[uint64]context.CancelFunc
}

// start returns the context of a new call.
func (r *runningCalls) start(connected context.Context, id uint64) (context.Context, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case len(r.cancels) >= maxCalls:
		return nil, fmt.Errorf("over %d calls at once on one connection", maxCalls)
	case r.cancels[id] != nil:
		return nil, fmt.Errorf("a call with the ID %d is running already", id)
	}
	ctx, cancel := context.WithCancel(connected)
	r.cancels[id] = cancel
	return ctx, nil
}

// cancel ends a call's context. The call counts towards the limit until it has finished.
func (r *runningCalls) cancel(id uint64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if cancel := r.cancels[id]; cancel != nil {
		cancel()
	}
}

func (r *runningCalls) finish(id uint64) {
	r.cancel(id)
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.cancels, id)
}
