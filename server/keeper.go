package server

import (
	"context"

	"conduit/agent"
	"conduit/gate"
	"conduit/internal/api"
	"conduit/internal/evidence"
	"conduit/internal/rpc"
	"conduit/keeper"
	"conduit/workspace/history"
	"conduit/workspace/history/private"
	"conduit/workspace/project"
	"conduit/workspace/team"
)

// keeperHandlers let the person, and MCP clients, talk to the Keeper.
type keeperHandlers struct{ keeper *keeper.Keeper }

func (h keeperHandlers) register(r *router) {
	route(r, api.AskKeeper, toTalkToKeeper, h.ask)
	route(r, api.InterruptKeeper, toTalkToKeeper, h.interrupt)
	route(r, api.ClearKeeper, toTalkToKeeper, h.clear)
	route(r, api.ReadKeeper, toHearKeeper, h.read)
	route(r, api.UseKeeperTool, toRead, h.useTool)
}

func (h keeperHandlers) ask(_ context.Context, c *caller, question string) (api.KeeperEntry, error) {
	home, err := c.homeID()
	if err != nil {
		return api.KeeperEntry{}, err
	}
	return h.keeper.Ask(question, home)
}

func (h keeperHandlers) interrupt(context.Context, *caller, rpc.None) (rpc.None, error) {
	h.keeper.Interrupt()
	return rpc.None{}, nil
}

func (h keeperHandlers) clear(context.Context, *caller, rpc.None) (rpc.None, error) {
	return rpc.None{}, h.keeper.Clear()
}

func (h keeperHandlers) read(ctx context.Context, _ *caller, q api.KeeperQuery) (api.KeeperUpdate, error) {
	if q.Wait {
		return h.keeper.Read(ctx, q)
	}
	destination, noProvider := h.keeper.Destination()
	news, err := h.keeper.Read(ctx, q)
	news.Destination = destination
	if noProvider != nil {
		news.Advice = noProvider.Error()
	}
	return news, err
}

func (h keeperHandlers) useTool(ctx context.Context, c *caller, call api.KeeperToolCall) (string, error) {
	homeID := c.homeID
	if c.principal.underAgent() {
		homeID = func() (string, error) { return c.projectID("") }
	}
	home, err := homeID()
	if err != nil {
		return "", err
	}
	tools := h.keeper.ClientContext(home, call.Client)
	tools.Confined = c.principal.underAgent()
	if c.hello.Relayed {
		tools.Hosts = nil // a key to this machine is no key to those that it lists
	}
	if refusal := toTalkToKeeper(c.principal); refusal != nil {
		tools.Propose = func(gate.Proposal) (string, error) { return "", refusal }
	}
	return tools.Use(ctx, call)
}

// keeperView implements keeper.Live. It only reads.
type keeperView struct {
	history  *history.History
	fleet    *agent.Fleet
	projects *project.List
	gates    *gate.Queue
	team     *team.Team
}

func (v keeperView) Projects() []api.Project { return v.projects.All() }
func (v keeperView) Agents() []api.Agent     { return v.fleet.List() }
func (v keeperView) Gates() []api.Gate       { return v.gates.Open() }

func (v keeperView) Screen(agentID string) []string {
	if a := v.fleet.ByID(agentID); a != nil && a.Info().Guard != api.GuardNone {
		return private.MaskLines(context.Background(), project.Checkout(a.Workplace().Dir), a.Text(false))
	}
	return nil
}

func (v keeperView) ReadTurns(ctx context.Context, agentID string, first, count int) ([]evidence.Turn, error) {
	a := v.fleet.ByID(agentID)
	if a == nil {
		return nil, errAgentGone
	}
	return v.history.ForModel(ctx, history.AgentOf(a.Info()), first, count)
}

func (v keeperView) Activity(ctx context.Context, projectID string, q api.ActivityQuery) (api.ActivityLog, error) {
	return v.team.Activity(ctx, projectID, q)
}

func (v keeperView) ReadWiki(projectID, page string) (string, error) {
	return v.team.ReadWiki(projectID, page)
}

func (v keeperView) ReadShared(projectID, path string) (string, error) {
	return v.team.ReadShared(projectID, path)
}
