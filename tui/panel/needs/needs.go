// Package needs finds all that waits for the person, in every project, and lists
// it. Nothing in the list decides a gate.
package needs

import (
	"cmp"
	"slices"
	"time"

	"conduit/internal/api"
)

// Need is a gate, or an agent that waits, is flagged or has an unseen result.
type Need struct {
	// Agent is empty for a proposal that has no target.
	Agent api.Agent
	// Gate is nil if it is the agent itself that needs the person.
	Gate *api.Gate
}

// In returns a world's needs, most pressing first: gates, then questions in a
// pane and flags, then unseen results. An agent with a gate is not listed again.
func In(world api.World) []Need {
	var all []Need
	for i, gate := range world.Gates {
		need := Need{Gate: &world.Gates[i]}
		if at := slices.IndexFunc(world.Agents, func(a api.Agent) bool { return a.ID == gate.AgentID }); at >= 0 {
			need.Agent = world.Agents[at]
		}
		all = append(all, need)
	}
	var questions, news []Need
	for _, agent := range world.Agents {
		switch {
		case slices.ContainsFunc(all, func(n Need) bool { return n.Agent.ID == agent.ID }):
		case Need{Agent: agent}.Urgent():
			questions = append(questions, Need{Agent: agent})
		case agent.Mark != "":
			news = append(news, Need{Agent: agent})
		}
	}
	return slices.Concat(all, questions, news)
}

// Urgent reports whether work is held up by it, or may have gone wrong.
func (n Need) Urgent() bool {
	return n.Gate != nil || n.Agent.State == api.AwaitingInput || n.Agent.Need != "" || n.flagged()
}

func (n Need) flagged() bool { return n.Gate == nil && n.Agent.Flag.Kind != "" }

func (n Need) id() string {
	if n.Gate != nil {
		return "gate " + n.Gate.ID
	}
	return "agent " + n.Agent.ID
}

// waited is never negative, though another machine's clock may be ahead.
func (n Need) waited(now time.Time) time.Duration {
	since := n.Agent.Since
	if n.Gate != nil {
		since = n.Gate.Opened
	}
	return max(now.Sub(cmp.Or(since, now)), 0)
}
