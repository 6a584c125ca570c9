package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/ptyhost"
)

var errNoServer = errors.New("no server is running; `conduit` starts one")

// dialRunning is dial for the commands that must not start a server.
func (a *app) dialRunning(ctx context.Context) (*rpc.Client, error) {
	client, err := a.dial(ctx, a.hello())
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ECONNREFUSED) {
		return nil, errNoServer
	}
	return client, err
}

func (a *app) serverCommand() *cobra.Command {
	var asJSON bool
	status := command("status", "Describe the server; exit 1 if none runs", func(ctx context.Context, _ []string) error {
		return a.printStatus(ctx, asJSON)
	})
	jsonFlag(status, &asJSON)

	restart := command("restart", "Start a new server from the binary on disk; agents run on", func(ctx context.Context, _ []string) error {
		if _, err := a.endServer(ctx, api.RestartServer); err != nil {
			return err
		}
		return a.printStatus(ctx, false)
	})
	return parent("server", "Inspect or restart the server", status, restart)
}

func (a *app) printStatus(ctx context.Context, asJSON bool) error {
	client, err := a.dialRunning(ctx)
	if err != nil {
		return err
	}
	defer client.Close()
	s := client.Server
	if asJSON {
		return printJSON(a.out, s)
	}
	return a.println(fmt.Sprintf("running: pid %d, holder %d, version %s", s.PID, s.HolderPID, s.Version))
}

// endServer makes a call that succeeds by ending the server, and says which one that was.
func (a *app) endServer(ctx context.Context, method rpc.Method[rpc.None, rpc.None]) (rpc.Welcome, error) {
	client, err := a.dialRunning(context.WithoutCancel(ctx)) // a greeting has its own, shorter limit
	if err != nil {
		return rpc.Welcome{}, err
	}
	defer client.Close()
	if _, err := method.Call(ctx, client, rpc.None{}); err != nil && !errors.Is(err, rpc.ErrLost) {
		return rpc.Welcome{}, err
	}
	return client.Server, nil
}

func (a *app) killServerCommand() *cobra.Command {
	return command("kill-server", "End every agent, the server and the holder", func(ctx context.Context, _ []string) error {
		return a.killServer(ctx)
	})
}

func (a *app) killServer(ctx context.Context) error {
	const timeout = 8 * time.Second
	asking, cancel := context.WithTimeout(ctx, timeout+api.FinishWithin)
	defer cancel()
	ended, err := a.endServer(asking, api.KillServer)
	if errors.Is(err, errNoServer) {
		return a.println("no server is running")
	} else if err != nil {
		if a.hello().Under != rpc.Outside {
			return err // EndHolder refuses a pane of this machine, but cannot see one of another
		}
		var failure error
		ended.HolderPID, failure = ptyhost.EndHolder(a.paths)
		if failure != nil {
			return err
		}
	}
	waiting, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return ptyhost.AwaitEnd(waiting, ended.HolderPID)
}
