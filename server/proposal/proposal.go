// Package proposal words what a model asks for, and carries out what a person has
// approved. It keeps no state: server/decision has the gates.
//
// An approval is the one path by which a model's words reach an agent. If a server ends
// in the middle of one, the next finishes it, and no recipient gets its message twice.
package proposal

import (
	"context"
	"slices"

	"conduit/agent/inbox"
	"conduit/internal/api"
	"conduit/workspace/project"
)

// Agents is the fleet, by agents' IDs.
type Agents interface {
	List() []api.Agent
	Kinds() ([]api.Kind, error)
	// Check refuses an agent that could not start with this environment.
	Check(n api.NewAgent, env []string) error
	Restart(ctx context.Context, agentID string, env []string) error
	Stop(ctx context.Context, agentID string) error
	Post(agentID string, l inbox.Letter) (messageID string, err error)
}

// Runner acts on proposals.
type Runner struct {
	Agents   Agents
	Projects *project.List
	// Rewind takes an agent's turns back and tells it, in the name of who has decided so.
	Rewind func(ctx context.Context, a api.Agent, request api.RewindRequest, by string) (api.Rewound, error)
}

// Approver is the person who decides, in whose environment an agent is started.
type Approver struct {
	api.Decider
	Env   []string
	Start func(context.Context, api.NewAgent) (api.Agent, error)
}

func (r Runner) find(agentID string) (api.Agent, error) {
	agents := r.Agents.List()
	if i := slices.IndexFunc(agents, func(a api.Agent) bool { return a.ID == agentID }); i >= 0 {
		return agents[i], nil
	}
	return api.Agent{}, errGone
}
