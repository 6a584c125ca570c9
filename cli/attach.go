package cli

import (
	"cmp"
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"conduit/tui"
	"conduit/wire"
)

type attachment struct {
	agent    string
	readOnly bool
	caption  string
	farewell string
}

func (a *app) attachCommand() *cobra.Command {
	var how attachment
	c := command("attach [AGENT]", "Attach this terminal; any number can be attached at once", func(ctx context.Context, args []string) error {
		how.agent = cmp.Or(args...)
		return a.attach(ctx, how)
	})
	c.Flags().BoolVarP(&how.readOnly, "read-only", "r", false, "watch, without typing or deciding")
	return c
}

func needTerminal() error {
	if !term.IsTerminal(int(os.Stdin.Fd())) || !term.IsTerminal(int(os.Stdout.Fd())) {
		return errors.New("this needs a terminal, and there is none; over ssh use `ssh -t`, and in scripts use commands such as `conduit ls`")
	}
	return nil
}

func (a *app) attach(ctx context.Context, how attachment) error {
	config, err := a.loadConfig()
	if err != nil {
		return err
	}
	if err := needTerminal(); err != nil {
		return err
	}
	hello := a.hello()
	hello.ReadOnly = how.readOnly
	// Only the first connection may start a server: a later one must not undo kill-server.
	connect := a.connect
	return tui.Run(ctx, tui.Options{
		Agent: how.agent, ReadOnly: how.readOnly, Caption: how.caption, Farewell: how.farewell, Config: config,
		Connect: func(ctx context.Context) (*wire.Client, error) {
			defer func() { connect = a.dial }()
			return connect(ctx, hello)
		},
	})
}
