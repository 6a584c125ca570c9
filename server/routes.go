package server

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"sync/atomic"

	"conduit/internal/api"
	"conduit/internal/rpc"
)

// session is one connection.
type session struct {
	*server
	caller
	conn  *rpc.Conn
	hello rpc.Hello
	// connected ends with the connection.
	connected context.Context
	// terminal is nil until the client attaches.
	terminal atomic.Pointer[terminal]
}

// routes is the whole of what a client can ask, and who may ask it.
func routes() *rpc.Mux[*session] {
	mux := rpc.NewMux[*session]()

	route(mux, api.RestartServer, toManage, (*session).restartServer)
	route(mux, api.KillServer, toManage, (*session).killServer)
	route(mux, api.ReadStats, toManage, (*session).readStats)

	route(mux, api.ListProjects, toRead, (*session).listProjects)
	route(mux, api.AddProject, toManage, (*session).addProject)
	route(mux, api.RenameProject, toManage, (*session).renameProject)
	route(mux, api.RemoveProject, toManage, (*session).removeProject)

	route(mux, api.ListAgents, toRead, (*session).listAgents)
	route(mux, api.ListKinds, toRead, (*session).listKinds)
	route(mux, api.Capture, toRead, (*session).capture)
	route(mux, api.Scrollback, toRead, (*session).scrollback)
	route(mux, api.WaitAgent, toRead, (*session).waitAgent)
	route(mux, api.StartAgent, toManage, (*session).startAgent)
	route(mux, api.RenameAgent, toManage, (*session).renameAgent)
	route(mux, api.SetTask, toManage, (*session).setTask)
	route(mux, api.StopAgent, toManage, (*session).stopAgent)
	route(mux, api.RestartAgent, toManage, (*session).restartAgent)
	route(mux, api.RemoveAgent, toManage, asFileOperation((*session).removeAgent))
	route(mux, api.DeliverNow, toManage, (*session).deliverNow)
	route(mux, api.TypeKeys, toManage, (*session).typeKeys)
	route(mux, api.StartGuest, toSpeak, (*session).startGuest)
	route(mux, api.ListUsage, toRead, (*session).listUsage)
	route(mux, api.ListFiles, toAttach, (*session).listFiles)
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

	route(mux, api.ListGates, toRead, (*session).listGates)
	route(mux, api.ListAudit, toRead, (*session).listAudit)
	route(mux, api.ReadAudit, toRead, (*session).readAudit)
	route(mux, api.RunHook, toSpeak, (*session).runHook)
	route(mux, api.Decide, toDecide, (*session).decide)

	route(mux, api.Attach, toAttach, (*session).attach)
	fromTerminal(mux, api.Show, toRead, (*terminal).show)
	fromTerminal(mux, api.Type, toDecide, (*terminal).input)
	fromTerminal(mux, api.Arrange, toRead, (*terminal).arrange)
	fromTerminal(mux, api.SetColors, toRead, (*terminal).setColors)

	return mux
}

func route[P, R any](mux *rpc.Mux[*session], method rpc.Method[P, R], needs right, handle func(*session, context.Context, P) (R, error)) {
	rpc.Handle(mux, method, func(s *session, ctx context.Context, params P) (result R, err error) {
		if err := needs(s.caller); err != nil {
			return result, err
		}
		return handle(s, ctx, params)
	})
}

// fromTerminal routes what only an attached client may send.
func fromTerminal[P any](mux *rpc.Mux[*session], notification rpc.Notification[P], needs right, handle func(*terminal, P) error) {
	rpc.Receive(mux, notification, func(s *session, params P) {
		t := s.terminal.Load()
		if t == nil {
			return
		}
		err := needs(s.caller)
		if err == nil {
			err = handle(t, params)
		}
		if err != nil {
			t.notify(api.Notice{Text: err.Error()})
		}
	})
}

// restartServer ends this process; the holder starts the next.
func (s *session) restartServer(context.Context, rpc.None) (rpc.None, error) {
	resume := s.operations.pause()
	if err := cmp.Or(s.gates.Flush(), s.fleet.Flush()); err != nil {
		resume()
		return rpc.None{}, fmt.Errorf("the server runs on, since the next would lack what is not saved yet: %w", err)
	}
	s.fleet.Pause()
	os.Exit(0)
	return rpc.None{}, nil
}

func (s *session) killServer(ctx context.Context, _ rpc.None) (rpc.None, error) {
	s.fleet.StopAll(context.WithoutCancel(ctx)) // the caller may be in one of the panes
	s.operations.pause()
	s.host.Shutdown()
	return rpc.None{}, nil
}
