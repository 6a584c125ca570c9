package server

import (
	"context"
	"errors"

	"conduit/agent"
	"conduit/gate"
	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/keeper"
)

type keeping struct{ *keeper.Keeper }

func (s *server) startKeeper() (err error) {
	s.keeping.Keeper, err = keeper.Load(keeper.Parts{
		Paths: s.paths, Settings: s.settings, Live: live{s}, Propose: s.proposals.Propose, Model: s.models.client, Changed: &s.changed,
	})
	s.proposals.Proposers[gate.ByKeeper] = s.keeping.Settled
	s.fleet.Listen(s.keeping)
	return err
}

func (s *server) keeperStatus() api.KeeperStatus { return s.keeping.Status() }

var keeperSteps = map[agent.What]keeper.Step{
	agent.Delivered: keeper.Delivered, agent.Undelivered: keeper.Dropped, agent.Replied: keeper.Replied, agent.Exited: keeper.Ended,
}

// Happened implements agent.Listener.
func (k keeping) Happened(h agent.Happening) {
	if step, heard := keeperSteps[h.What]; heard {
		turn := keeper.Turn{Step: step, AgentID: h.AgentID, Agent: h.Agent, MessageID: h.MessageID}
		if step == keeper.Replied {
			turn.Text = h.Text
		}
		k.Hear(turn)
	}
}

func keeperRoutes(mux *rpc.Mux[*session]) {
	route(mux, api.AskKeeper, toTalkToKeeper, (*session).askKeeper)
	route(mux, api.InterruptKeeper, toTalkToKeeper, (*session).interruptKeeper)
	route(mux, api.ClearKeeper, toTalkToKeeper, (*session).clearKeeper)
	route(mux, api.ReadKeeper, toHearKeeper, (*session).readKeeper)
	route(mux, api.UseKeeperTool, toRead, (*session).useKeeperTool)
}

func toHearKeeper(c caller) error {
	if c.underAgent() {
		return errors.New("the Keeper sees every project and speaks for the person, so an agent may not talk to her or propose through her; use `conduit send` or `conduit chat`")
	}
	return nil
}

func toTalkToKeeper(c caller) error {
	if err := toHearKeeper(c); err != nil {
		return err
	}
	return toSpeak(c)
}

// homeID is the ID of the caller's project, which need not exist unless they named it.
func (s *session) homeID() (string, error) {
	if s.hello.Project != "" {
		home, err := s.projects.Find(s.hello.Project)
		return home.ID, err
	}
	home, _ := s.here()
	return home.ID, nil
}

func (s *session) askKeeper(_ context.Context, question string) (api.KeeperEntry, error) {
	home, err := s.homeID()
	if err != nil {
		return api.KeeperEntry{}, err
	}
	return s.keeping.Ask(question, home)
}

func (s *session) interruptKeeper(context.Context, rpc.None) (rpc.None, error) {
	s.keeping.Interrupt()
	return rpc.None{}, nil
}

func (s *session) clearKeeper(context.Context, rpc.None) (rpc.None, error) {
	return rpc.None{}, s.keeping.Clear()
}

func (s *session) readKeeper(ctx context.Context, q api.KeeperQuery) (api.KeeperNews, error) {
	if q.Wait {
		return s.keeping.Read(ctx, q)
	}
	destination, nowhere := s.keeping.Destination()
	news, err := s.keeping.Read(ctx, q)
	if news.Destination = destination; nowhere != nil {
		news.Advice = nowhere.Error()
	}
	return news, err
}

func (s *session) useKeeperTool(ctx context.Context, call api.KeeperToolCall) (string, error) {
	homeID := s.homeID
	if s.underAgent() {
		homeID = func() (string, error) { return s.teamOf("") }
	}
	home, err := homeID()
	if err != nil {
		return "", err
	}
	desk := s.keeping.Desk(home)
	desk.Confined = s.underAgent()
	if refusal := toTalkToKeeper(s.caller); refusal != nil {
		desk.Propose = func(gate.Proposal) (string, error) { return "", refusal }
	}
	return desk.Use(ctx, call)
}

// live implements keeper.Live.
type live struct{ server *server }

func (l live) Projects() []api.Project { return l.server.projects.All() }
func (l live) Agents() []api.Agent     { return l.server.fleet.List() }
func (l live) Gates() []api.Gate       { return l.server.gates.Open() }

func (l live) Screen(agentID string) []string {
	if a := l.server.fleet.ByID(agentID); a != nil && a.Info().Guard != api.GuardNone {
		return a.Text(false)
	}
	return nil
}

func (l live) Activity(ctx context.Context, projectID string, q api.ActivityQuery) (api.ActivityLog, error) {
	return l.server.team.Activity(ctx, projectID, q)
}

func (l live) ReadWiki(projectID, page string) (string, error) {
	return l.server.team.ReadWiki(projectID, page)
}

func (l live) ReadShared(projectID, path string) (string, error) {
	return l.server.team.ReadShared(projectID, path)
}
