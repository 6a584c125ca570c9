package pane

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"syscall"
)

const (
	// maxUnread is how much input may wait for a program that does not read.
	maxUnread = 32 << 20
	// Past maxUnreadReplies, answers to queries are dropped: a program that asks
	// without ever reading must not use up the room for the person's keys.
	maxUnreadReplies = 64 << 10
)

var errClosed = errors.New("the program has ended")

// inputQueue writes to a PTY in order, without blocking its caller.
type inputQueue struct {
	master *os.File

	mu     sync.Mutex
	unread []byte // not empty for as long as drain runs
}

func (q *inputQueue) reply(input []byte) { _ = q.writeWithin(maxUnreadReplies, input) }

func (q *inputQueue) write(input []byte) error { return q.writeWithin(maxUnread, input) }

func (q *inputQueue) writeWithin(limit int, input []byte) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.unread)+len(input) > limit {
		return fmt.Errorf("the program would have over %d MB of input that it has not read", limit>>20)
	}
	if len(q.unread) == 0 {
		written := q.tryWrite(input)
		input = input[written:]
		if len(input) > 0 {
			go q.drain()
		}
	}
	q.unread = append(q.unread, input...)
	return nil
}

// tryWrite writes as much as the terminal takes at once.
func (q *inputQueue) tryWrite(input []byte) (n int) {
	if raw, err := q.master.SyscallConn(); err == nil && len(input) > 0 {
		_ = raw.Write(func(fd uintptr) bool {
			n, _ = syscall.Write(int(fd), input) // drain meets any lasting error
			return true
		})
	}
	return max(n, 0)
}

func (q *inputQueue) drain() {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.unread) > 0 {
		input := q.unread
		q.mu.Unlock()
		n, err := q.master.Write(input)
		q.mu.Lock()
		q.unread = q.unread[n:]
		if err != nil {
			break
		}
	}
	q.unread = nil
}
