// Package rpc carries typed calls between Conduit's clients and its server: one JSON
// message a line, over a Unix socket or any other pipe.
//
// Calls on one connection may be answered in any order; notifications and events are
// handled in the order they were sent. A call that its caller gives up on is cancelled
// on the server. The package imports no other part of Conduit.
package rpc

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
)

// Protocol is the version that both ends must speak.
const Protocol = 1

// MaxMessage is the size, in bytes, past which a message ends its connection.
const MaxMessage = 64 << 20

// message is a call (ID and Name), a reply (ID alone), or a notification or
// event (Name alone).
type message[T any] struct {
	ID    uint64 `json:"id,omitempty"`
	Name  string `json:"name,omitempty"`
	Body  T      `json:"body,omitempty"`
	Error string `json:"error,omitempty"`
	Code  Code   `json:"code,omitempty"`
}

type rawMessage = message[json.RawMessage]

// Conn frames messages on a stream. Any goroutine may send; one receives.
type Conn struct {
	stream io.ReadWriteCloser
	lines  *bufio.Scanner

	sending sync.Mutex
	encoder *json.Encoder
	line    []byte // reused by each LineEvent
}

// NewConn takes ownership of stream.
func NewConn(stream io.ReadWriteCloser) *Conn {
	c := &Conn{stream: stream, lines: bufio.NewScanner(stream), encoder: json.NewEncoder(stream)}
	c.lines.Buffer(nil, MaxMessage)
	c.encoder.SetEscapeHTML(false)
	return c
}

// Close ends the connection, and with it any blocked send or receive.
func (c *Conn) Close() error { return c.stream.Close() }

func send[T any](c *Conn, m message[T]) error {
	c.sending.Lock()
	defer c.sending.Unlock()
	return c.encoder.Encode(m)
}

func (c *Conn) receive() (rawMessage, error) {
	var m rawMessage
	if !c.lines.Scan() {
		switch err := c.lines.Err(); {
		case errors.Is(err, bufio.ErrTooLong):
			return m, fmt.Errorf("a message is over the limit of %d MB", MaxMessage>>20)
		case err != nil:
			return m, err
		}
		return m, io.EOF
	}
	if event, ok := parseLineEvent(c.lines.Bytes()); ok {
		return event, nil
	}
	if err := json.Unmarshal(c.lines.Bytes(), &m); err != nil {
		return m, fmt.Errorf("malformed message: %w", err)
	}
	return m, nil
}

func decode[T any](body json.RawMessage) (T, error) {
	var v T
	if len(body) == 0 {
		return v, nil
	}
	if err := json.Unmarshal(body, &v); err != nil {
		return v, fmt.Errorf("malformed message: %w", err)
	}
	return v, nil
}

// Method names a call that takes P and answers R.
type Method[P, R any] string

// Notification names a message to the server that has no reply.
type Notification[P any] string

// Event names a message that the server sends unasked.
type Event[T any] string

// cancelCall carries the ID of a call whose result is no longer wanted.
const cancelCall Notification[uint64] = "cancel"

// None is the parameter or result of a method that has none.
type None struct{}
