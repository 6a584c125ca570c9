package server

import (
	"context"
	"errors"
	"fmt"

	"conduit/gate"
	"conduit/gate/policy"
	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/workspace/project"
)

// allowances handles the commands that the person has allowed for good.
type allowances struct {
	projects *project.List
	policies *policy.Set
}

func (h allowances) register(r *router) {
	route(r, api.ListAllowances, toRead, h.list)
	route(r, api.Allow, toDecide, h.allow)
	route(r, api.RevokeAllowance, toManage, h.revoke)
}

func (h allowances) list(_ context.Context, c *caller, _ rpc.None) ([]api.Allowance, error) {
	home, err := c.openProject()
	if err != nil {
		return nil, err
	}
	return h.policies.Allowances(home)
}

func (h allowances) allow(_ context.Context, c *caller, command string) (none rpc.None, err error) {
	home, err := c.openProject()
	if err != nil {
		return none, err
	}
	return none, h.policies.Allow(home, command, home.Dir, c.decider())
}

func (h allowances) revoke(_ context.Context, c *caller, id string) (none rpc.None, err error) {
	home, err := c.openProject()
	if err != nil {
		return none, err
	}
	return none, h.policies.Revoke(home, id)
}

// allowGate lets an approved gate's exact command, or its matching part, pass in its project from now on.
func (h allowances) allowGate(g gate.Gate, part bool, by api.Decider) error {
	home, err := h.projects.Find(g.ProjectID)
	if g.Hold != gate.HookCall || g.Command == "" {
		err = errors.New("only a shell command that a hook or the command guard holds can be allowed for good")
	}
	allow := h.policies.Allow
	if part && g.Part != g.Command {
		allow = h.policies.AllowPart
	}
	if err == nil {
		err = allow(home, g.Command, g.Dir, by)
	}
	if err != nil {
		return fmt.Errorf("approved this once only: %w", err)
	}
	return nil
}
