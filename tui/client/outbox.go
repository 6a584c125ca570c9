package client

import (
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/rpc"
)

const (
	// backlog is how many messages may wait for a server that does not read.
	backlog = 1 << 18
	// More than burstKeys inputs, each within burstGap of the last, are a paste without
	// brackets. Its text is gathered for burstGap and sent in runs of up to maxRun bytes,
	// since a message costs a hundred bytes.
	burstKeys = 64
	burstGap  = 5 * time.Millisecond
	maxRun    = 1024
)

// outgoing is a message: a function that sends it or, without one, input for a pane.
type outgoing struct {
	send  func() error
	input api.Input
}

func (m outgoing) sendOn(client *rpc.Client) error {
	if m.send != nil {
		return m.send()
	}
	return api.Type.Send(client, m.input)
}

// text is what the message types, unless it is anything but plain text.
func (m outgoing) text() string {
	if key := m.input.Key; key != nil && tea.KeyMod(key.Mod)&^tea.ModShift == 0 {
		return key.Text
	}
	return ""
}

// outbox holds messages in order. It is safe for concurrent use.
type outbox struct {
	// filled says that there may be something to take.
	filled chan struct{}

	mu      sync.Mutex
	waiting []outgoing
	// burst counts the keys that have come close together, up to lastKey.
	burst   int
	lastKey time.Time
}

func newOutbox() *outbox { return &outbox{filled: make(chan struct{}, 1)} }

// put adds a message, and reports whether there was room.
func (o *outbox) put(m outgoing) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if m.input.Key != nil {
		now := time.Now()
		if now.Sub(o.lastKey) > burstGap {
			o.burst = 0
		}
		o.burst++
		o.lastKey = now
	}
	if n := len(o.waiting); n > 0 && o.burst > burstKeys && m.text() != "" {
		last := &o.waiting[n-1]
		if run := last.text(); run != "" && len(run) < maxRun && last.input.Agent == m.input.Agent {
			last.input.Key = &api.Key{Text: run + m.text()}
			return true
		}
	}
	if len(o.waiting) >= backlog {
		return false
	}
	o.waiting = append(o.waiting, m)
	select {
	case o.filled <- struct{}{}:
	default:
	}
	return true
}

// take returns all that waits. During a burst it first lets more gather.
func (o *outbox) take() []outgoing {
	if o.bursting() {
		time.Sleep(burstGap)
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	taken := o.waiting
	o.waiting = nil
	return taken
}

func (o *outbox) bursting() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.burst > burstKeys && time.Since(o.lastKey) <= burstGap
}
