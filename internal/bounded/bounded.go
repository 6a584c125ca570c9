// Package bounded collects a program's output without letting it fill the memory.
package bounded

import (
	"errors"
	"sync"
)

// ErrFull is what a write to a full buffer fails with, under the Fail policy.
var ErrFull = errors.New("the output is over its limit")

// Policy says what a buffer does with more than it has room for.
type Policy int

// The policies.
const (
	// KeepStart drops what does not fit.
	KeepStart Policy = iota
	// KeepEnd drops the oldest bytes, since the cause of a failure comes last.
	KeepEnd
	// Fail keeps the start and returns ErrFull, which closes the pipe of an endless writer.
	Fail
)

// Buffer is an io.Writer that holds up to a limit. It is safe for concurrent use.
type Buffer struct {
	limit  int
	policy Policy

	mu         sync.Mutex
	data       []byte
	overflowed bool
}

// New returns an empty buffer of limit bytes.
func New(limit int, policy Policy) *Buffer { return &Buffer{limit: limit, policy: policy} }

// Write implements io.Writer.
func (b *Buffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	room := b.limit - len(b.data)
	if len(p) <= room {
		b.data = append(b.data, p...)
		return len(p), nil
	}
	b.overflowed = true
	if b.policy == KeepEnd {
		b.data = append(b.data, p...)
		b.data = b.data[len(b.data)-b.limit:]
		return len(p), nil
	}
	b.data = append(b.data, p[:room]...)
	if b.policy == Fail {
		return room, ErrFull
	}
	return len(p), nil
}

// String returns what the buffer holds.
func (b *Buffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return string(b.data)
}

// Overflowed reports whether anything has been dropped.
func (b *Buffer) Overflowed() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.overflowed
}
