// Package needs finds all that waits for the person, in every project, and lists it above
// the results of the other agents. Of the gates, only a routine prompt is decided in the list.
package needs

import (
	"cmp"
	"slices"
	"time"

	"conduit/internal/api"
	"conduit/internal/attention"
	"conduit/tui/card"
)

// Need is a gate, or an agent that waits, is flagged, or has a result that is unseen or waits.
type Need struct {
	// Agent is empty for a proposal that has no target.
	Agent api.Agent
	// Gate is nil if it is the agent itself that needs the person.
	Gate *api.Gate
}

// In returns a world's needs, most pressing first: gates, then questions in a pane and
// flags, then work that waits, then unseen results. An agent with a gate is not listed again.
func In(world api.World) []Need {
	var all []Need
	for i, gate := range world.Gates {
		need := Need{Gate: &world.Gates[i]}
		if at := slices.IndexFunc(world.Agents, func(a api.Agent) bool { return a.ID == gate.AgentID }); at >= 0 {
			need.Agent = world.Agents[at]
		}
		all = append(all, need)
	}
	var questions, work, news []Need
	for _, agent := range world.Agents {
		switch n := (Need{Agent: agent}); {
		case lists(all, agent):
		case n.asks():
			questions = append(questions, n)
		case attention.ResultCause(agent) != "":
			work = append(work, n)
		case agent.Mark != "":
			news = append(news, n)
		}
	}
	return slices.Concat(all, questions, work, news)
}

// otherResults returns the agents that have a result, and are not among the needs.
func otherResults(world api.World, needs []Need) (others []Need) {
	for _, agent := range world.Agents {
		if card.HasResult(agent) && !lists(needs, agent) {
			others = append(others, Need{Agent: agent})
		}
	}
	return others
}

func lists(needs []Need, agent api.Agent) bool {
	return slices.ContainsFunc(needs, func(n Need) bool { return n.Agent.ID == agent.ID })
}

// Urgent reports whether work is held up by it, or may have gone wrong.
func (n Need) Urgent() bool { return n.Gate != nil || n.asks() || attention.ResultCause(n.Agent) != "" }

func (n Need) asks() bool {
	return n.Agent.State == api.AwaitingInput || n.Agent.Need != "" || n.flagged()
}

func (n Need) flagged() bool { return n.Gate == nil && n.Agent.Flag.Kind != "" }

func (n Need) routine() bool { return n.Gate != nil && n.Gate.Routine }

func (n Need) id() string {
	if n.Gate != nil {
		return "gate " + n.Gate.ID
	}
	return "agent " + n.Agent.ID
}

// waited is never negative, though another machine's clock may be ahead.
func (n Need) waited(now time.Time) time.Duration {
	if n.Gate == nil {
		return card.Age(n.Agent, now)
	}
	return max(now.Sub(cmp.Or(n.Gate.Opened, now)), 0)
}
