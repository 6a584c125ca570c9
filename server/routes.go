package server

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"sync/atomic"

	"conduit/wire"
)

// session is one connection.
type session struct {
	*server
	caller
	conn  *wire.Conn
	hello wire.Hello
	// terminal is nil until the client attaches.
	terminal atomic.Pointer[terminal]
}

// routes is the whole of what a client can ask, and who may ask it.
func routes() *wire.Mux[*session] {
	mux := wire.NewMux[*session]()

	route(mux, wire.RestartServer, toManage, (*session).restartServer)
	route(mux, wire.KillServer, toManage, (*session).killServer)
	route(mux, wire.ReadStats, toManage, (*session).readStats)

	route(mux, wire.ListProjects, toRead, (*session).listProjects)
	route(mux, wire.AddProject, toManage, (*session).addProject)
	route(mux, wire.RenameProject, toManage, (*session).renameProject)
	route(mux, wire.RemoveProject, toManage, (*session).removeProject)

	route(mux, wire.ListAgents, toRead, (*session).listAgents)
	route(mux, wire.ListKinds, toRead, (*session).listKinds)
	route(mux, wire.Capture, toRead, (*session).capture)
	route(mux, wire.Scrollback, toRead, (*session).scrollback)
	route(mux, wire.WaitAgent, toRead, (*session).waitAgent)
	route(mux, wire.StartAgent, toManage, (*session).startAgent)
	route(mux, wire.RenameAgent, toManage, (*session).renameAgent)
	route(mux, wire.SetTask, toManage, (*session).setTask)
	route(mux, wire.StopAgent, toManage, (*session).stopAgent)
	route(mux, wire.RestartAgent, toManage, (*session).restartAgent)
	route(mux, wire.RemoveAgent, toManage, asFileOperation((*session).removeAgent))
	route(mux, wire.DeliverNow, toManage, (*session).deliverNow)
	route(mux, wire.TypeKeys, toManage, (*session).typeKeys)
	route(mux, wire.StartGuest, toSpeak, (*session).startGuest)
	route(mux, wire.ListUsage, toRead, (*session).listUsage)
	route(mux, wire.ListFiles, toAttach, (*session).listFiles)
	worktreeRoutes(mux)
	policyRoutes(mux)
	undoRoutes(mux)
	teamRoutes(mux)
	modelsRoutes(mux)
	supervisorRoutes(mux)
	keeperRoutes(mux)
	boardRoutes(mux)
	notifyRoutes(mux)
	voiceRoutes(mux)

	route(mux, wire.ListGates, toRead, (*session).listGates)
	route(mux, wire.ListAudit, toRead, (*session).listAudit)
	route(mux, wire.ReadAudit, toRead, (*session).readAudit)
	route(mux, wire.RunHook, toSpeak, (*session).runHook)
	route(mux, wire.Decide, toDecide, (*session).decide)

	route(mux, wire.Attach, toAttach, (*session).attach)
	fromTerminal(mux, wire.Show, toRead, (*terminal).show)
	fromTerminal(mux, wire.Type, toDecide, (*terminal).input)
	fromTerminal(mux, wire.Arrange, toRead, (*terminal).arrange)
	fromTerminal(mux, wire.SetColors, toRead, (*terminal).setColors)

	return mux
}

func route[P, R any](mux *wire.Mux[*session], method wire.Method[P, R], needs right, handle func(*session, context.Context, P) (R, error)) {
	wire.Handle(mux, method, func(s *session, ctx context.Context, params P) (result R, err error) {
		if err := needs(s.caller); err != nil {
			return result, err
		}
		return handle(s, ctx, params)
	})
}

// fromTerminal routes what only an attached client may send.
func fromTerminal[P any](mux *wire.Mux[*session], notification wire.Notification[P], needs right, handle func(*terminal, P) error) {
	wire.Receive(mux, notification, func(s *session, params P) {
		t := s.terminal.Load()
		if t == nil {
			return
		}
		err := needs(s.caller)
		if err == nil {
			err = handle(t, params)
		}
		if err != nil {
			t.notify(wire.Notice{Text: err.Error()})
		}
	})
}

// restartServer ends this process; the holder starts the next.
func (s *session) restartServer(context.Context, wire.None) (wire.None, error) {
	resume := s.operations.pause()
	if err := cmp.Or(s.gates.Flush(), s.fleet.Flush()); err != nil {
		resume()
		return wire.None{}, fmt.Errorf("the server runs on, since the next would lack what is not saved yet: %w", err)
	}
	s.fleet.Pause()
	os.Exit(0)
	return wire.None{}, nil
}

func (s *session) killServer(ctx context.Context, _ wire.None) (wire.None, error) {
	s.fleet.StopAll(context.WithoutCancel(ctx)) // the caller may be in one of the panes
	s.operations.pause()
	s.host.Shutdown()
	return wire.None{}, nil
}
