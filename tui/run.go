// Package tui is Conduit's terminal interface. Its Bubble Tea model routes input and
// server events; package machines holds what the servers say, package view draws, and
// package paint decides when the terminal is written to.
//
// It reaches the server only through internal/api. It paints cells itself, in place of
// Bubble Tea's renderer, so that a key goes to its agent with no repaint and the echo
// costs one row. With nothing happening it runs no timer and writes no byte,
// except to keep an age on the screen right.
package tui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/store/config"
	"conduit/tui/client"
	"conduit/tui/console"
	"conduit/tui/panel"
)

// Options say what to attach to, and how.
type Options struct {
	// Connect dials and greets the server, and is called again to reconnect. An
	// error that wraps fs.ErrNotExist or syscall.ECONNREFUSED means that no
	// server is there any more.
	Connect func(context.Context) (*rpc.Client, error)
	// Name is what the machine behind Connect is called, unless it is this one.
	Name string
	// Others are further machines, shown together with that one.
	Others []Machine
	// Agent, if set, is the agent to open at.
	Agent    string
	ReadOnly bool
	Config   config.Config
	// Caption, if set, is always shown.
	Caption string
	// Farewell, if set, is printed on detaching, in place of how to come back.
	Farewell string
}

// Machine is a server that is joined in the background, and tried again for as long
// as it cannot be reached. Connect's error is shown as the reason.
type Machine struct {
	Name    string
	Connect func(context.Context) (*rpc.Client, error)
}

// CheckConfig reports a key or an action that does not exist.
func CheckConfig(settings config.Config) error {
	_, err := newKeymap(settings)
	return err
}

// Run attaches the terminal on standard input and output, until the person
// detaches, a signal comes or the server ends. It leaves the terminal as it was.
func Run(ctx context.Context, o Options) error {
	keys, err := newKeymap(o.Config)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	home := client.NewReconnector("", o.Connect)
	conn, err := home.Attach(ctx, api.Attachment{Agent: o.Agent})
	if err != nil {
		return err
	}
	m := newModel(o, keys, console.New(os.Stdin, os.Stdout, o.Config.UI.Mouse), home, conn)
	if err := m.run(ctx); err != nil {
		return err
	}
	if m.serverEnded {
		fmt.Println("The Conduit server has ended.")
	} else {
		fmt.Println(cmp.Or(o.Farewell, "Detached. Your agents run on; `conduit attach` brings you back."))
	}
	return nil
}

func (m *model) run(ctx context.Context) error {
	defer func() {
		for conn := range m.machines.Conns() {
			conn.Close()
		}
	}()
	defer m.voice.close()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	m.interrupts = make(chan os.Signal, 1)
	signal.Notify(m.interrupts, keySignals...)
	defer signal.Stop(m.interrupts)
	go func() {
		select {
		case <-m.interrupts:
			cancel()
		case <-ctx.Done():
		}
	}()

	program := tea.NewProgram(m, tea.WithoutRenderer(), tea.WithoutSignalHandler(),
		tea.WithInput(nil), tea.WithContext(ctx), tea.WithColorProfile(m.console.Profile))
	m.send = program.Send
	m.console.Listen(program.Send)
	if err := m.console.Enter(); err != nil {
		return err
	}
	defer m.console.Leave()
	// The connections outlast a signal, so that the open panel can still save its work.
	linked, unlink := context.WithCancel(context.WithoutCancel(ctx))
	defer unlink()
	m.machines.Start(linked, m.send)
	go watchSize(ctx, m.send)

	_, err := program.Run()
	if open, ok := m.panel.(panel.CloseListener); ok {
		open.OnClose() // what it queues goes out as the connections close
	}
	if err != nil && !errors.Is(err, context.Canceled) {
		return err
	}
	return m.err
}

// watchSize reports each resize. Bubble Tea, with no renderer, reports only a
// first one, and knows no size.
func watchSize(ctx context.Context, send func(tea.Msg)) {
	resized := make(chan os.Signal, 1)
	signal.Notify(resized, syscall.SIGWINCH)
	defer signal.Stop(resized)
	for {
		send(tea.WindowSizeMsg{})
		select {
		case <-ctx.Done():
			return
		case <-resized:
		}
	}
}
