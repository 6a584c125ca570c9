package history

import (
	"context"
	"sync"
	"time"
)

// queue runs tasks in order, and has no goroutine while it is empty.
type queue struct {
	mu    sync.Mutex
	tasks []func()
}

// do adds a task, and returns a channel that is closed once it has run.
func (q *queue) do(task func()) <-chan struct{} {
	done := make(chan struct{})
	q.mu.Lock()
	defer q.mu.Unlock()
	q.tasks = append(q.tasks, func() {
		defer close(done)
		task()
	})
	if len(q.tasks) == 1 {
		go q.run(q.tasks[0])
	}
	return done
}

func (q *queue) run(task func()) {
	for ; task != nil; task = q.next() {
		task()
	}
}

// next drops the task that has run, and returns the one after it or nil.
func (q *queue) next() func() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.tasks = q.tasks[1:]
	if len(q.tasks) == 0 {
		q.tasks = nil
		return nil
	}
	return q.tasks[0]
}

// await reports whether a task was done within a time.
func await(ctx context.Context, done <-chan struct{}, within time.Duration) bool {
	ctx, cancel := context.WithTimeout(ctx, within)
	defer cancel()
	select {
	case <-done:
		return true
	case <-ctx.Done():
		return false
	}
}
