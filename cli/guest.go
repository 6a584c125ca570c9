package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"syscall"

	"github.com/spf13/cobra"

	"conduit/agent/adapter"
	"conduit/agent/hook"
	"conduit/agent/launch"
	"conduit/agent/rpcpane"
	"conduit/internal/api"
)

// guestCommand is what an agent's name runs in a shell pane. It asks the server how
// to start that agent with its hook, and becomes it.
func (a *app) guestCommand() *cobra.Command {
	var socket string
	c := command(launch.ShellAgentCommand+" KIND [ARGS…]", "", func(ctx context.Context, args []string) error {
		client, err := dialSocket(ctx, socket, a.hello())
		if err != nil {
			return err
		}
		program, err := api.StartShellAgent.Call(ctx, client, api.ShellAgent{Kind: args[0], Args: args[1:]})
		if err != nil {
			return err
		}
		return fmt.Errorf("run %s: %w", program.Path, syscall.Exec(program.Path, append([]string{program.Path}, program.Args...), program.Env))
	})
	c.Flags().StringVar(&socket, "socket", "", "")
	return c
}

func (a *app) rpcPaneCommand() *cobra.Command {
	var socket string
	var options rpcpane.Options
	c := command(adapter.RPCPaneCommand+" KIND PROGRAM…", "", func(ctx context.Context, args []string) error {
		options.Command = args[1:]
		options.Report = func(ctx context.Context, report api.Report) (ruling api.Ruling, err error) {
			payload, err := json.Marshal(report)
			if err != nil {
				return ruling, err
			}
			reply, err := hook.Send(ctx, socket, args[0], payload)
			if err != nil {
				return ruling, err
			}
			err = json.Unmarshal([]byte(reply.Output), &ruling)
			return ruling, err
		}
		code, err := rpcpane.Run(ctx, options)
		if err == nil && code != 0 {
			return exitStatus(code)
		}
		return err
	})
	c.Flags().StringVar(&socket, "socket", "", "")
	c.Flags().StringVar(&options.Title, "title", "", "")
	c.Flags().StringVar(&options.Scratch, "scratch", "", "")
	c.Flags().StringVar(&options.Conversation, "conversation", "", "")
	return c
}
