package server

import (
	"cmp"
	"fmt"

	"conduit/agent/event"
	"conduit/gate"
	"conduit/internal/api"
	"conduit/keeper"
)

// Who sends which event to whom:
//
//	an agent  → event.Event   → history, results, the team's activity, the Supervisor, the Keeper
//	an agent  → its text      → the Supervisor
//	history, the team → changed files → results
//	history   → a reply       → the team's chat
//	history   → a turn's end or flag → the Supervisor
//	decisions → a gate        → the team's activity, other people's terminals
//	decisions → gate.Settled  → the model that proposed it
//	anything  → changed       → terminals, previews, the notifier, the Supervisor, boards

// agentEvent runs under the agent's lock, except for Removed.
func (s *Server) agentEvent(e event.Event) {
	s.tellHistory(e)
	s.tellResults(e)
	s.tellTeam(e)
	s.tellSupervisor(e)
	s.tellKeeper(e)
}

func (s *Server) tellTeam(e event.Event) {
	switch e.Kind {
	case event.Started:
		s.team.Record(e.ProjectID, api.ActivityStart, e.Agent, "started as "+e.Text)
	case event.Exited:
		s.team.Record(e.ProjectID, api.ActivityStop, e.Agent, e.Text)
	case event.Continued:
		s.team.Record(e.ProjectID, api.ActivityMessage, e.Agent, e.Text)
	case event.Prompted:
		if e.Text != "" && event.Sender(e.Text) == "" { // a message has been logged already
			s.team.Record(e.ProjectID, api.ActivityPrompt, e.Agent, e.Text)
		}
	case event.Replied:
		if e.Text != "" {
			s.team.Record(e.ProjectID, api.ActivityReply, e.Agent, e.Text)
		}
	case event.Removed:
		if err := s.team.MoveReviewToChat(e.ProjectID, e.AgentID, e.Agent); err != nil {
			s.warnings.add(fmt.Errorf("keep the unsent review of %s: %w", e.Agent, err))
		}
	case event.Delivered:
		s.team.Delivered()
	case event.Undelivered:
		s.team.Dropped(e.ProjectID, e.MessageID)
	}
}

func (s *Server) tellSupervisor(e event.Event) {
	switch e.Kind {
	case event.Started:
		s.supervisor.Started(e.AgentID)
	case event.Removed:
		s.supervisor.Removed(e.AgentID)
	case event.Prompted, event.Delivered:
		s.supervisor.Prompted(e.AgentID)
	case event.CalledTool:
		s.supervisor.Called(e.AgentID, e.Text)
	case event.Replied, event.Exited:
		s.supervisor.Replied(e.AgentID)
	case event.Mentioned:
		s.supervisor.Mentioned(e.AgentID, e.Text)
	}
}

func (s *Server) tellKeeper(e event.Event) {
	turn := keeper.Turn{AgentID: e.AgentID, Agent: e.Agent, MessageID: e.MessageID}
	switch e.Kind {
	case event.Delivered:
		turn.Step = keeper.Delivered
	case event.Undelivered:
		turn.Step = keeper.Dropped
	case event.Exited:
		turn.Step = keeper.Ended
	case event.Replied:
		turn.Step = keeper.Replied
		turn.Text = e.Text
	default:
		return
	}
	s.keeper.OnAgentTurn(turn)
}

// supervisorReader implements event.Reader, for a Supervisor that is built after the fleet.
type supervisorReader struct{ server *Server }

func (r supervisorReader) Scrolled(agentID string, line []byte) {
	r.server.supervisor.Scrolled(agentID, line)
}

func (r supervisorReader) Showing(agentID string, lines []string) {
	r.server.supervisor.Showing(agentID, lines)
}

func (s *Server) gateChanged(g gate.Gate, by api.Decider) {
	switch {
	case g.ProjectID == "": // such as a proposal to make the project
	case g.IsOpen():
		s.team.Record(g.ProjectID, api.ActivityGate, g.Agent, fmt.Sprintf("%s gate %s: %s", g.Source, g.ID, g.Line()))
	default:
		s.team.Record(g.ProjectID, api.ActivityDecision, g.Agent, fmt.Sprintf("gate %s %s by %s: %s", g.ID, g.Outcome, by.By, g.Line()))
	}
	if g.Outcome == api.Approved || g.Outcome == api.Rejected || g.Outcome == api.Answered {
		s.terminals.tellOthers(by.Person, fmt.Sprintf("%s %s gate %s: %s", cmp.Or(by.Person, "The owner"), g.Outcome, g.ID, g.Line()))
	}
}

func (s *Server) proposalSettled(done gate.Settled) {
	switch a := s.fleet.ByID(done.AgentID); {
	case done.By == gate.ByKeeper, done.By == gate.ByClient:
		s.keeper.OnProposalSettled(done)
	case a != nil:
		info := a.Info()
		s.team.Note(info.ProjectID, supervisorLabel, "proposal", info.Name, "Proposal "+done.ID+" is "+string(done.Outcome))
	}
}
