package store

import (
	"maps"
	"slices"
	"sync"
	"time"
)

// slowWrite is how long Wait gives a write before it takes the disk to be stuck.
const slowWrite = 500 * time.Millisecond

// Backlog is the unfinished writes of any number of flushers. Its zero value is empty.
type Backlog struct {
	mu     sync.Mutex
	writes map[*pendingWrite]bool
}

type pendingWrite struct {
	// since is when this write began, or the one that it waits behind.
	since time.Time
	done  chan struct{}
	// err may be read once done is closed.
	err error
}

func (b *Backlog) add(since time.Time) *pendingWrite {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.writes == nil {
		b.writes = map[*pendingWrite]bool{}
	}
	write := &pendingWrite{since: since, done: make(chan struct{})}
	b.writes[write] = true
	return write
}

func (b *Backlog) finish(write *pendingWrite, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.writes, write)
	write.err = err
	close(write.done)
}

func (b *Backlog) pending() []*pendingWrite {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Collect(maps.Keys(b.writes))
}

// Wait returns once the writes requested so far have ended, or have turned out to be
// stuck. Call it before telling a client of a state that should survive a kill.
func (b *Backlog) Wait() {
	for _, write := range b.pending() {
		select {
		case <-write.done:
		case <-time.After(time.Until(write.since.Add(slowWrite))):
		}
	}
}

// Drain returns once no write is left, however long that takes.
func (b *Backlog) Drain() {
	for writes := b.pending(); len(writes) > 0; writes = b.pending() {
		<-writes[0].done
	}
}
