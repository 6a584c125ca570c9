// Package server joins Conduit's parts and answers clients.
//
// It learns who is calling from the socket's peer credentials and the process
// tree, never from what the caller says, and every route names the right that it
// needs. A slow client gets the latest screen and blocks nobody. Nothing is saved
// on the way out, so a server may be killed at any moment.
package server

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"time"

	"conduit/agent"
	"conduit/gate"
	"conduit/gate/policy"
	"conduit/internal/api"
	"conduit/internal/broadcast"
	"conduit/internal/rpc"
	"conduit/ptyhost"
	"conduit/server/proposal"
	"conduit/store"
	"conduit/store/config"
	"conduit/workspace/project"
	"conduit/workspace/team"
)

type server struct {
	paths    store.Paths
	settings *config.Loader
	version  string
	// instance tells this server from any other.
	instance string
	host     *ptyhost.Link

	// changed is raised whenever the world does.
	changed     broadcast.Signal
	projects    *project.List
	gates       *gate.Queue
	policy      *policy.Set
	fleet       *agent.Fleet
	proposals   *proposal.Desk
	team        *team.Team
	terminals   terminals
	models      models
	supervision supervision
	keeping     keeping
	notifying   notifying
	voicing     voicing
	warnings    warnings
	operations  fileOperations
}

// Run is the life of a server that a holder has started.
func Run(paths store.Paths, version string) error {
	host, err := ptyhost.Join()
	if err != nil {
		return err
	}
	s := &server{paths: paths, settings: config.NewLoader(paths), version: version, instance: rand.Text(), host: host}
	store.OnTrouble(s.warn)
	if err := s.load(); err != nil {
		host.Fail(err)
		if len(host.Inherited) > 0 {
			refuseAWhile(host.Listener, err)
		}
		return err
	}
	s.recoverOperations()
	s.proposals.Tend()
	s.startNotifier()
	go s.previewGates()
	go s.accept()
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
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				_ = rpc.NewMux[rpc.None]().Serve(context.Background(), rpc.NewConn(conn), func(context.Context, rpc.Hello) (rpc.None, rpc.Welcome, error) {
					return rpc.None{}, rpc.Welcome{}, fmt.Errorf("the agents run on, but the server cannot start: %w", cause)
				})
			}()
		}
	}()
	time.Sleep(2 * time.Second)
}

func (s *server) load() (err error) {
	if s.projects, err = project.Load(s.paths, &s.changed); fatal(err) {
		return err
	}
	if s.gates, err = gate.LoadQueue(s.paths, &s.changed); fatal(err) {
		return err
	}
	if err = s.terminals.load(s.paths); fatal(err) {
		return err
	}
	s.policy = policy.New(s.paths, &s.changed)
	s.fleet = agent.NewFleet(agent.Parts{
		Paths: s.paths, Settings: s.settings, Host: s.host, Projects: s.projects, Gates: s.gates, Policies: s.policy,
		Changed: &s.changed, Notify: s.terminals.notify, Warn: s.warn, ExtraEnv: s.extraEnv,
		Briefing: func(projectID string, hasMCP bool) string { return s.team.Briefing(projectID, hasMCP) },
	})
	s.proposals = &proposal.Desk{
		Gates: s.gates, Fleet: s.fleet, Projects: s.projects, Changed: &s.changed, Proposers: map[gate.Proposer]func(gate.Settled){},
	}
	for _, start := range []func() error{s.startTeam, s.startModels, s.startSupervisor, s.startKeeper} {
		if err := start(); fatal(err) {
			return err
		}
	}
	return s.fleet.Restore(s.host.Inherited)
}

// fatal reports whether err is worse than a file that was set aside.
func fatal(err error) bool { return err != nil && !store.IsCorrupt(err) }

func (s *server) accept() {
	mux := routes()
	for {
		conn, err := s.host.Listener.Accept()
		if err != nil {
			slog.Error("accept", "err", err)
			time.Sleep(100 * time.Millisecond) // out of descriptors, until some client leaves
			continue
		}
		if conn, ok := conn.(*net.UnixConn); ok {
			go s.serve(mux, conn)
		}
	}
}

func (s *server) serve(mux *rpc.Mux[*session], socket *net.UnixConn) {
	conn := rpc.NewConn(socket)
	relayed := false
	err := mux.Serve(context.Background(), conn, func(connected context.Context, hello rpc.Hello) (*session, rpc.Welcome, error) {
		who, err := s.identify(socket, hello)
		if err != nil {
			return nil, rpc.Welcome{}, fmt.Errorf("the server cannot tell who is calling: %w", err)
		}
		relayed = hello.Relayed
		welcome := rpc.Welcome{PID: os.Getpid(), HolderPID: s.host.HolderPID, Version: s.version, Instance: s.instance, Under: who.standing()}
		if !who.inside && !hello.ReadOnly {
			welcome.Warnings = s.warnings.take()
		}
		return &session{server: s, connected: connected, conn: conn, hello: hello, caller: who}, welcome, nil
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
func (s *server) handBackSSHAgent(ended *rpc.Conn) {
	for _, t := range s.terminals.all() {
		if t.conn == ended || t.readOnly {
			continue
		}
		if _, followed := s.fleet.FollowSSHAgent(t.hello.Env); followed {
			return
		}
	}
}

func (s *server) world() api.World {
	return api.World{
		Projects: s.projects.All(), Agents: s.fleet.List(), Gates: s.gates.Open(), News: s.team.News(),
		Models: s.modelsStatus(), Supervisor: s.supervisorStatus(), Keeper: s.keeperStatus(),
	}
}
