package voice

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/tui/voice/audio"
)

// backlog is how many frames may wait for a connection that has stalled.
const backlog = int(10 * time.Second / audio.FrameTime)

// link queues both ways, so that the conversation and the connection, which a TUI
// shares, never wait for each other.
type link struct {
	client *rpc.Client
	outbox chan func()
	closed atomic.Bool
	// overflowed is closed when the outbox has overflowed. Nothing is sent after the gap.
	overflowed chan struct{}
	arrived    chan struct{}

	mu     sync.Mutex
	events []api.VoiceEvent
}

func newLink(client *rpc.Client) *link {
	l := &link{client: client, outbox: make(chan func(), backlog), overflowed: make(chan struct{}), arrived: make(chan struct{}, 1)}
	api.VoiceEvents.Listen(client, func(event api.VoiceEvent) {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.events = append(l.events, event)
		if len(l.events) == 1 {
			l.arrived <- struct{}{}
		}
	})
	go func() {
		for send := range l.outbox {
			if !l.closed.Load() {
				send()
			}
		}
	}()
	return l
}

// drain returns the events that have come. Call it once for each receipt from arrived.
func (l *link) drain() []api.VoiceEvent {
	l.mu.Lock()
	defer l.mu.Unlock()
	events := l.events
	l.events = nil
	return events
}

func notify[P any](l *link, n rpc.Notification[P], params P) {
	select {
	case <-l.overflowed:
		return
	default:
	}
	select {
	case l.outbox <- func() { _ = n.Send(l.client, params) }: // a failure shows as client.Done
	default:
		close(l.overflowed)
	}
}

// close drops what has not gone out, and gives the server a moment to end the session.
func (l *link) close() {
	l.closed.Store(true)
	close(l.outbox)
	api.VoiceEvents.Listen(l.client, func(api.VoiceEvent) {})
	ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
	defer cancel()
	go func() {
		defer cancel()
		// On a stalled connection this blocks whatever its context says.
		_, _ = api.StopVoice.Call(ctx, l.client, rpc.None{})
	}()
	<-ctx.Done()
}
