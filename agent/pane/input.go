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

// outlet writes to a PTY in order, without blocking its caller.
type outlet struct {
	master *os.File

	mu     sync.Mutex
	unread []byte // not empty for as long as drain runs
}

func (o *outlet) reply(input []byte) { _ = o.writeWithin(maxUnreadReplies, input) }

func (o *outlet) write(input []byte) error { return o.writeWithin(maxUnread, input) }

func (o *outlet) writeWithin(limit int, input []byte) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.unread)+len(input) > limit {
		return fmt.Errorf("the program would have over %d MB of input that it has not read", limit>>20)
	}
	if len(o.unread) == 0 {
		if input = input[o.tryWrite(input):]; len(input) > 0 {
			go o.drain()
		}
	}
	o.unread = append(o.unread, input...)
	return nil
}

// tryWrite writes as much as the terminal takes at once.
func (o *outlet) tryWrite(input []byte) (n int) {
	if raw, err := o.master.SyscallConn(); err == nil && len(input) > 0 {
		_ = raw.Write(func(fd uintptr) bool {
			n, _ = syscall.Write(int(fd), input) // drain meets any lasting error
			return true
		})
	}
	return max(n, 0)
}

func (o *outlet) drain() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for len(o.unread) > 0 {
		input := o.unread
		o.mu.Unlock()
		n, err := o.master.Write(input)
		o.mu.Lock()
		if o.unread = o.unread[n:]; err != nil {
			break
		}
	}
	o.unread = nil
}
