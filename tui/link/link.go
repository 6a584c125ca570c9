// Package link keeps a terminal attached to a server. Nothing here blocks the
// interface, and nothing is sent twice: what was meant for one connection ends
// with it.
package link

import (
	"context"
	"errors"
	"io/fs"
	"sync"
	"syscall"
	"time"

	tea "charm.land/bubbletea/v2"

	"conduit/wire"
)

// Dialer connects to a server and greets it.
type Dialer func(context.Context) (*wire.Client, error)

// Besides wire.World, wire.Frame and wire.Notice, Keep delivers these.
type (
	// Up is a new connection, in place of one that was lost.
	Up struct{ Conn *Conn }
	// Down is the loss of the connection. Another is being tried.
	Down struct{}
	// Over is the end of trying. Err is nil if no server is there any more.
	Over struct{ Err error }
)

const (
	attachTimeout = 10 * time.Second
	firstRetry    = 50 * time.Millisecond
	slowestRetry  = 3 * time.Second
)

// Attach opens a connection. Its events wait for Keep.
func Attach(ctx context.Context, dial Dialer, at wire.Attachment) (*Conn, error) {
	client, err := dial(ctx)
	if err != nil {
		return nil, err
	}
	c := newConn(client)
	wire.WorldChanged.Listen(client, func(w wire.World) { c.events.post(w) })
	wire.Painted.Listen(client, func(f wire.Frame) { c.events.post(f) })
	wire.Noticed.Listen(client, func(n wire.Notice) { c.events.post(n) })

	ctx, cancel := context.WithTimeout(ctx, attachTimeout)
	defer cancel()
	if c.Attached, err = wire.Attach.Call(ctx, client, at); err != nil {
		_ = client.Close()
		return nil, explain(err)
	}
	return c, nil
}

// Keep delivers the events of c, and then of each connection that it makes to
// replace it, until ctx ends or it delivers Over.
func Keep(ctx context.Context, c *Conn, dial Dialer, deliver func(tea.Msg)) {
	for {
		c.events.open(deliver)
		select {
		case <-ctx.Done():
			c.Close()
			return
		case <-c.client.Done():
		}
		deliver(Down{})
		var err error
		if c, err = reattach(ctx, dial); c == nil {
			deliver(Over{err})
			return
		}
		deliver(Up{c})
	}
}

// reattach returns neither a connection nor an error if the server has ended.
func reattach(ctx context.Context, dial Dialer) (*Conn, error) {
	for pause := firstRetry; ; pause = min(2*pause, slowestRetry) {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(pause):
		}
		c, err := Attach(ctx, dial, wire.Attachment{})
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ECONNREFUSED) {
			return nil, nil
		}
		if _, refused := errors.AsType[wire.Refusal](err); refused || err == nil {
			return c, err
		}
	}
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
	in.early, in.deliver = nil, deliver
}
