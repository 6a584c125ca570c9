// Package proposal puts what a model asks for to the person, and carries out what
// they approve.
//
// An approval here is the one path by which a model's words reach an agent. A
// proposal whose target goes is withdrawn. If a server ends in the middle of one, the
// next finishes it, and no recipient gets its message twice.
package proposal

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"

	"conduit/agent"
	"conduit/gate"
	"conduit/internal/api"
	"conduit/internal/broadcast"
	"conduit/workspace/project"
)

// Desk handles every proposal. It is safe for concurrent use.
type Desk struct {
	Gates    *gate.Queue
	Fleet    *agent.Fleet
	Projects *project.List
	Changed  *broadcast.Signal
	// Proposers, which is filled before Tend, hear what becomes of their proposals. No
	// lock is held for them, but the person may be waiting.
	Proposers map[gate.Proposer]func(gate.Settled)

	// closing is held to answer or withdraw a proposal.
	closing sync.Mutex
}

// Approver is the person who decides, in whose surroundings an agent is started.
type Approver struct {
	api.Decider
	Env   []string
	Start func(context.Context, api.NewAgent) (api.Agent, error)
}

// Propose puts a model's proposal to the person, and returns at once. Its errors
// are fit to show the model.
func (d *Desk) Propose(p gate.Proposal) (id string, err error) {
	if p, err = p.Tidy(); err != nil {
		return "", err
	}
	shown, err := d.spellOut(&p)
	if err != nil {
		return "", err
	}
	if err := d.moot(p); err != nil {
		return "", err
	}
	g, err := d.Gates.Propose(p, shown)
	return g.ID, err
}

// Tend finishes those that the last server left decided, and from then on
// withdraws those whose target goes. The fleet must have been restored.
func (d *Desk) Tend() {
	for _, g := range d.Gates.Where(func(g gate.Gate) bool { return g.Proposal != nil && !g.IsOpen() }) {
		d.settleUnattended(g.ID)
	}
	go func() {
		for {
			changed := d.Changed.Next()
			d.withdrawMoot()
			<-changed
		}
	}()
}

func (d *Desk) settleUnattended(id string) {
	if err := d.settle(context.Background(), id, nil); err != nil {
		slog.Warn("finish a proposal", "id", id, "err", err)
	}
}

func (d *Desk) withdrawMoot() {
	// One at a time, so that a person's answer is never settled here, without them.
	d.closing.Lock()
	defer d.closing.Unlock()
	for _, g := range d.Gates.Where(func(g gate.Gate) bool { return g.Proposal != nil && g.IsOpen() }) {
		if why := d.moot(*g.Proposal); why != nil {
			d.Gates.Withdraw(g.ID, why.Error())
			go d.settleUnattended(g.ID)
		} else if a := d.Fleet.ByID(g.AgentID); a != nil && a.Info().Name != g.Agent {
			d.Gates.Amend(g.ID, func(g *api.Gate) { g.Agent = a.Info().Name })
		}
	}
}

// Decide records a person's answer to p, and carries it out.
func (d *Desk) Decide(ctx context.Context, p gate.Proposal, answer api.Decision, by Approver) error {
	d.withdrawMoot()
	if answer.Outcome == api.Approved && p.Action == gate.CreateAgent {
		if _, err := d.Fleet.Check(newAgent(p), by.Env); err != nil {
			return fmt.Errorf("proposal %s stays open: %w", answer.ID, err)
		}
	}
	d.closing.Lock()
	g, err := d.Gates.Decide(answer, by.Decider)
	d.closing.Unlock()
	if g.IsOpen() {
		return err
	}
	return errors.Join(err, d.settle(context.WithoutCancel(ctx), g.ID, &by))
}
