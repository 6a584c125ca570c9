package server

import (
	"context"
	"errors"
	"maps"
	"slices"

	"conduit/agent"
	"conduit/agent/inbox"
	"conduit/agent/launch"
	"conduit/internal/api"
	"conduit/internal/broadcast"
	"conduit/server/decision"
	"conduit/workspace/project"
	"conduit/workspace/team"
)

var errAgentGone = errors.New("the agent is gone")

// agentsByID shows the fleet to the services, which know agents only by their IDs.
type agentsByID struct {
	fleet    *agent.Fleet
	launcher *launch.Launcher
}

func (b *agentsByID) List() []api.Agent          { return b.fleet.List() }
func (b *agentsByID) Kinds() ([]api.Kind, error) { return b.launcher.Kinds(nil) }

func (b *agentsByID) Check(n api.NewAgent, env []string) error {
	return b.fleet.Check(n, env)
}

func (b *agentsByID) Restart(ctx context.Context, agentID string, env []string) error {
	if a := b.fleet.ByID(agentID); a != nil {
		return b.fleet.Restart(ctx, a, env)
	}
	return errAgentGone
}

func (b *agentsByID) Stop(ctx context.Context, agentID string) error {
	if a := b.fleet.ByID(agentID); a != nil {
		return a.Stop(ctx)
	}
	return errAgentGone
}

func (b *agentsByID) Post(agentID string, l inbox.Letter) (string, error) {
	if a := b.fleet.ByID(agentID); a != nil {
		return a.Post(l)
	}
	return "", errAgentGone
}

func (b *agentsByID) Waiting(agentID, messageID string) (why string, queued bool) {
	a := b.fleet.ByID(agentID)
	if a == nil || a.Info().Queued == 0 {
		return "", false
	}
	wait, queued := a.Waiting(messageID)
	return wait.Why, queued
}

func (b *agentsByID) SetNeed(agentID, why string) {
	if a := b.fleet.ByID(agentID); a != nil {
		a.SetNeed(why)
	}
}

func (b *agentsByID) heldAgent(agentID string) decision.Agent {
	if a := b.fleet.ByID(agentID); a != nil {
		return a
	}
	return nil
}

// followCheckouts has the team watch files wherever an agent runs, and nowhere else.
func followCheckouts(ctx context.Context, fleet *agent.Fleet, t *team.Team, authors team.Authors, filesChanged func(root string), changed *broadcast.Signal) {
	defer t.Watch(nil, nil, nil)
	var last []workplace
	for ctx.Err() == nil {
		next := changed.Next()
		var places []workplace
		for _, a := range fleet.List() {
			if a.State != api.Exited && a.Guard != api.GuardNone {
				places = append(places, workplace{a.ProjectID, a.Dir, a.Name})
			}
		}
		if !slices.Equal(places, last) {
			t.Watch(checkoutsOf(places), authors, filesChanged)
		}
		last = places
		select {
		case <-next:
		case <-ctx.Done():
		}
	}
}

type workplace struct{ projectID, dir, agent string }

// checkoutsOf names an owner only for a worktree that one agent has to itself.
func checkoutsOf(places []workplace) []team.Checkout {
	byDir := map[string]team.Checkout{}
	for _, p := range places {
		checkout := team.Checkout{ProjectID: p.projectID, Dir: project.Checkout(p.dir)}
		if _, shared := byDir[checkout.Dir]; !shared && checkout.Dir != project.Root(p.dir) {
			checkout.Owner = p.agent
		}
		byDir[checkout.Dir] = checkout
	}
	return slices.Collect(maps.Values(byDir))
}
