package proposal

import (
	"context"
	"errors"
	"fmt"

	"conduit/agent"
	"conduit/gate"
	"conduit/internal/api"
)

// settle carries out a closed proposal if it was approved, and tells its proposer.
// The approver is nil if they spoke to an earlier server.
func (d *Desk) settle(ctx context.Context, id string, approver *Approver) error {
	g, err := d.Gates.Claim(id)
	if err != nil {
		return err
	}
	done := gate.Settled{ID: id, Proposal: *g.Proposal, Text: g.Text, Outcome: g.Outcome, Words: g.Words}
	if g.Outcome == api.Approved {
		if done.Err = d.enact(ctx, &done.Proposal, approver); done.Err == nil {
			done.Posted, done.Err = d.post(id, done.Proposal)
		}
	}
	d.Gates.Collect(id)
	if hear := d.Proposers[done.By]; hear != nil {
		hear(done)
	}
	if done.Err != nil {
		return fmt.Errorf("proposal %s is approved, but: %w", id, done.Err)
	}
	return nil
}

// enact does all of a proposal but its message, and notes in it what was created.
// What an earlier server has done of it is not done again.
func (d *Desk) enact(ctx context.Context, p *gate.Proposal, approver *Approver) error {
	switch p.Action {
	case gate.CreateProject:
		made, err := d.Projects.Open(p.Dir, p.Name)
		p.ProjectID = made.ID
		return err
	case gate.CreateAgent:
		if approver == nil {
			return errRestarted
		}
		made, err := approver.Start(ctx, newAgent(*p))
		if p.AgentID = made.ID; p.Message != "" {
			p.Recipients = []string{made.ID}
		}
		return err
	case gate.StartAgent:
		return d.withID(p.AgentID, func(a *agent.Agent) error {
			switch {
			case a.Info().State != api.Exited:
				return nil
			case approver == nil:
				return errRestarted
			}
			return a.Restart(ctx, approver.Env)
		})
	case gate.StopAgent:
		return d.withID(p.AgentID, func(a *agent.Agent) error { return a.Stop(ctx) })
	}
	return d.moot(*p)
}

var errRestarted = errors.New("the server restarted, and lost the environment to start the agent with; `conduit ls` shows whether it had started")

func newAgent(p gate.Proposal) api.NewAgent {
	return api.NewAgent{Kind: p.Kind, Name: p.Name, Project: p.ProjectID, Dir: p.Dir, Worktree: p.Worktree}
}

func (d *Desk) post(gateID string, p gate.Proposal) (posted map[string]string, err error) {
	posted = map[string]string{}
	for _, id := range p.Recipients {
		err = errors.Join(err, d.withID(id, func(a *agent.Agent) error {
			messageID, err := a.Post(agent.Letter{Key: gateID, From: p.Label, Text: p.Message})
			if err == nil {
				posted[id] = messageID
			}
			return err
		}))
	}
	return posted, err
}

func (d *Desk) withID(agentID string, act func(*agent.Agent) error) error {
	a := d.Fleet.ByID(agentID)
	if a == nil {
		return errGone
	}
	return act(a)
}
