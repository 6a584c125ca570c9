package server

import (
	"context"
	"errors"
	"fmt"

	"conduit/gate"
	"conduit/internal/api"
	"conduit/internal/rpc"
)

func policyRoutes(mux *rpc.Mux[*session]) {
	route(mux, api.ListAllowances, toRead, (*session).listAllowances)
	route(mux, api.Allow, toDecide, (*session).allow)
	route(mux, api.RevokeAllowance, toManage, (*session).revokeAllowance)
}

func (s *session) listAllowances(context.Context, rpc.None) ([]api.Allowance, error) {
	home, err := s.openHere()
	if err != nil {
		return nil, err
	}
	return s.policy.Allowances(home)
}

func (s *session) allow(_ context.Context, command string) (none rpc.None, err error) {
	home, err := s.openHere()
	if err != nil {
		return none, err
	}
	return none, s.policy.Allow(home, command, home.Dir, s.decider())
}

// allowAlways lets an approved gate's exact command pass in its project from now on.
func (s *session) allowAlways(g gate.Gate) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("approved this once only: %w", err)
		}
	}()
	a := s.fleet.ByID(g.AgentID)
	if a == nil || g.Source != api.SourceHook || g.Command == "" {
		return errors.New("only a shell command that a hook holds can be allowed for good")
	}
	home, err := s.projects.Find(a.Info().ProjectID)
	if err != nil {
		return err
	}
	return s.policy.Allow(home, g.Command, g.Dir, s.decider())
}

func (s *session) revokeAllowance(_ context.Context, id string) (none rpc.None, err error) {
	home, err := s.openHere()
	if err != nil {
		return none, err
	}
	return none, s.policy.Revoke(home, id)
}
