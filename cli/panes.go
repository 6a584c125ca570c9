package cli

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/internal/textfmt"
)

func (a *app) sendCommand() *cobra.Command {
	c := command("send AGENT TEXT…", "Queue a message for an agent", func(ctx context.Context, args []string) error {
		delivery, err := deliver(ctx, a, api.SendMessage, api.Message{ID: rand.Text(), Agent: args[0], Text: strings.Join(args[1:], " ")})
		if err != nil {
			return err
		}
		return a.println(deliveryText(delivery))
	})
	c.Long = `Queue a message, and print "delivered" or what it is waiting for.

A message waits while a gate or a dialog is open, or you have a draft in the pane.
It arrives as text behind its sender's label, so a leading ! or / never runs.`
	c.Flags().SetInterspersed(false)
	return c
}

func deliveryText(delivery api.Delivery) string {
	if delivery.Delivered {
		return "delivered"
	}
	return "waiting: " + delivery.Waiting
}

func (a *app) keysCommand() *cobra.Command {
	var literal bool
	c := command("keys AGENT KEY…", "Type into a pane, as tmux send-keys does", func(ctx context.Context, args []string) error {
		return do(ctx, a, api.TypeKeys, api.Keys{Agent: args[0], Keys: args[1:], Literal: literal})
	})
	c.Example = `  conduit keys shell "git status" Enter
  conduit keys api C-c
  conduit keys shell -- -la Enter`
	c.Flags().BoolVarP(&literal, "literal", "l", false, "type key names as text")
	return c
}

func (a *app) captureCommand() *cobra.Command {
	var excerpt api.Excerpt
	c := command("capture AGENT", "Print a pane's screen as text", func(ctx context.Context, args []string) error {
		excerpt.Agent = args[0]
		rows, err := call(ctx, a, api.Capture, excerpt)
		if err != nil {
			return err
		}
		return a.println(strings.Join(rows, "\n"))
	})
	c.Flags().BoolVar(&excerpt.History, "history", false, "print its history first")
	c.Flags().BoolVarP(&excerpt.Styled, "color", "e", false, "keep colours, attributes and links, as escape sequences")
	return c
}

func (a *app) logCommand() *cobra.Command {
	var off bool
	c := command("log AGENT [FILE]", "Append what a pane prints to a file, and print its path", func(ctx context.Context, args []string) (err error) {
		choice := api.LogChoice{Agent: args[0], Off: off}
		if len(args) > 1 {
			if off {
				return usageError{errors.New("--off takes no file")}
			}
			choice.File, err = filepath.Abs(args[1])
			if err != nil {
				return err
			}
		}
		path, err := call(ctx, a, api.SetLog, choice)
		if err != nil || path == "" {
			return err
		}
		return a.println(textfmt.VisibleLine(path))
	})
	c.Long = `Append what a pane prints from now on to a file, and print its path.

The file gets the program's own bytes, escape sequences included, and only you can read it.
Without FILE, it goes in Conduit's state directory.`
	c.Flags().BoolVar(&off, "off", false, "stop logging")
	return c
}

func (a *app) waitCommand() *cobra.Command {
	var names []string
	var timeout time.Duration
	c := command("wait AGENT", "Block until an agent is in a state, and print that state", func(ctx context.Context, args []string) error {
		if timeout < 0 {
			return usageError{errors.New("--timeout cannot be negative")}
		}
		wait := api.Wait{Agent: args[0]}
		for _, name := range names {
			if !slices.Contains(api.States, api.State(name)) {
				return usageError{fmt.Errorf("there is no state %q; the states are %s", name, api.States)}
			}
			wait.States = append(wait.States, api.State(name))
		}
		reached, err := a.wait(ctx, wait, timeout)
		if errors.Is(err, context.DeadlineExceeded) {
			return fmt.Errorf("%s was not %s within %s", wait.Agent, strings.Join(names, " or "), timeout)
		} else if err != nil {
			return err
		}
		return a.println(string(reached.State))
	})
	c.Flags().StringSliceVar(&names, "state", nil, fmt.Sprintf("the `states` to wait for, of %s", api.States))
	c.Flags().DurationVar(&timeout, "timeout", 0, "give up after this long (default never)")
	_ = c.MarkFlagRequired("state") // it was defined just above
	return c
}

func (a *app) wait(ctx context.Context, wait api.Wait, timeout time.Duration) (api.Agent, error) {
	// The timeout is for the agent, and not for starting a server.
	if err := do(ctx, a, api.ListProjects, rpc.None{}); err != nil {
		return api.Agent{}, err
	}
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	return callThroughRestarts(ctx, a, api.WaitAgent, wait)
}
