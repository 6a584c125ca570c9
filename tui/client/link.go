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

// Event is news of one Line. Frames and notices, which name their agent, are
// delivered as they are.
type Event interface{ From() *Line }

// The events.
type (
	// Changed is the server's latest world.
	Changed struct {
		*Line
		World api.World
	}
	// Up is a new connection.
	Up struct {
		*Line
		Conn *Conn
	}
	// Down is the loss of the connection or, with a Cause, the failure to make
	// one. Another will be tried.
	Down struct {
		*Line
		Cause error
	}
	// Over is the end of trying. Err is nil if no server is there any more.
	Over struct {
		*Line
		Err error
	}
)

const (
	attachTimeout = 10 * time.Second
	firstRetry    = 50 * time.Millisecond
	// slowestRetry is gentle, since each try at another machine is an ssh login.
	slowestRetry = 15 * time.Second
)

// Line is the way to one server, over one connection after another.
type Line struct {
	Name string

	dial    Dialer
	again   bool // it has been attached before
	used    atomic.Pointer[time.Time]
	hurried chan struct{}
	dropped chan struct{}
}

// NewLine returns a line that is not connected yet.
func NewLine(name string, dial Dialer) *Line {
	return &Line{Name: name, dial: dial, hurried: make(chan struct{}), dropped: make(chan struct{})}
}

// From implements Event, for the events that embed a Line.
func (l *Line) From() *Line { return l }

// Hurry cuts short the wait for the next try, if there is one.
func (l *Line) Hurry() {
	select {
	case l.hurried <- struct{}{}:
	default:
	}
}

// Drop ends the line for good.
func (l *Line) Drop() { close(l.dropped) }

// Attach opens a connection. Its events wait for Keep.
func (l *Line) Attach(ctx context.Context, at api.Attachment) (*Conn, error) {
	client, err := l.dial(ctx)
	if err != nil {
		return nil, err
	}
	c := newConn(client)
	api.WorldChanged.Listen(client, func(w api.World) { c.events.post(Changed{l, w}) })
	api.Painted.Listen(client, func(f api.Frame) { c.events.post(f) })
	api.Noticed.Listen(client, func(n api.Notice) { c.events.post(n) })
	api.Used.Listen(client, func(at time.Time) { l.used.Store(&at) })

	ctx, cancel := context.WithTimeout(ctx, attachTimeout)
	defer cancel()
	at.Again = l.again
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
	l.again = true
	return c, nil
}

// Keep delivers the events of c, and then of each connection that it makes to
// replace it, until ctx ends or it delivers Over.
func (l *Line) Keep(ctx context.Context, c *Conn, deliver func(tea.Msg)) {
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
				deliver(Over{l, nil})
				return
			}
			if rpc.IsRefusal(err) {
				deliver(Over{l, err})
				return
			}
			deliver(Down{l, err})
		}
		deliver(Up{l, c})
	}
}

// Join is Keep for a machine that the interface can do without: it makes the first
// connection too, and never gives up.
func (l *Line) Join(ctx context.Context, deliver func(tea.Msg)) {
	for pause := time.Duration(0); l.wait(ctx, &pause); {
		c, err := l.Attach(ctx, api.Attachment{Aside: true})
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
func (l *Line) follow(ctx context.Context, c *Conn, deliver func(tea.Msg)) bool {
	c.events.open(deliver)
	select {
	case <-c.client.Done():
		deliver(Down{Line: l})
		return true
	case <-ctx.Done():
	case <-l.dropped:
	}
	c.Close()
	return false
}

// wait reports whether the line is still wanted after a pause, which it lengthens
// for the next time. A hurried one stays as it is, or typing at a lost link would
// put off its return.
func (l *Line) wait(ctx context.Context, pause *time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-l.dropped:
		return false
	case <-l.hurried:
	case <-time.After(*pause):
		*pause = min(*pause*2, slowestRetry)
	}
	return true
}

// inbox holds events that outrun the reply to Attach, and after that passes
// them straight on.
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
