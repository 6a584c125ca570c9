package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"sync"
	"time"

	"conduit/internal/rpc"
)

// Serve runs the background work and answers clients, until ctx ends.
func (s *Server) Serve(ctx context.Context) {
	var running sync.WaitGroup
	defer s.backlog.Drain()
	defer s.history.Close(context.WithoutCancel(ctx))
	defer running.Wait()

	resume := s.operations.pause()
	running.Go(func() {
		defer resume()
		s.recoverOperations(ctx)
	})
	running.Go(func() { s.decisions.Run(ctx) })
	running.Go(func() { s.supervisor.Run(ctx) })
	running.Go(func() { s.notifier.Run(ctx) })
	running.Go(func() { followCheckouts(ctx, s.fleet, s.team, s.history.Authors, s.follower.FilesChanged, s.changed) })
	running.Go(func() { s.follower.Run(ctx) })
	running.Go(func() { s.history.Run(ctx) })

	mux := s.routes().mux
	defer context.AfterFunc(ctx, func() { _ = s.deps.Listener.Close() })()
	for {
		conn, err := s.deps.Listener.Accept()
		if ctx.Err() != nil {
			return
		}
		if err != nil {
			slog.Error("accept", "err", err)
			time.Sleep(100 * time.Millisecond) // out of descriptors, until some client leaves
		}
		if conn, ok := conn.(*net.UnixConn); ok {
			running.Go(func() { s.serveConn(ctx, mux, conn) })
		}
	}
}

func (s *Server) serveConn(ctx context.Context, mux *rpc.Mux[*caller], socket *net.UnixConn) {
	defer context.AfterFunc(ctx, func() { _ = socket.Close() })()
	conn := rpc.NewConn(socket)
	relayed := false
	err := mux.Serve(ctx, conn, func(connected context.Context, hello rpc.Hello) (*caller, rpc.Welcome, error) {
		who, err := identify(socket, hello, s.deps.HolderPID, s.fleet)
		if err != nil {
			return nil, rpc.Welcome{}, fmt.Errorf("the server cannot tell who is calling: %w", err)
		}
		own, err := s.people.profile(who.person.Name)
		if err != nil {
			return nil, rpc.Welcome{}, err
		}
		relayed = hello.Relayed
		welcome := rpc.Welcome{PID: os.Getpid(), HolderPID: s.deps.HolderPID, Version: s.deps.Version, Instance: s.instance, Under: who.scope(), Person: who.person}
		if !who.inside() && who.owns() {
			welcome.Warnings = s.warnings.take()
		}
		return &caller{principal: who, profile: own, conn: conn, hello: hello, connected: connected, projects: s.projects, fleet: s.fleet}, welcome, nil
	})
	if _, hungUp := errors.AsType[*net.OpError](err); err != nil && !hungUp {
		slog.Warn("dropped a connection", "err", err)
	}
	if relayed {
		s.handBackSSHAgent(conn)
	}
}

// handBackSSHAgent gives the panes an attached terminal's ssh agent again, since a
// forwarded one ends with the connection that brought it.
func (s *Server) handBackSSHAgent(ended *rpc.Conn) {
	for _, t := range s.terminals.all() {
		if t.caller.conn == ended || !t.drives() {
			continue
		}
		_, followed := s.launcher.FollowSSHAgent(t.caller.hello.Env)
		if followed {
			return
		}
	}
}
