package server

import (
	"context"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/store"
)

// routes is the whole of what a client can ask. Each group gets only the parts that it uses.
func (s *Server) routes() *router {
	r := &router{mux: rpc.NewMux[*caller](), backlog: s.backlog, rights: map[string]right{}}
	paths := s.deps.Paths
	worktrees := s.worktreeHandlers()
	agents := agentHandlers{fleet: s.fleet, launcher: s.launcher, projects: s.projects, decisions: s.decisions, worktrees: worktrees, results: s.follower}
	landing := landingHandlers{worktrees: worktrees, results: s.results, follower: s.follower, team: s.team}
	gates := gateHandlers{gates: s.gates, decisions: s.decisions, projects: s.projects, agents: agents}
	for _, group := range []interface{ register(*router) }{
		adminHandlers{fleet: s.fleet, gates: s.gates, history: s.history, backlog: s.backlog, operations: s.operations, host: s.deps.Host, exit: s.deps.Exit},
		projectHandlers{paths: paths, projects: s.projects, fleet: s.fleet, decisions: s.decisions},
		agents,
		worktrees,
		landing,
		&carryHandlers{agents: agents, landing: landing, packs: packFiles{dir: paths.State}},
		checkHandlers{paths: paths, projects: s.projects, history: s.history, messages: s.messages, checks: s.follower.Checks},
		gates,
		allowances{projects: s.projects, policies: s.policies},
		undoHandlers{history: s.history, projects: s.projects, worktrees: worktrees, operations: s.operations},
		turnHandlers{history: s.history, fleet: s.fleet, projects: s.projects, team: s.team, operations: s.operations},
		messageHandlers{messages: s.messages, fleet: s.fleet},
		reviewHandlers{worktrees: worktrees, messages: s.messages, team: s.team},
		teamHandlers{team: s.team},
		modelHandlers{paths: paths, models: s.models, changed: s.changed},
		supervisorHandlers{supervisor: s.supervisor},
		keeperHandlers{keeper: s.keeper},
		&voiceHandlers{settings: s.settings, models: s.models, keeper: s.keeper, gates: gates, changed: s.changed},
		&boardHandlers{fleet: s.fleet, agents: agents, gates: s.gates, changed: s.changed},
		notifyHandlers{notifier: s.notifier},
		&terminalHandlers{
			terminals: s.terminals, fleet: s.fleet, launcher: s.launcher, projects: s.projects,
			team: s.team, notifier: s.notifier, changed: s.changed, world: s.world,
		},
	} {
		group.register(r)
	}
	return r
}

func (s *Server) worktreeHandlers() worktreeHandlers {
	return worktreeHandlers{paths: s.deps.Paths, projects: s.projects, fleet: s.fleet, history: s.history, operations: s.operations}
}

// router checks each message's right before its handler sees it.
type router struct {
	mux     *rpc.Mux[*caller]
	backlog *store.Backlog
	// rights has each route's, by its name.
	rights map[string]right
}

type handler[P, R any] func(context.Context, *caller, P) (R, error)

// route serves a method. Its reply waits for the writes under way, so that what a client
// has been told survives a kill.
func route[P, R any](r *router, method rpc.Method[P, R], needs right, handle handler[P, R]) {
	needs = withRole(string(method), needs)
	r.rights[string(method)] = needs
	rpc.Handle(r.mux, method, func(c *caller, ctx context.Context, params P) (result R, err error) {
		if err := needs(c.principal); err != nil {
			return result, err
		}
		defer r.backlog.Wait()
		return handle(ctx, c, params)
	})
}

// fromTerminal routes what only an attached client may send.
func fromTerminal[P any](r *router, notification rpc.Notification[P], needs right, handle func(*terminal, P) error) {
	needs = withRole(string(notification), needs)
	r.rights[string(notification)] = needs
	rpc.Receive(r.mux, notification, func(c *caller, params P) {
		t := c.terminal.Load()
		if t == nil {
			return
		}
		err := needs(c.principal)
		if err == nil {
			err = handle(t, params)
		}
		if err != nil {
			t.notify(api.Notice{Text: err.Error()})
		}
	})
}
