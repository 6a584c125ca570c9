package server

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"conduit/agent"
	"conduit/gate"
	"conduit/internal/api"
	"conduit/workspace/project"
	"conduit/workspace/team"
)

// roster shows the fleet to the team, and tells the team what the fleet does.
type roster struct{ *server }

func (s *server) startTeam() error {
	r := roster{s}
	s.team = team.New(s.paths, r, &s.changed)
	s.fleet.Listen(r)
	s.gates.Observe = r.gateMoved
	go r.followCheckouts()
	return nil
}

// Members implements team.Roster.
func (r roster) Members(projectID string) []api.Agent {
	return slices.DeleteFunc(r.fleet.List(), func(a api.Agent) bool { return a.ProjectID != projectID })
}

// Post implements team.Roster.
func (r roster) Post(agentID string, l team.Letter) (string, error) {
	if a := r.fleet.ByID(agentID); a != nil {
		return a.Post(agent.Letter{Key: l.ID, From: l.From.Label, Text: l.Text, Assigns: l.Assigns})
	}
	return "", errors.New("the agent has been removed")
}

// Waiting implements team.Roster.
func (r roster) Waiting(agentID, messageID string) (why string, queued bool) {
	if a := r.fleet.ByID(agentID); a != nil && a.Info().Queued > 0 {
		return a.Waiting(messageID)
	}
	return "", false
}

// Flag implements team.Roster.
func (r roster) Flag(agentID, why string) {
	if a := r.fleet.ByID(agentID); a != nil {
		a.Flag(why)
	}
}

// Happened implements agent.Listener.
func (r roster) Happened(h agent.Happening) {
	switch h.What {
	case agent.Started:
		r.team.Record(h.ProjectID, api.ActivityStart, h.Agent, "started as "+h.Text)
	case agent.Exited:
		r.team.Record(h.ProjectID, api.ActivityStop, h.Agent, h.Text)
	case agent.Prompted:
		if h.Text != "" && !strings.HasPrefix(h.Text, "[") { // one with a label was a message
			r.team.Record(h.ProjectID, api.ActivityPrompt, h.Agent, h.Text)
		}
	case agent.Replied:
		if h.Text != "" {
			r.team.Record(h.ProjectID, api.ActivityReply, h.Agent, h.Text)
		}
	case agent.Removed:
		err := r.team.MoveReviewToChat(h.ProjectID, h.AgentID, h.Agent)
		if err != nil {
			r.warn(fmt.Errorf("keep the unsent review of %s: %w", h.Agent, err))
		}
	case agent.Delivered:
		r.team.Delivered()
	case agent.Undelivered:
		r.team.Dropped(h.ProjectID, h.MessageID)
	default:
	}
}

func (r roster) gateMoved(g gate.Gate, by api.Decider) {
	home, err := r.projects.Find(g.Project)
	switch {
	case err != nil: // such as a proposal to make the project
	case g.IsOpen():
		r.team.Record(home.ID, api.ActivityGate, g.Agent, fmt.Sprintf("%s gate %s: %s", g.Source, g.ID, g.Text))
	default:
		r.team.Record(home.ID, api.ActivityDecision, g.Agent, fmt.Sprintf("gate %s %s by %s: %s", g.ID, g.Outcome, by.By, g.Text))
	}
}

// followCheckouts has the team watch files wherever an agent runs, and nowhere else.
func (r roster) followCheckouts() {
	type place struct{ projectID, dir, name string }
	var last []place
	for {
		changed := r.changed.Next()
		var places []place
		for _, a := range r.fleet.List() {
			if a.State != api.Exited && a.Guard != api.GuardNone {
				places = append(places, place{a.ProjectID, a.Dir, a.Name})
			}
		}
		if !slices.Equal(places, last) {
			byDir := map[string]team.Checkout{}
			for _, p := range places {
				checkout := team.Checkout{ProjectID: p.projectID, Dir: project.Checkout(p.dir)}
				if _, shared := byDir[checkout.Dir]; !shared && checkout.Dir != project.Root(p.dir) {
					checkout.Owner = p.name
				}
				byDir[checkout.Dir] = checkout
			}
			r.team.Watch(slices.Collect(maps.Values(byDir)))
		}
		last = places
		<-changed
	}
}
