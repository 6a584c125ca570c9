// Package client keeps a terminal attached to its servers. Nothing here blocks the
// interface, and nothing is sent twice: what was meant for one connection ends
// with it.
package client

import (
	"context"
	"errors"
	"io/fs"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/rpc"
)

// Dialer connects to a server and greets it.
type Dialer func(context.Context) (*rpc.Client, error)

// Event is a change on one Reconnector. Frames and notices, which name their agent, are
// delivered as they are.
type Event interface{ From() *Reconnector }

// The events.
type (
	// Changed is the server's latest world.
	Changed struct {
		*Reconnector
		World api.World
	}
	// Up is a new connection.
	Up struct {
		*Reconnector
		Conn *Conn
	}
	// Down is the loss of the connection or, with a Cause, the failure to make
	// one. Another will be tried.
	Down struct {
		*Reconnector
		Cause error
	}
	// Ended is the end of trying. Err is nil if no server is there any more.
	Ended struct {
		*Reconnector
		Err error
	}
)

const (
	attachTimeout = 10 * time.Second
	firstRetry    = 50 * time.Millisecond
	// slowestRetry is gentle, since each try at another machine is an ssh login.
	slowestRetry = 15 * time.Second
)

// Reconnector connects to one server, and connects again whenever the connection is lost.
type Reconnector struct {
	Name string

	dial           Dialer
	attachedBefore bool // it has been attached before
	used           atomic.Pointer[time.Time]
	retryNow       chan struct{}
	dropped        chan struct{}
}

// NewReconnector returns one that is not connected yet.
func NewReconnector(name string, dial Dialer) *Reconnector {
	return &Reconnector{Name: name, dial: dial, retryNow: make(chan struct{}), dropped: make(chan struct{})}
}

// From implements Event, for the events that embed a Reconnector.
func (l *Reconnector) From() *Reconnector { return l }

// RetryNow cuts short the wait for the next try, if there is one.
func (l *Reconnector) RetryNow() {
	select {
	case l.retryNow <- struct{}{}:
	default:
	}
}

// Drop closes the connection and stops reconnecting.
func (l *Reconnector) Drop() { close(l.dropped) }

// Attach opens a connection. Its events are buffered until KeepConnected is called.
func (l *Reconnector) Attach(ctx context.Context, at api.Attachment) (*Conn, error) {
	client, err := l.dial(ctx)
	if err != nil {
		return nil, err
	}
	c := newConn(client)
	api.WorldChanged.Listen(client, func(w api.World) { c.events.post(Changed{l, w}) })
	api.Painted.Listen(client, func(f api.Frame) { c.events.post(f) })
	api.PaintedPacked.Listen(client, func(text string) { c.events.post(api.UnpackFrame(text)) })
	api.Noticed.Listen(client, func(n api.Notice) { c.events.post(n) })
	api.Used.Listen(client, func(at time.Time) { l.used.Store(&at) })

	ctx, cancel := context.WithTimeout(ctx, attachTimeout)
	defer cancel()
	at.Reconnect = l.attachedBefore
	at.Packed = true
	if used := l.used.Load(); used != nil {
		at.Used = *used
	}
	c.Attached, err = api.Attach.Call(ctx, client, at)
	if err != nil {
		_ = client.Close()
		if errors.Is(err, rpc.ErrLost) {
			return nil, rpc.ErrLost
		}
		return nil, explain(err)
	}
	l.attachedBefore = true
	return c, nil
}

// KeepConnected delivers the events of c, and then of each connection that it makes to
// replace it, until ctx ends or it delivers Ended.
func (l *Reconnector) KeepConnected(ctx context.Context, c *Conn, deliver func(tea.Msg)) {
	for l.follow(ctx, c, deliver) {
		for pause := firstRetry; ; {
			if !l.wait(ctx, &pause) {
				return
			}
			var err error
			c, err = l.Attach(ctx, api.Attachment{})
			if err == nil {
				break
			}
			if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ECONNREFUSED) {
				deliver(Ended{l, nil})
				return
			}
			if rpc.IsRefusal(err) {
				deliver(Ended{l, err})
				return
			}
			deliver(Down{l, err})
		}
		deliver(Up{l, c})
	}
}

// Join is KeepConnected for an optional machine: it makes the first connection too, and
// never gives up.
func (l *Reconnector) Join(ctx context.Context, deliver func(tea.Msg)) {
	for pause := time.Duration(0); l.wait(ctx, &pause); {
		c, err := l.Attach(ctx, api.Attachment{NoProject: true})
		if err != nil {
			deliver(Down{l, err})
			pause = max(pause, time.Second)
			continue
		}
		deliver(Up{l, c})
		l.follow(ctx, c, deliver)
		pause = firstRetry
	}
}

// follow delivers a connection's events while it lasts, and reports whether
// another is wanted.
func (l *Reconnector) follow(ctx context.Context, c *Conn, deliver func(tea.Msg)) bool {
	c.events.open(deliver)
	select {
	case <-c.client.Done():
		deliver(Down{Reconnector: l})
		return true
	case <-ctx.Done():
	case <-l.dropped:
	}
	c.Close()
	return false
}

// wait sleeps for the pause and doubles it, and reports whether to try again. RetryNow
// ends the sleep without doubling, or typing on a lost link would delay reconnecting.
func (l *Reconnector) wait(ctx context.Context, pause *time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-l.dropped:
		return false
	case <-l.retryNow:
	case <-time.After(*pause):
		*pause = min(*pause*2, slowestRetry)
	}
	return true
}

// inbox buffers events that arrive before the reply to Attach is handled, and after that
// delivers them directly.
type inbox struct {
	mu      sync.Mutex
	early   []tea.Msg
	deliver func(tea.Msg)
}

func (in *inbox) post(event tea.Msg) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.deliver == nil {
		in.early = append(in.early, event)
		return
	}
	in.deliver(event)
}

func (in *inbox) open(deliver func(tea.Msg)) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, event := range in.early {
		deliver(event)
	}
	in.early = nil
	in.deliver = deliver
}
