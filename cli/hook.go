package cli

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"conduit/agent"
	"conduit/wire"
)

// refuseCall is the status by which a hook blocks a tool call.
const refuseCall exitStatus = 2

// hookCommand carries an agent's hook event to the server and prints the reply.
// It starts nothing, and it judges nothing, so an old one serves a new server.
func (a *app) hookCommand() *cobra.Command {
	var socket string
	var gates bool
	c := command(agent.HookCommand+" KIND", "", func(ctx context.Context, args []string) error {
		timeout := agent.ReportTimeout
		if gates {
			timeout = agent.HoldTimeout
		}
		ctx, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		err := a.relayHook(ctx, socket, args[0])
		if err != nil && gates {
			fmt.Fprintln(os.Stderr, "Conduit's gate gave no verdict:", err)
			return refuseCall
		}
		return err
	})
	c.Flags().StringVar(&socket, "socket", "", "")
	c.Flags().BoolVar(&gates, "gate", false, "")
	return c
}

func (a *app) relayHook(ctx context.Context, socket, kind string) error {
	var payload json.RawMessage
	if err := json.NewDecoder(io.LimitReader(os.Stdin, wire.MaxMessage/2)).Decode(&payload); err != nil {
		return fmt.Errorf("read the event, which may be up to %d MB of JSON: %w", wire.MaxMessage>>21, err)
	}
	reply, err := runHook(ctx, socket, kind, payload)
	if err == nil {
		_, err = io.WriteString(a.out, reply.Output)
	}
	return err
}

func runHook(ctx context.Context, socket, kind string, payload json.RawMessage) (wire.HookReply, error) {
	hook := wire.Hook{Request: rand.Text(), Kind: kind, Payload: payload}
	for {
		reply, err := callHook(ctx, socket, hook)
		if !errors.Is(err, wire.ErrLost) {
			return reply, err
		}
		time.Sleep(20 * time.Millisecond) // the next server has the gate, under the same request
	}
}

func callHook(ctx context.Context, socket string, hook wire.Hook) (wire.HookReply, error) {
	conn, err := wire.Dial(socket)
	if err != nil {
		return wire.HookReply{}, err
	}
	client, err := wire.Connect(ctx, conn, wire.Hello{})
	if err != nil {
		return wire.HookReply{}, err
	}
	defer client.Close()
	return wire.RunHook.Call(ctx, client, hook)
}
