package server

import (
	"context"

	"conduit/agent"
	"conduit/gate"
	"conduit/gate/policy"
	"conduit/internal/api"
	"conduit/internal/evidence"
	"conduit/internal/rpc"
	"conduit/server/decision"
	"conduit/supervisor"
	"conduit/workspace/history"
	"conduit/workspace/history/private"
	"conduit/workspace/project"
	"conduit/workspace/team"
)

// supervisorLabel is on the Supervisor's notes, and its approved messages.
const supervisorLabel = "Supervisor"

// supervisorHandlers show the Supervisor, and switch it on and off.
type supervisorHandlers struct{ supervisor *supervisor.Supervisor }

func (h supervisorHandlers) register(r *router) {
	route(r, api.ShowSupervisor, toRead, h.show)
	route(r, api.SwitchSupervisor, toDecide, h.switchTo)
}

func (h supervisorHandlers) show(context.Context, *caller, rpc.None) (api.SupervisorStatus, error) {
	h.supervisor.Refresh()
	return h.supervisor.Status(), nil
}

func (h supervisorHandlers) switchTo(_ context.Context, _ *caller, on bool) (api.SupervisorStatus, error) {
	err := h.supervisor.Switch(on)
	return h.supervisor.Status(), err
}

// supervisorHost is the Supervisor's whole reach. Nothing here writes to an agent.
type supervisorHost struct {
	history   *history.History
	fleet     *agent.Fleet
	projects  *project.List
	policies  *policy.Set
	gates     *gate.Queue
	decisions *decision.Service
	team      *team.Team
}

func (h supervisorHost) Agents() []api.Agent              { return h.fleet.List() }
func (h supervisorHost) Audit() ([]api.AuditEntry, error) { return h.gates.RecentAudit() }

func (h supervisorHost) Screen(agentID string) []string {
	if a := h.fleet.ByID(agentID); a != nil {
		return a.Text(false)
	}
	return nil
}

func (h supervisorHost) Guidance(projectID string) string {
	home, _ := h.projects.Find(projectID) // without one, the person's own policy applies
	return h.policies.For(home).Guidance()
}

func (h supervisorHost) ReadWiki(projectID, page string) (string, error) {
	return h.team.ReadWiki(projectID, page)
}

func (h supervisorHost) ReadShared(projectID, path string) (string, error) {
	return h.team.ReadShared(projectID, path)
}

func (h supervisorHost) ReadTurns(ctx context.Context, a api.Agent, first, count int) ([]evidence.Turn, error) {
	return h.history.ForModel(ctx, history.AgentOf(a), first, count)
}

func (h supervisorHost) Mask(ctx context.Context, a api.Agent, lines []string) []string {
	return private.MaskLines(ctx, project.Checkout(a.Dir), lines)
}

func (h supervisorHost) ReadFile(ctx context.Context, a api.Agent, path string) (string, error) {
	return private.Read(ctx, project.Checkout(a.Dir), path)
}

func (h supervisorHost) Note(about api.Agent, label, text string) {
	h.team.Note(about.ProjectID, supervisorLabel, label, about.Name, text)
}

func (h supervisorHost) SetNeed(agentID, why string) {
	if a := h.fleet.ByID(agentID); a != nil {
		a.SetNeed(why)
	}
}

func (h supervisorHost) Freeze(agentID, text, reason string) {
	if a := h.fleet.ByID(agentID); a != nil {
		a.Freeze(text, reason)
	}
}

func (h supervisorHost) Propose(agentID string, p supervisor.Proposal) (string, error) {
	action := gate.MessageAgent
	if p.RewindFrom != 0 {
		action = gate.RewindAgent
	}
	return h.decisions.Propose(gate.Proposal{
		By: gate.BySupervisor, Label: supervisorLabel, Reasoning: p.Reasoning,
		Action: action, AgentID: agentID, Message: p.Message, Turn: p.RewindFrom,
	})
}
