package server

import (
	"context"

	"conduit/agent"
	"conduit/gate"
	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/supervisor"
)

// supervisorLabel is on the Supervisor's notes, and its approved messages.
const supervisorLabel = "Supervisor"

type supervision struct{ *supervisor.Supervisor }

func (s *server) startSupervisor() (err error) {
	s.supervision.Supervisor, err = supervisor.New(supervisor.Parts{
		Paths: s.paths, Settings: s.settings, Host: supervisorHost{s}, Changed: &s.changed,
		Model: s.models.client, Destinations: s.models.client.Destinations,
	})
	s.fleet.Listen(&s.supervision)
	s.proposals.Proposers[gate.BySupervisor] = func(done gate.Settled) {
		if a := s.fleet.ByID(done.AgentID); a != nil {
			supervisorHost{s}.Note(a.Info(), "proposal", "Proposal "+done.ID+" is "+string(done.Outcome))
		}
	}
	go s.supervision.Run(context.Background())
	return err
}

func (s *server) supervisorStatus() api.SupervisorStatus { return s.supervision.Status() }

func supervisorRoutes(mux *rpc.Mux[*session]) {
	route(mux, api.ShowSupervisor, toRead, func(s *session, _ context.Context, _ rpc.None) (api.SupervisorStatus, error) {
		s.supervision.Refresh()
		return s.supervisorStatus(), nil
	})
	route(mux, api.SwitchSupervisor, toDecide, func(s *session, _ context.Context, on bool) (api.SupervisorStatus, error) {
		err := s.supervision.Switch(on)
		return s.supervisorStatus(), err
	})
}

// Happened makes the Supervisor an agent.Reader.
func (s *supervision) Happened(h agent.Happening) {
	switch h.What {
	case agent.Started:
		s.Started(h.AgentID)
	case agent.Removed:
		s.Removed(h.AgentID)
	case agent.Prompted, agent.Delivered:
		s.Prompted(h.AgentID)
	case agent.CalledTool:
		s.Called(h.AgentID, h.Text)
	case agent.Replied, agent.Exited:
		s.Replied(h.AgentID)
	case agent.Mentioned:
		s.Mentioned(h.AgentID, h.Text)
	}
}

// supervisorHost is the Supervisor's whole reach. Nothing here writes to an agent.
type supervisorHost struct{ s *server }

func (h supervisorHost) Agents() []api.Agent              { return h.s.fleet.List() }
func (h supervisorHost) Audit() ([]api.AuditEntry, error) { return h.s.gates.RecentAudit() }

func (h supervisorHost) Screen(agentID string) []string {
	if a := h.s.fleet.ByID(agentID); a != nil {
		return a.Text(false)
	}
	return nil
}

func (h supervisorHost) Guidance(projectID string) string {
	home, _ := h.s.projects.Find(projectID) // without one, the person's own policy applies
	return h.s.policy.For(home).Guidance()
}

func (h supervisorHost) ReadWiki(projectID, page string) (string, error) {
	return h.s.team.ReadWiki(projectID, page)
}

func (h supervisorHost) ReadShared(projectID, path string) (string, error) {
	return h.s.team.ReadShared(projectID, path)
}

func (h supervisorHost) Note(about api.Agent, label, text string) {
	h.s.team.Note(about.ProjectID, supervisorLabel, label, about.Name, text)
}

func (h supervisorHost) Flag(agentID, why string) {
	if a := h.s.fleet.ByID(agentID); a != nil {
		a.Flag(why)
	}
}

func (h supervisorHost) Freeze(agentID, text, reason string) {
	if a := h.s.fleet.ByID(agentID); a != nil {
		a.Freeze(text, reason)
	}
}

func (h supervisorHost) Propose(agentID, message, reasoning string) (string, error) {
	return h.s.proposals.Propose(gate.Proposal{
		By: gate.BySupervisor, Label: supervisorLabel, Reasoning: reasoning,
		Action: gate.MessageAgent, AgentID: agentID, Message: message,
	})
}
