package server

import (
	"context"
	"errors"

	"conduit/agent"
	"conduit/gate"
	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/server/proposal"
	"conduit/workspace/history"
)

func (s *session) listGates(context.Context, rpc.None) ([]api.Gate, error) {
	return inScope(s, s.gates.Open(), func(g api.Gate) string { return g.Project })
}

func (s *session) decide(ctx context.Context, d api.Decision) (rpc.None, error) {
	return rpc.None{}, s.decideAs(ctx, d, s.decider())
}

// decideAs is the one path of a person's decision, typed or spoken.
func (s *session) decideAs(ctx context.Context, d api.Decision, by api.Decider) error {
	for _, g := range s.gates.Where(func(g gate.Gate) bool { return g.ID == d.ID }) {
		meant, _ := gate.Interpret(d, g.Gate) // the queue refuses what makes no sense
		switch a := s.fleet.ByID(g.AgentID); {
		case g.Proposal != nil:
			return s.proposals.Decide(ctx, *g.Proposal, d, proposal.Approver{Decider: by, Env: s.hello.Env, Start: s.startAgent})
		case a == nil:
		case meant.Outcome == api.Approved && g.IsOpen():
			return s.approve(ctx, a, g, meant, by)
		default:
			return a.Decide(d, by)
		}
	}
	_, err := s.gates.Decide(d, by) // which says why there is no such gate
	return err
}

// approve saves what the command will destroy, and only then lets it run.
func (s *session) approve(ctx context.Context, a *agent.Agent, g gate.Gate, d api.Decision, by api.Decider) error {
	saved, err := s.saveFor(ctx, a, g)
	if err != nil {
		return err
	}
	if err := a.Decide(d, by); err != nil {
		saved.Discard()
		return err
	}
	go history.In(s.paths).Prune()
	if d.Always {
		return s.allowAlways(g)
	}
	return nil
}

func (s *session) runHook(_ context.Context, hook api.Hook) (api.HookReply, error) {
	if s.pane == nil {
		return api.HookReply{}, errors.New("this hook does not run under one of the server's agents")
	}
	return s.pane.Hook(s.connected, hook)
}

func (s *session) startGuest(_ context.Context, g api.Guest) (api.Command, error) {
	if s.pane == nil {
		return api.Command{}, errors.New("this does not run in one of the server's panes")
	}
	return s.pane.Welcome(g, s.pid, s.hello.Dir, s.hello.Env)
}
