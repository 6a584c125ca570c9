// Package hook is the program that an agent runs for each of its events. It carries
// the event to the server and prints the reply. It starts nothing and judges nothing,
// so an old one serves a new server, and with no verdict it refuses the call. guard.go is
// the same for a shim of the command guard.
//
// An agent waits for it before every command. So it runs as this package is
// initialised, ahead of the libraries that the binary's other roles need, and it
// must import little.
package hook

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"time"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/internal/textfmt"
)

// Command is the hidden first argument of `conduit hook KIND --socket PATH [--gate]`.
const Command = "hook"

const (
	// AgentTimeout is the hook timeout that agents are configured with. Most agents run
	// the command when it expires, so the hook refuses the call an hour earlier.
	AgentTimeout = 7 * 24 * time.Hour
	holdTimeout  = AgentTimeout - time.Hour
	// ReportTimeout is how long a hook that only reports waits for the server.
	ReportTimeout = 10 * time.Second
)

// refuseCall is the exit status by which a hook blocks a tool call.
const refuseCall = 2

func init() {
	h := hook{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, dial: dialSocket}
	switch {
	case len(os.Args) > 2 && os.Args[1] == Command:
		os.Exit(h.run(os.Args[2], os.Args[3:]))
	case len(os.Args) > 3 && os.Args[1] == GuardCommand:
		os.Exit(h.guard(os.Args[2], os.Args[3:], os.Environ()))
	}
}

// redialDelay is the pause before the hook dials a server that has gone away.
const redialDelay = 20 * time.Millisecond

// dialFunc connects to the server at a socket.
type dialFunc func(socket string) (io.ReadWriteCloser, error)

func dialSocket(socket string) (io.ReadWriteCloser, error) { return rpc.Dial(socket) }

// hook is one run of the program.
type hook struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	dial           dialFunc
}

// run relays the event on stdin, and returns the exit status.
func (h hook) run(kind string, args []string) (status int) {
	flags := flag.NewFlagSet(Command, flag.ContinueOnError)
	flags.SetOutput(h.stderr)
	socket := flags.String("socket", "", "the server's socket")
	gates := flags.Bool("gate", false, "wait for a verdict")
	if flags.Parse(args) != nil {
		return refuseCall
	}
	timeout := ReportTimeout
	errPrefix := "conduit:"
	errStatus := 1
	if *gates {
		timeout = holdTimeout
		errPrefix = "Conduit's gate gave no verdict:"
		errStatus = refuseCall
	}
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	if err := h.relay(ctx, *socket, kind); err != nil {
		fmt.Fprintln(h.stderr, errPrefix, textfmt.Visible(err.Error()))
		return errStatus
	}
	return 0
}

func (h hook) relay(ctx context.Context, socket, kind string) error {
	var payload json.RawMessage
	if err := json.NewDecoder(io.LimitReader(h.stdin, rpc.MaxMessage/2)).Decode(&payload); err != nil {
		return fmt.Errorf("read the event, which may be up to %d MB of JSON: %w", rpc.MaxMessage>>21, err)
	}
	reply, err := send(ctx, h.dial, socket, kind, payload)
	if err == nil {
		_, err = io.WriteString(h.stdout, reply.Output)
	}
	return err
}

// Send reports one event, and waits for the reply through any restart of the server.
func Send(ctx context.Context, socket, kind string, payload json.RawMessage) (api.HookReply, error) {
	return send(ctx, dialSocket, socket, kind, payload)
}

func send(ctx context.Context, dial dialFunc, socket, kind string, payload json.RawMessage) (api.HookReply, error) {
	return callThroughRestarts(ctx, dial, socket, api.RunHook, api.Hook{Request: rand.Text(), Kind: kind, Payload: payload})
}

func callThroughRestarts[P, R any](ctx context.Context, dial dialFunc, socket string, method rpc.Method[P, R], params P) (R, error) {
	for {
		reply, err := call(ctx, dial, socket, method, params)
		if !errors.Is(err, rpc.ErrLost) {
			return reply, err
		}
		time.Sleep(redialDelay) // the restarted server finds the open gate by the request's ID
	}
}

func call[P, R any](ctx context.Context, dial dialFunc, socket string, method rpc.Method[P, R], params P) (reply R, err error) {
	conn, err := dial(socket)
	if err != nil {
		return reply, err
	}
	client, err := rpc.Connect(ctx, conn, rpc.Hello{})
	if err != nil {
		return reply, err
	}
	defer client.Close()
	return method.Call(ctx, client, params)
}
