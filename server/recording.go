package server

import (
	"cmp"
	"strings"

	"conduit/agent/event"
	"conduit/agent/inbox"
	"conduit/internal/api"
	"conduit/supervisor/flags"
	"conduit/workspace/history"
	"conduit/workspace/history/turn"
	"conduit/workspace/team"
)

// This file joins history to the agents. Their tool calls go through package toolcall.

func (s *Server) historyDeps() history.Deps {
	return history.Deps{
		Paths: s.deps.Paths, Home: api.Env(s.deps.Environ).Get("HOME"), Changed: s.changed, Warn: s.warnings.add, Replied: s.chatReply,
		Inspect: flags.Of, WorthReading: func(agentID string) { s.supervisor.Recorded(agentID) },
		FilesChanged: func(root string) { s.follower.FilesChanged(root) },
		Running: func(agentID string) bool {
			a := s.fleet.ByID(agentID)
			return a != nil && a.Info().State != api.Exited
		},
		Usage: func(agentID string) turn.Usage {
			if a := s.fleet.ByID(agentID); a != nil {
				return storedUsage(a.Usage().Usage)
			}
			return turn.Usage{}
		},
	}
}

func storedUsage(u api.Usage) turn.Usage {
	return turn.Usage{InputTokens: u.InputTokens, OutputTokens: u.OutputTokens, CostUSD: u.CostUSD}
}

func (s *Server) tellHistory(e event.Event) {
	recorder := func() *history.Recorder {
		return s.history.Of(history.Agent{ID: e.AgentID, Name: e.Agent, Kind: e.AgentKind, ProjectID: e.ProjectID, Dir: e.Dir})
	}
	switch e.Kind {
	case event.Joined:
		if e.Unhooked {
			recorder().Begin(history.Prompt{Unhooked: true}) // it may need no input to start work
		} else {
			recorder().Expect()
		}
	case event.Prompted, event.Entered:
		recorder().Begin(promptOf(e))
	case event.Resumed:
		recorder().Resume(e.Time)
	case event.Blocked, event.Unblocked:
		recorder().Waiting(e.Kind == event.Blocked)
	case event.TurnEnded:
		recorder().End(e.Text, "")
	case event.Replied:
		if !e.Unhooked {
			recorder().End(e.Text, "")
		}
	case event.Failed:
		recorder().End("", e.Text)
	case event.Left:
		recorder().Leave(storedUsage(e.Used))
	case event.Removed:
		recorder().Leave(storedUsage(e.Used))
		s.history.Forget(e.AgentID)
	}
}

// promptOf leaves out the label of the person's own message, which says nothing in a timeline.
func promptOf(e event.Event) history.Prompt {
	from := event.Sender(e.Text)
	text := strings.TrimPrefix(strings.TrimSpace(e.Text), "["+inbox.FromUser+"] ")
	return history.Prompt{
		Text: text, From: from,
		Notice: from == inbox.FromConduit, Teammate: strings.HasPrefix(from, "Agent "),
		Unhooked: e.Kind == event.Entered, At: e.Time,
	}
}

// chatReply shows the reply to a message where the message is.
func (s *Server) chatReply(a history.Agent, from, reply string) {
	if to, isAgent := strings.CutPrefix(from, "Agent "); isAgent {
		s.team.LogReply(a.ProjectID, a.Name, to, reply)
	} else if name, isPerson := inbox.PersonOf(from); isPerson {
		s.team.LogReply(a.ProjectID, a.Name, cmp.Or(name, team.FromUser), reply)
	}
}
