package decision

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"conduit/gate"
	"conduit/internal/api"
	"conduit/server/proposal"
)

// Whoever closes a proposal settles it, so no two do.

// Propose puts a model's proposal to the person, and returns at once. Its errors
// are fit to show the model.
func (s *Service) Propose(p gate.Proposal) (id string, err error) {
	p, shown, err := s.deps.Proposals.Describe(p)
	if err != nil {
		return "", err
	}
	g, err := s.gates.Propose(p, shown)
	if err == nil {
		s.deps.Observe(g, api.Decider{})
	}
	return g.ID, err
}

func (s *Service) decideProposal(ctx context.Context, g gate.Gate, d api.Decision, by proposal.Approver) error {
	if d.Outcome == api.Approved {
		if err := s.deps.Proposals.CheckApproval(*g.Proposal, by); err != nil {
			return fmt.Errorf("proposal %s stays open: %w", g.ID, err)
		}
	}
	g, err := s.record(d, by.Decider)
	if g.IsOpen() {
		return err
	}
	return errors.Join(err, s.settle(context.WithoutCancel(ctx), g, &by))
}

func (s *Service) settle(ctx context.Context, g gate.Gate, by *proposal.Approver) error {
	done := s.deps.Proposals.Settle(ctx, g, by)
	s.gates.Finish(g.ID)
	s.deps.Settled(done)
	if done.Err != nil {
		return fmt.Errorf("proposal %s is approved, but: %w", g.ID, done.Err)
	}
	return nil
}

func (s *Service) recoverProposal(ctx context.Context, g gate.Gate) {
	if g.IsOpen() {
		return
	}
	if err := s.settle(ctx, g, nil); err != nil {
		slog.Warn("finish a proposal", "id", g.ID, "err", err)
	}
}

func (s *Service) withdrawObsoleteProposals() {
	for _, open := range s.gates.Where(func(g gate.Gate) bool { return g.Hold == gate.Proposed && g.IsOpen() }) {
		why := s.deps.Proposals.Obsolete(*open.Proposal)
		if why == nil {
			continue
		}
		g, withdrawn := s.withdraw(open.ID, why.Error())
		if withdrawn {
			_ = s.settle(context.Background(), g, nil) // only an approved one can fail
		}
	}
}
