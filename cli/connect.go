package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"

	"conduit/cli/remote"
	"conduit/internal/rpc"
	"conduit/internal/textfmt"
	"conduit/ptyhost"
	"conduit/store/config"
	"conduit/tui"
)

func (a *app) hello() rpc.Hello {
	hello := remote.Hello()
	hello.Project = a.project
	return hello
}

func (a *app) loadConfig() (config.Config, error) {
	settings, err := config.NewLoader(a.paths).Load()
	if err == nil {
		err = cmp.Or(tui.CheckConfig(settings), config.CheckHosts(settings.Hosts))
		if err != nil {
			err = fmt.Errorf("%s: %w", a.paths.ConfigFile(), err)
		}
	}
	return settings, err
}

// dial reaches a server that is running.
func (a *app) dial(ctx context.Context, hello rpc.Hello) (*rpc.Client, error) {
	if a.machine != nil {
		return a.machine.Dial(ctx, hello, false)
	}
	socket, err := rpc.Dial(a.paths.Socket())
	if err != nil {
		return nil, err
	}
	return a.greet(ctx, socket, hello)
}

// connect reaches the server, starting it if need be.
func (a *app) connect(ctx context.Context, hello rpc.Hello) (*rpc.Client, error) {
	if a.machine != nil {
		return a.machine.Dial(ctx, hello, true)
	}
	socket, err := a.startServerFor(ctx, hello.Person)
	if err != nil {
		return nil, err
	}
	return a.greet(ctx, socket, hello)
}

// startServerFor is startServer for an owner. Nobody else starts one, or hears of the settings.
func (a *app) startServerFor(ctx context.Context, person rpc.Person) (*net.UnixConn, error) {
	if person.Has(rpc.Owner) {
		return a.startServer(ctx)
	}
	socket, err := rpc.Dial(a.paths.Socket())
	if err != nil {
		return nil, errors.New("no server is running, and only an owner starts one")
	}
	return socket, nil
}

// startServer dials this machine's server, running or not. Bad settings stop a
// server from starting, but never stand between a person and a running one.
func (a *app) startServer(ctx context.Context) (*net.UnixConn, error) {
	_, badConfig := a.loadConfig()
	socket, err := rpc.Dial(a.paths.Socket())
	switch {
	case err != nil && badConfig != nil:
		return nil, badConfig
	case err != nil:
		return ptyhost.Connect(ctx, a.paths)
	case badConfig != nil:
		warn(badConfig.Error())
	}
	return socket, nil
}

func (a *app) greet(ctx context.Context, stream io.ReadWriteCloser, hello rpc.Hello) (*rpc.Client, error) {
	client, err := rpc.Connect(ctx, stream, hello)
	if err != nil {
		return nil, fmt.Errorf("%w (its log is %s)", err, a.paths.ServerLog())
	}
	for _, warning := range client.Server.Warnings {
		warn(warning)
	}
	return client, nil
}

// dialSocket is for the commands that know their server's socket, and print nothing of their own.
func dialSocket(ctx context.Context, socket string, hello rpc.Hello) (*rpc.Client, error) {
	conn, err := rpc.Dial(socket)
	if err != nil {
		return nil, err
	}
	return rpc.Connect(ctx, conn, hello)
}

func warn(text string) { fmt.Fprintln(os.Stderr, "conduit: warning:", textfmt.Visible(text)) }

// call makes one call on a connection of its own.
func call[P, R any](ctx context.Context, a *app, method rpc.Method[P, R], params P) (result R, err error) {
	client, err := a.connect(ctx, a.hello())
	if err != nil {
		return result, err
	}
	defer client.Close()
	return method.Call(ctx, client, params)
}

// deliver is call for a message that has an ID. If the server ends before it answers,
// the next one is asked, and queues the message only if the last did not.
func deliver[P, R any](ctx context.Context, a *app, method rpc.Method[P, R], params P) (R, error) {
	result, err := call(ctx, a, method, params)
	if !errors.Is(err, rpc.ErrLost) {
		return result, err
	}
	result, err = callThroughRestarts(ctx, a, method, params)
	if err != nil && !rpc.IsRefusal(err) {
		err = fmt.Errorf("the server ended before it answered, so `conduit chat` must say whether the message was queued: %w", err)
	}
	return result, err
}

// callThroughRestarts is call for a method that can be made again of the next server
// without harm. It starts none.
func callThroughRestarts[P, R any](ctx context.Context, a *app, method rpc.Method[P, R], params P) (result R, err error) {
	for {
		client, err := a.dialRunning(context.WithoutCancel(ctx))
		if err == nil {
			result, err = method.Call(ctx, client, params)
			_ = client.Close()
		}
		if !errors.Is(err, rpc.ErrLost) {
			return result, err
		}
	}
}

// do is call for a method whose result is of no interest.
func do[P, R any](ctx context.Context, a *app, method rpc.Method[P, R], params P) error {
	_, err := call(ctx, a, method, params)
	return err
}
