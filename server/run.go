package server

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"time"

	"conduit/internal/rpc"
	"conduit/keeper"
	"conduit/ptyhost"
	"conduit/store"
)

// Run is the life of a server that a holder has started.
func Run(paths store.Paths, version string, hosts keeper.HostsFunc) error {
	host, err := ptyhost.Join()
	if err != nil {
		return err
	}
	s, err := New(Deps{
		Paths: paths, Version: version, Environ: os.Environ(), ListedHosts: hosts,
		Host: host, HolderPID: host.HolderPID, Listener: host.Listener, Inherited: host.Inherited,
		Exit: func() { os.Exit(0) },
	})
	if err != nil {
		host.Fail(err)
		if len(host.Inherited) > 0 {
			refuseAWhile(host.Listener, err)
		}
		return err
	}
	go s.Serve(context.Background())
	if err := host.Ready(); err != nil {
		return err
	}
	<-host.Lost()
	// Nobody could come back to them, so they must not run on.
	s.fleet.KillAll()
	s.operations.pause()
	return errors.New("the holder has died; every agent was ended")
}

// refuseAWhile tells clients why there is no server, until the holder tries again.
func refuseAWhile(listener net.Listener, cause error) {
	refuse := func(context.Context, rpc.Hello) (rpc.None, rpc.Welcome, error) { //nolint:unparam // Serve sets the signature
		return rpc.None{}, rpc.Welcome{}, fmt.Errorf("the agents run on, but the server cannot start: %w", cause)
	}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() { _ = rpc.NewMux[rpc.None]().Serve(context.Background(), rpc.NewConn(conn), refuse) }()
		}
	}()
	time.Sleep(2 * time.Second)
}
