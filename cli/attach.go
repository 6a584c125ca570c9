package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync/atomic"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"conduit/cli/remote"
	"conduit/internal/memtrim"
	"conduit/internal/rpc"
	"conduit/internal/textfmt"
	"conduit/tui"
)

type attachOptions struct {
	agent    string
	readOnly bool
	caption  string
	farewell string
}

func (a *app) attachCommand() *cobra.Command {
	var opts attachOptions
	c := command("attach [AGENT]", "Attach this terminal; any number can be attached at once", func(ctx context.Context, args []string) error {
		opts.agent = cmp.Or(args...)
		return a.attach(ctx, opts)
	})
	c.Flags().BoolVarP(&opts.readOnly, "read-only", "r", false, "watch, without typing or deciding")
	return c
}

func needTerminal() error {
	if !term.IsTerminal(int(os.Stdin.Fd())) || !term.IsTerminal(int(os.Stdout.Fd())) {
		return errors.New("this needs a terminal, and there is none; over ssh use `ssh -t`, and in scripts use commands such as `conduit ls`")
	}
	return nil
}

func (a *app) attach(ctx context.Context, opts attachOptions) error {
	settings, err := a.loadConfig()
	if err != nil {
		return err
	}
	if err := needTerminal(); err != nil {
		return err
	}
	// An echo passes through six goroutines, and on one thread none waits to be woken.
	runtime.GOMAXPROCS(1)
	go memtrim.GiveBack()
	hello := a.hello()
	hello.ReadOnly = opts.readOnly
	options := tui.Options{
		Agent: opts.agent, ReadOnly: opts.readOnly, Caption: opts.caption, Farewell: opts.farewell, Config: settings,
		Connect: startingOnce(func(ctx context.Context, start bool) (*rpc.Client, error) {
			if start {
				return a.connect(ctx, hello)
			}
			return a.dial(ctx, hello)
		}),
	}
	if a.machine != nil {
		options.Name = a.machine.Host.Name
		options.Farewell = textfmt.VisibleLine(fmt.Sprintf("Detached. Your agents run on; `conduit %s attach` brings you back.", a.target))
	} else if len(settings.Hosts) > 0 {
		under := remote.CallerScope(ctx, a.paths.Socket())
		for _, host := range settings.Hosts {
			machine := &remote.Machine{Host: host, Version: Version(), Under: under}
			defer machine.Close()
			options.Others = append(options.Others, tui.Machine{
				Name: host.Name,
				Connect: startingOnce(func(ctx context.Context, start bool) (*rpc.Client, error) {
					return machine.Dial(ctx, rpc.Hello{ReadOnly: opts.readOnly}, start)
				}),
			})
		}
	}
	return tui.Run(ctx, options)
}

// startingOnce lets connections start a server only until one has succeeded: a
// later one must not undo kill-server.
func startingOnce(dial func(ctx context.Context, start bool) (*rpc.Client, error)) func(context.Context) (*rpc.Client, error) {
	var connected atomic.Bool
	return func(ctx context.Context) (*rpc.Client, error) {
		client, err := dial(ctx, !connected.Load())
		if err == nil {
			connected.Store(true)
		}
		return client, err
	}
}
