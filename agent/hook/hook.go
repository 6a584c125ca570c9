// Package hook is the program that an agent runs for each of its events. It carries
// the event to the server and prints the reply. It starts nothing and judges nothing,
// so an old one serves a new server, and with no verdict it refuses the call.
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
	if len(os.Args) > 2 && os.Args[1] == Command {
		os.Exit(run(os.Args[2], os.Args[3:]))
	}
}

func run(kind string, args []string) (status int) {
	flags := flag.NewFlagSet(Command, flag.ContinueOnError)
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
	if err := relay(ctx, *socket, kind); err != nil {
		fmt.Fprintln(os.Stderr, errPrefix, textfmt.Visible(err.Error()))
		return errStatus
	}
	return 0
}

func relay(ctx context.Context, socket, kind string) error {
	var payload json.RawMessage
	if err := json.NewDecoder(io.LimitReader(os.Stdin, rpc.MaxMessage/2)).Decode(&payload); err != nil {
		return fmt.Errorf("read the event, which may be up to %d MB of JSON: %w", rpc.MaxMessage>>21, err)
	}
	reply, err := Send(ctx, socket, kind, payload)
	if err == nil {
		_, err = io.WriteString(os.Stdout, reply.Output)
	}
	return err
}

// Send reports one event, and waits for the reply through any restart of the server.
func Send(ctx context.Context, socket, kind string, payload json.RawMessage) (api.HookReply, error) {
	event := api.Hook{Request: rand.Text(), Kind: kind, Payload: payload}
	for {
		reply, err := call(ctx, socket, event)
		if !errors.Is(err, rpc.ErrLost) {
			return reply, err
		}
		time.Sleep(20 * time.Millisecond) // the restarted server finds the open gate by the request's ID
	}
}

func call(ctx context.Context, socket string, event api.Hook) (api.HookReply, error) {
	conn, err := rpc.Dial(socket)
	if err != nil {
		return api.HookReply{}, err
	}
	client, err := rpc.Connect(ctx, conn, rpc.Hello{})
	if err != nil {
		return api.HookReply{}, err
	}
	defer client.Close()
	return api.RunHook.Call(ctx, client, event)
}
