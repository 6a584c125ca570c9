package store

import (
	"cmp"
	"sync"
	"time"
)

// Flusher writes its owner's state in the background, so that the owner never waits for
// the disk while it holds a lock. Requests that come during a write share the next one,
// and a write that fails is tried again.
type Flusher struct {
	backlog *Backlog
	write   func() error
	after   func()

	mu sync.Mutex
	// running is the write under way, which began at began. Next follows it.
	running, next *pendingWrite
	began         time.Time
	err           error
	retry         *time.Timer
}

// NewFlusher returns a flusher that calls write, never twice at once. After, which may
// be nil, follows each write and must not block.
func NewFlusher(backlog *Backlog, write func() error, after func()) *Flusher {
	return &Flusher{backlog: backlog, write: write, after: after}
}

// Request has the state written soon. It never blocks.
func (f *Flusher) Request() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.request()
}

func (f *Flusher) request() *pendingWrite {
	if f.running == nil {
		f.began = time.Now()
		f.running = f.backlog.add(f.began)
		go f.run()
		return f.running
	}
	if f.next == nil {
		f.next = f.backlog.add(f.began)
	}
	return f.next
}

func (f *Flusher) run() {
	for more := true; more; {
		more = f.finish(f.write())
		if f.after != nil {
			f.after()
		}
	}
}

// finish ends the running write, and reports whether another is to follow.
func (f *Flusher) finish(err error) (more bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.err = err
	f.backlog.finish(f.running, err)
	f.running = f.next
	f.next = nil
	f.began = time.Now()
	if f.retry != nil {
		f.retry.Stop()
	}
	if err != nil {
		f.retry = time.AfterFunc(RetryAfter, f.Request)
	}
	return f.running != nil
}

// Flush waits for the writes requested so far. If the last one failed, it tries again.
func (f *Flusher) Flush() error {
	f.mu.Lock()
	last := cmp.Or(f.next, f.running)
	if last == nil && f.err != nil {
		last = f.request()
	}
	f.mu.Unlock()
	if last == nil {
		return nil
	}
	<-last.done
	return last.err
}

// Idle reports whether every request has been written or refused.
func (f *Flusher) Idle() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.running == nil
}

// Err is why the latest write failed, if it did.
func (f *Flusher) Err() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.err
}
