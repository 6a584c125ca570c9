// Package rpcpane hosts an agent that speaks pi's RPC mode, as pi and Elyra do. It
// is the first process of an ordinary pane: it runs the agent on pipes, prints its
// transcript on the main screen, and reports its state with OSC 7501.
//
// It only hosts. It holds no key, no prompt and no rule, and guarantees that:
//   - once the gate extension has loaded, a tool call runs only on a ruling that
//     lets it, and never on one that comes after an abort;
//   - an api.ReportStatus is sent only when the extension has loaded;
//   - the agent's text cannot move the cursor or hide characters;
//   - an idle pane writes nothing and has no timer.
package rpcpane

import (
	"context"
	"errors"
	"fmt"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
)

// Options say which agent to host, and how to reach the server.
type Options struct {
	// Title is the agent's name, as a person writes it.
	Title string
	// Command is the agent's path and the person's arguments.
	Command []string
	// Conversation, if set, is resumed. It is what an earlier report named.
	Conversation string
	// Scratch is a private directory for the gate extension. It is made if missing.
	Scratch string
	// Report sends one report to the server and waits for the ruling. Cancelling
	// ctx withdraws a gate. An error on a tool call blocks the call.
	Report func(ctx context.Context, r api.Report) (api.Ruling, error)
}

// Run hosts the agent on this terminal until it exits, and returns its exit code:
// 128 plus the signal's number if it was killed.
func Run(ctx context.Context, o Options) (exitCode int, err error) {
	if len(o.Command) == 0 {
		return 0, errors.New("there is no agent to run")
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	var program *tea.Program
	post := func(msg tea.Msg) { program.Send(msg) }
	var current *process
	p := newPane(ctx, o, post, func(conversation string) (agent, error) {
		command, err := launchCommand(o, conversation)
		if err != nil {
			return nil, err
		}
		current, err = start(ctx, command, post)
		return current, err
	})
	program = tea.NewProgram(p, tea.WithContext(ctx))
	if err := p.launch(); err != nil {
		return 0, err
	}
	_, err = program.Run()
	if ctx.Err() != nil || errors.Is(err, tea.ErrInterrupted) {
		err = nil // the pane was told to end, and the agent's code says how that went
	}
	cancel()
	if current != nil {
		exitCode = current.wait()
	}
	if err != nil {
		return exitCode, fmt.Errorf("draw the pane: %w", err)
	}
	return exitCode, p.err
}
