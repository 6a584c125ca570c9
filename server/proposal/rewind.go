package proposal

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"conduit/gate"
	"conduit/internal/api"
)

// rewind tries a proposal's rewind, and carries it out if there is an approver.
func (r Runner) rewind(ctx context.Context, p gate.Proposal, by *Approver) (api.Rewound, error) {
	a, err := r.find(p.AgentID)
	if err != nil {
		return api.Rewound{}, err
	}
	if by == nil {
		return r.Rewind(ctx, a, api.RewindRequest{Turn: p.Turn, DryRun: true}, "")
	}
	return r.Rewind(ctx, a, api.RewindRequest{Turn: p.Turn, Say: p.Message}, by.By)
}

func (r Runner) describeRewind(p *gate.Proposal, shown *api.Gate) error {
	if p.Turn < 1 {
		return errors.New("name the turn in which it went wrong")
	}
	trial, err := r.rewind(context.Background(), *p, nil)
	if err != nil {
		return err
	}
	if trial.ChangesNothing() {
		return fmt.Errorf("a rewind of %s would change nothing; propose a message", trial.Span())
	}
	p.Rewinds = trial.Turns
	shown.Text = fmt.Sprintf("Rewind %s of %s, and send it:\n%s", trial.Span(), shown.Agent, p.Message)
	shown.Preview = strings.Join(trial.Details(), "\n")
	return nil
}

// checkRewind refuses one that would take back other turns than the person is shown.
func (r Runner) checkRewind(p gate.Proposal) error {
	trial, err := r.rewind(context.Background(), p, nil)
	if err == nil && !slices.Equal(trial.Turns, p.Rewinds) {
		return fmt.Errorf("it would now take back %s; reject it, or run `conduit rewind %s %d`", trial.Span(), trial.Agent, p.Turn)
	}
	return err
}

var errRewindCutShort = errors.New("the server restarted meanwhile; `conduit turns` shows whether the rewind was done")
