package proposal

import (
	"context"
	"errors"

	"conduit/agent/inbox"
	"conduit/gate"
	"conduit/internal/api"
)

// CheckApproval refuses an approval that is sure to fail, so that the proposal stays open.
func (r Runner) CheckApproval(p gate.Proposal, by Approver) error {
	switch p.Action {
	case gate.CreateAgent:
		return r.Agents.Check(newAgent(p), by.Env)
	case gate.RewindAgent:
		return r.checkRewind(p)
	}
	return nil
}

// Settle carries out a closed proposal if it was approved, and says what became of it.
// The approver is nil if they spoke to an earlier server.
func (r Runner) Settle(ctx context.Context, g gate.Gate, by *Approver) gate.Settled {
	done := gate.Settled{ID: g.ID, Proposal: *g.Proposal, Text: g.Text, Outcome: g.Outcome, Words: g.Words}
	if g.Outcome != api.Approved {
		return done
	}
	done.Err = r.enact(ctx, &done.Proposal, by)
	if done.Err == nil {
		done.Posted, done.Err = r.post(g.ID, done.Proposal)
	}
	return done
}

// enact does all of a proposal but its message, and notes in it what was created.
// What an earlier server has done of it is not done again.
func (r Runner) enact(ctx context.Context, p *gate.Proposal, by *Approver) error {
	switch p.Action {
	case gate.CreateProject:
		made, err := r.Projects.Open(p.Dir, p.Name)
		p.ProjectID = made.ID
		return err
	case gate.CreateAgent:
		if by == nil {
			return errRestarted
		}
		made, err := by.Start(ctx, newAgent(*p))
		p.AgentID = made.ID
		if p.Message != "" {
			p.Recipients = []string{made.ID}
		}
		return err
	case gate.StartAgent:
		switch a, err := r.find(p.AgentID); {
		case err != nil, a.State != api.Exited:
			return err
		case by == nil:
			return errRestarted
		}
		return r.Agents.Restart(ctx, p.AgentID, by.Env)
	case gate.StopAgent:
		return r.Agents.Stop(ctx, p.AgentID)
	case gate.RewindAgent:
		if by == nil {
			return errRewindCutShort
		}
		_, err := r.rewind(ctx, *p, by)
		return err
	}
	return r.Obsolete(*p)
}

var errRestarted = errors.New("the server restarted, and lost the environment to start the agent with; `conduit ls` shows whether it had started")

func newAgent(p gate.Proposal) api.NewAgent {
	return api.NewAgent{Kind: p.Kind, Name: p.Name, Project: p.ProjectID, Dir: p.Dir, Worktree: p.Worktree}
}

func (r Runner) post(gateID string, p gate.Proposal) (map[string]string, error) {
	posted := map[string]string{}
	var failures []error
	for _, id := range p.Recipients {
		messageID, err := r.Agents.Post(id, inbox.Letter{Key: gateID, From: p.Label, Text: p.Message})
		if err == nil {
			posted[id] = messageID
		}
		failures = append(failures, err)
	}
	return posted, errors.Join(failures...)
}
