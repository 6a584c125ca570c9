package client

import (
	"context"
	"errors"
	"fmt"
	"time"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/rpc"
)

const (
	callTimeout  = 30 * time.Second
	closeTimeout = 300 * time.Millisecond
)

// Conn is one attached connection.
type Conn struct {
	// Attached is the server's answer to the attachment.
	Attached api.Attached

	client *rpc.Client
	events inbox
	outbox *outbox
}

func newConn(client *rpc.Client) *Conn {
	c := &Conn{client: client, outbox: newOutbox()}
	go c.drain()
	return c
}

func (c *Conn) drain() {
	for {
		select {
		case <-c.client.Done():
			return
		case <-c.outbox.filled:
		}
		for _, m := range c.outbox.take() {
			if m.sendOn(c.client) != nil {
				_ = c.client.Close()
				return
			}
		}
	}
}

func (c *Conn) enqueue(send func() error) { c.post(outgoing{send: send}) }

// Type queues input for a pane, in turn with the notifications.
func (c *Conn) Type(input api.Input) { c.post(outgoing{input: input}) }

func (c *Conn) post(m outgoing) {
	queued := c.outbox.put(m)
	if !queued {
		// A lost connection is shown to the person, while a dropped key would not be.
		_ = c.client.Close()
	}
}

// Client is the connection itself, for what runs off the interface's goroutine.
func (c *Conn) Client() *rpc.Client { return c.client }

// SameServer reports whether both connections go to one server. It is false if c is nil.
func (c *Conn) SameServer(other *Conn) bool {
	if c == nil {
		return false
	}
	ours, theirs := c.client.Server, other.client.Server
	return ours.Instance == theirs.Instance && ours.PID == theirs.PID
}

// Close ends the connection, giving what is queued a moment to go out.
func (c *Conn) Close() {
	c.enqueue(c.client.Close)
	select {
	case <-c.client.Done():
	case <-time.After(closeTimeout):
		_ = c.client.Close()
	}
}

// Notify queues a notification. They are sent in order.
func Notify[P any](c *Conn, n rpc.Notification[P], params P) {
	c.enqueue(func() error { return n.Send(c.client, params) })
}

// Reply is the message that carries a Call's callback, for the model's Update to run.
type Reply func() tea.Cmd

// Call returns a command that calls a method. Its result is handed to then on
// the interface's goroutine, so then may change the model.
func Call[P, R any](c *Conn, method rpc.Method[P, R], params P, then func(R, error) tea.Cmd) tea.Cmd {
	return func() tea.Msg {
		ctx, cancel := context.WithTimeout(context.Background(), callTimeout)
		defer cancel()
		return call(ctx, c, method, params, then)
	}
}

// Queue is Call for a quick method whose order matters. It goes out in turn with the
// notifications, even if the terminal detaches before its command runs.
func Queue[P, R any](c *Conn, method rpc.Method[P, R], params P, then func(R, error) tea.Cmd) tea.Cmd {
	replied := make(chan tea.Msg, 1)
	c.enqueue(func() error {
		replied <- Call(c, method, params, then)()
		return nil
	})
	return func() tea.Msg {
		select {
		case reply := <-replied:
			return reply
		case <-c.client.Done():
			var none R
			return Reply(func() tea.Cmd { return then(none, explain(rpc.ErrLost)) })
		}
	}
}

// Await is Call for a method that may take as long as it likes.
func Await[P, R any](c *Conn, method rpc.Method[P, R], params P, then func(R, error) tea.Cmd) tea.Cmd {
	return func() tea.Msg { return call(context.Background(), c, method, params, then) }
}

func call[P, R any](ctx context.Context, c *Conn, method rpc.Method[P, R], params P, then func(R, error) tea.Cmd) Reply {
	result, err := method.Call(ctx, c.client, params)
	return func() tea.Cmd { return then(result, explain(err)) }
}

func explain(err error) error {
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return errors.New("the server does not answer; see `conduit server status`")
	case errors.Is(err, rpc.ErrLost):
		return fmt.Errorf("%w; once it is back, see whether this was done, and try again if not", rpc.ErrLost)
	}
	return err
}
