package rpc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"runtime/debug"
)

// Mux routes messages to handlers. S is what the server knows of a connection.
type Mux[S any] struct {
	calls         map[string]func(context.Context, S, *Conn, rawMessage) error
	notifications map[string]func(S, json.RawMessage)
}

// NewMux returns a Mux with no handlers.
func NewMux[S any]() *Mux[S] {
	return &Mux[S]{
		calls:         map[string]func(context.Context, S, *Conn, rawMessage) error{},
		notifications: map[string]func(S, json.RawMessage){},
	}
}

// Handle serves a method. Each call has its own goroutine, and its context ends
// when it returns, when its caller gives up, or with the connection.
func Handle[S, P, R any](mux *Mux[S], m Method[P, R], fn func(S, context.Context, P) (R, error)) {
	mux.calls[string(m)] = func(ctx context.Context, session S, conn *Conn, call rawMessage) error {
		params, err := decode[P](call.Body)
		if err != nil {
			return err
		}
		result, err := fn(session, ctx, params)
		if err != nil {
			return err
		}
		return send(conn, message[R]{ID: call.ID, Body: result})
	}
}

// Receive serves a notification, on the goroutine that reads the connection.
func Receive[S, P any](mux *Mux[S], n Notification[P], fn func(S, P)) {
	mux.notifications[string(n)] = func(session S, body json.RawMessage) {
		if params, err := decode[P](body); err == nil {
			fn(session, params)
		}
	}
}

// Send writes the event to a client. It blocks while the client does not read.
func (e Event[T]) Send(conn *Conn, v T) error {
	return send(conn, message[T]{Name: string(e), Body: v})
}

// Greeter makes the session of a new connection.
type Greeter[S any] func(connected context.Context, hello Hello) (S, Welcome, error)

// Serve handles one connection until it ends, and closes it. The first message
// must be a greeting, from which greet makes the session. The context that greet
// is given ends with the connection.
func (mux *Mux[S]) Serve(ctx context.Context, conn *Conn, greet Greeter[S]) (err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer conn.Close()
	defer recoverPanic(&err)

	session, err := accept(ctx, conn, greet)
	calls := runningCalls{cancels: map[uint64]context.CancelFunc{}}
	for err == nil {
		var m rawMessage
		m, err = conn.receive()
		if err == nil {
			mux.dispatch(ctx, session, conn, &calls, m)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func (mux *Mux[S]) dispatch(ctx context.Context, session S, conn *Conn, calls *runningCalls, m rawMessage) {
	switch {
	case m.ID != 0:
		ctx, err := calls.start(ctx, m.ID)
		if err != nil {
			sendError(conn, m.ID, err)
			return
		}
		go func() {
			defer calls.finish(m.ID)
			if err := mux.call(ctx, session, conn, m); err != nil {
				sendError(conn, m.ID, err)
			}
		}()
	case m.Name == string(cancelCall):
		id, _ := decode[uint64](m.Body) // no call has the ID 0
		calls.cancel(id)
	case mux.notifications[m.Name] != nil:
		mux.notifications[m.Name](session, m.Body)
	}
}

func (mux *Mux[S]) call(ctx context.Context, session S, conn *Conn, m rawMessage) (err error) {
	defer recoverPanic(&err)
	handler := mux.calls[m.Name]
	if handler == nil {
		return Errorf(UnknownMethod, "the running server does not know %q; update it with `conduit server restart`", m.Name)
	}
	return handler(ctx, session, conn, m)
}

func accept[S any](ctx context.Context, conn *Conn, greet Greeter[S]) (session S, err error) {
	first, err := conn.receive()
	if err != nil {
		return session, err
	}
	var welcome Welcome
	hello, err := decode[Hello](first.Body)
	switch {
	case err != nil:
	case first.Name != string(Greet):
		err = fmt.Errorf("the first message must be %q", Greet)
	case hello.Protocol != Protocol:
		err = fmt.Errorf("the client speaks protocol %d and the server %d; install the same release for both and run `conduit server restart`", hello.Protocol, Protocol)
	default:
		session, welcome, err = greet(ctx, hello)
	}
	if err != nil {
		sendError(conn, first.ID, err)
		return session, err
	}
	return session, send(conn, message[Welcome]{ID: first.ID, Body: welcome})
}

func sendError(conn *Conn, id uint64, err error) {
	// A send fails only if the client has gone.
	_ = send(conn, rawMessage{ID: id, Error: err.Error(), Code: CodeOf(err)})
}

// recoverPanic turns a handler's panic into an error, so that a bad message fails its
// own call and does not crash the server.
func recoverPanic(err *error) {
	if panicValue := recover(); panicValue != nil {
		slog.Error("handler panicked", "fault", panicValue, "stack", string(debug.Stack()))
		*err = fmt.Errorf("internal error: %v", panicValue)
	}
}
