package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"conduit/cli/demo"
	"conduit/store"
)

func (a *app) demoCommand() *cobra.Command {
	return command("demo", "Watch three scripted agents meet a real gate and a rewind; needs no key", func(ctx context.Context, _ []string) error {
		if err := needTerminal(); err != nil {
			return err
		}
		scratch, err := os.MkdirTemp("", "conduit-demo-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(scratch)
		return a.runDemo(ctx, scratch)
	})
}

// runDemo uses a server of its own, so that the person's agents are left alone.
func (a *app) runDemo(ctx context.Context, scratch string) (err error) {
	home := filepath.Join(scratch, "conduit")
	dir, err := demo.Scaffold(ctx, scratch)
	if err != nil {
		return err
	}
	if err := errors.Join(os.Setenv("CONDUIT_HOME", home), os.Chdir(dir)); err != nil {
		return err
	}
	a.paths = store.Under(home)
	a.project = ""

	shown, stop := signal.NotifyContext(ctx, syscall.SIGHUP, syscall.SIGTERM, syscall.SIGINT)
	defer stop()
	client, err := a.connect(ctx, a.hello())
	if err != nil {
		return err
	}
	defer client.Close()
	defer func() { err = errors.Join(err, a.killServer(ctx)) }()
	if err := demo.Start(ctx, client); err != nil {
		return err
	}
	return a.attach(shown, attachOptions{caption: demo.Caption, farewell: demo.Farewell})
}
