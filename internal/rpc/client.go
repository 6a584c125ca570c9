package rpc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"
)

// greetingTimeout covers a server restart, through which connections wait.
const greetingTimeout = 8 * time.Second

// Client is one greeted connection to a server. It is safe for concurrent use.
type Client struct {
	// Server is the server's answer to the greeting.
	Server Welcome

	conn *Conn
	done chan struct{}

	mu        sync.Mutex
	lastID    uint64
	waiting   map[uint64]chan rawMessage
	listeners map[string]func(json.RawMessage)
}

// Connect greets the server at the other end of stream, which it then owns. If
// ctx has no deadline, a silent server is given up on after a few seconds.
func Connect(ctx context.Context, stream io.ReadWriteCloser, hello Hello) (*Client, error) {
	c := &Client{
		conn:      NewConn(stream),
		done:      make(chan struct{}),
		waiting:   map[uint64]chan rawMessage{},
		listeners: map[string]func(json.RawMessage){},
	}
	go c.dispatch()

	if _, bounded := ctx.Deadline(); !bounded {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, greetingTimeout)
		defer cancel()
	}
	hello.Protocol = Protocol
	var err error
	c.Server, err = Greet.Call(ctx, c, hello)
	if err == nil {
		err = hello.Person.CheckWelcome(c.Server)
	}
	if err != nil {
		_ = c.Close()
		if errors.Is(err, context.DeadlineExceeded) {
			return nil, errors.New("the server took the connection but does not answer")
		}
		return nil, err
	}
	return c, nil
}

// Close ends the connection, which cancels its calls on the server.
func (c *Client) Close() error { return c.conn.Close() }

// Done is closed when the connection has ended.
func (c *Client) Done() <-chan struct{} { return c.done }

func (c *Client) dispatch() {
	defer close(c.done)
	defer c.conn.Close()
	for {
		m, err := c.conn.receive()
		if err != nil {
			return
		}
		c.mu.Lock()
		reply := c.waiting[m.ID]
		listen := c.listeners[m.Name]
		delete(c.waiting, m.ID)
		c.mu.Unlock()
		switch {
		case reply != nil:
			reply <- m
		case listen != nil:
			listen(m.Body)
		}
	}
}

// Call runs the method and waits for its result.
func (m Method[P, R]) Call(ctx context.Context, c *Client, params P) (R, error) {
	var none R
	reply := make(chan rawMessage, 1)
	c.mu.Lock()
	c.lastID++
	id := c.lastID
	c.waiting[id] = reply
	c.mu.Unlock()

	if err := send(c.conn, message[P]{ID: id, Name: string(m), Body: params}); err != nil {
		return none, fmt.Errorf("%w: %w", ErrLost, err)
	}
	select {
	case r := <-reply:
		return result[R](r)
	case <-ctx.Done():
		c.abandon(id)
		return none, ctx.Err()
	case <-c.done:
		// The reply may have arrived just before the connection closed.
		if len(reply) > 0 {
			return result[R](<-reply)
		}
		return none, ErrLost
	}
}

// abandon stops waiting for a call, and has the server cancel it.
func (c *Client) abandon(id uint64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.waiting, id)
	// The send blocks if the server does not read, and fails only with the connection.
	go func() { _ = cancelCall.Send(c, id) }()
}

func result[R any](reply rawMessage) (R, error) {
	if reply.Error != "" {
		var none R
		return none, &Error{Code: reply.Code, Message: reply.Error}
	}
	return decode[R](reply.Body)
}

// Send writes the notification. It blocks only while the pipe is full.
func (n Notification[P]) Send(c *Client, params P) error {
	return send(c.conn, message[P]{Name: string(n), Body: params})
}

// Listen has fn called for each such event, in order, on the goroutine that
// reads the connection: no reply arrives while fn runs.
func (e Event[T]) Listen(c *Client, fn func(T)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.listeners[string(e)] = func(body json.RawMessage) {
		if v, err := decode[T](body); err == nil {
			fn(v)
		}
	}
}
