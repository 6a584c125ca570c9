// Package decision owns a gate's whole life: it is raised and previewed; a person decides;
// what the command would destroy is saved; the decision is audited; it is carried out; and
// the gate is forgotten. A server that is killed between two steps leaves the rest to Recover.
//
// How a decision is carried out depends on the gate's [gate.Hold]. A waiting hook fetches
// its own, through Await. Any other goes to the agent, or to the proposal's runner.
package decision

import (
	"context"
	"errors"
	"sync"

	"conduit/gate"
	"conduit/gate/rules"
	"conduit/internal/api"
	"conduit/internal/broadcast"
	"conduit/server/proposal"
	"conduit/workspace/history"
	"conduit/workspace/project"
)

// Agent is what a gate holds.
type Agent interface {
	Info() api.Agent
	// Surroundings returns where its commands run, and with what environment.
	Surroundings() (rules.Place, []string)
	// CheckDecision says why a decision would not reach it, if it would not.
	CheckDecision(g gate.Gate, outcome api.Outcome) error
	// CarryOut returns once the gate is no longer needed.
	CarryOut(g gate.Gate)
	// Refresh tells it that its gates have changed.
	Refresh()
}

// Proposals acts on what models ask for. It is a proposal.Runner.
type Proposals interface {
	Describe(gate.Proposal) (gate.Proposal, api.Gate, error)
	Obsolete(gate.Proposal) error
	CheckApproval(gate.Proposal, proposal.Approver) error
	Settle(context.Context, gate.Gate, *proposal.Approver) gate.Settled
}

// Deps are what a Service is built from.
type Deps struct {
	Gates     *gate.Queue
	Projects  *project.List
	History   *history.History
	Proposals Proposals
	// Agent returns nil if there is no such agent.
	Agent func(id string) Agent
	// Allow lets an approved gate's exact command, or its matching part, pass from now on.
	Allow func(g gate.Gate, part bool, by api.Decider) error

	// Changed is raised whenever a gate, an agent or a project changes.
	Changed *broadcast.Signal
	// Observe is told of each gate as it opens and as it closes, perhaps under an agent's lock.
	Observe func(g gate.Gate, by api.Decider)
	// Settled is told what has become of each proposal, with no lock held.
	Settled func(gate.Settled)
}

// Service is safe for concurrent use.
type Service struct {
	deps  Deps
	gates *gate.Queue
	// approving is held from an approval's save to its record, so that no gate gets two saves.
	approving sync.Mutex
}

// New returns a service. Call Recover once the agents are restored, and then Run.
func New(deps Deps) *Service { return &Service{deps: deps, gates: deps.Gates} }

// Raise opens a gate.
func (s *Service) Raise(g gate.Gate) gate.Gate {
	g = s.gates.Raise(g)
	s.deps.Observe(g, api.Decider{})
	return g
}

// Deny records a call that a policy has refused.
func (s *Service) Deny(g gate.Gate) gate.Gate {
	g.ID = s.gates.NewID()
	g.Outcome = api.Denied
	s.gates.Log(g, gate.ByPolicy)
	s.deps.Observe(g, gate.ByPolicy)
	return g
}

// NewID returns one for LetThrough.
func (s *Service) NewID() string { return s.gates.NewID() }

// LetThrough records a call that a rule has matched, and that was saved and run with no gate.
func (s *Service) LetThrough(g gate.Gate) {
	g.Outcome = api.LetThrough
	s.gates.Log(g, gate.ByConduit)
	s.deps.Observe(g, gate.ByConduit)
}

// Withdraw closes a gate whose question has gone, unless a person has been quicker.
func (s *Service) Withdraw(id, why string) (withdrawn bool) {
	_, withdrawn = s.withdraw(id, why)
	return withdrawn
}

func (s *Service) withdraw(id, why string) (gate.Gate, bool) {
	g, withdrawn := s.gates.Withdraw(id, why)
	if withdrawn {
		s.deps.Observe(g, gate.ByConduit)
	}
	return g, withdrawn
}

// Holding returns the gates that hold an agent, open or not. A proposal about it holds nothing.
func (s *Service) Holding(agentID string) []gate.Gate {
	return s.gates.Where(func(g gate.Gate) bool { return g.AgentID == agentID && g.Hold != gate.Proposed })
}

// Await returns a gate once it is closed.
func (s *Service) Await(ctx context.Context, id string) (gate.Gate, error) {
	return s.gates.Await(ctx, id)
}

// Finish forgets a closed gate.
func (s *Service) Finish(id string) { s.gates.Finish(id) }

// Saved reports whether the disk has every gate, or has refused it.
func (s *Service) Saved() bool { return s.gates.Saved() }

// Decide is the one path of a person's decision, typed or spoken.
func (s *Service) Decide(ctx context.Context, d api.Decision, by proposal.Approver) error {
	s.withdrawObsoleteProposals()
	g, err := s.gates.FindOpen(d.ID)
	if err != nil {
		return err
	}
	if g.Hold == gate.Proposed {
		return s.decideProposal(ctx, g, d, by)
	}
	a := s.deps.Agent(g.AgentID)
	if a == nil {
		return errors.New("the gate's agent is gone")
	}
	meant, _ := gate.Interpret(d, g.Gate) // the queue refuses what makes no sense
	if meant.Outcome == api.Approved {
		return s.approve(ctx, a, meant, by.Decider)
	}
	return s.decideHeld(a, g, d, by.Decider)
}

// approve saves what the command will destroy, and only then lets it run.
func (s *Service) approve(ctx context.Context, a Agent, d api.Decision, by api.Decider) error {
	s.approving.Lock()
	defer s.approving.Unlock()
	g, err := s.gates.FindOpen(d.ID) // another approval may have come first
	if err != nil {
		return err
	}
	saved, err := s.save(ctx, a, g)
	if err != nil {
		return err
	}
	if err := s.decideHeld(a, g, d, by); err != nil {
		saved.discard()
		return err
	}
	saved.runs()
	if d.Always {
		return s.deps.Allow(g, d.AlwaysPart, by)
	}
	return nil
}

func (s *Service) decideHeld(a Agent, g gate.Gate, d api.Decision, by api.Decider) error {
	defer a.Refresh()
	if err := a.CheckDecision(g, d.Outcome); err != nil {
		return err
	}
	g, err := s.record(d, by)
	if !g.IsOpen() {
		s.carryOut(a, g)
	}
	return err
}

// record audits a decision and closes its gate. The gate may be closed in spite of an error.
func (s *Service) record(d api.Decision, by api.Decider) (gate.Gate, error) {
	g, err := s.gates.Decide(d, by)
	if !g.IsOpen() {
		s.deps.Observe(g, by)
	}
	return g, err
}

func (s *Service) carryOut(a Agent, g gate.Gate) {
	if !g.Hold.AtHook() {
		a.CarryOut(g)
		s.gates.Finish(g.ID)
	}
}

// Recover finishes what the last server had decided and not carried out, and drops the
// gates of agents that are gone.
func (s *Service) Recover(ctx context.Context) {
	for _, g := range s.gates.Where(func(gate.Gate) bool { return true }) {
		switch a := s.deps.Agent(g.AgentID); {
		case g.Hold == gate.Proposed:
			s.recoverProposal(ctx, g)
		case a == nil:
			s.Withdraw(g.ID, "the agent is gone")
			s.Finish(g.ID)
		case !g.IsOpen():
			s.carryOut(a, g)
			a.Refresh()
		}
	}
}

// Run previews each new gate, and withdraws each proposal whose target goes, until ctx ends.
func (s *Service) Run(ctx context.Context) {
	previews := newPreviewer(s.preview)
	for ctx.Err() == nil {
		changed := s.deps.Changed.Next()
		s.withdrawObsoleteProposals()
		previews.start(ctx, s.gates.Where(lacksPreview))
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}

// RefreshNames gives the open gates the names that their agents and projects have now.
func (s *Service) RefreshNames() {
	for _, g := range s.gates.Where(gate.Gate.IsOpen) {
		agentName := g.Agent
		projectName := g.Project
		if a := s.deps.Agent(g.AgentID); a != nil {
			agentName = a.Info().Name
		}
		if home, err := s.deps.Projects.Find(g.ProjectID); err == nil {
			projectName = home.Name
		}
		if agentName != g.Agent || projectName != g.Project {
			s.gates.Amend(g.ID, func(shown *api.Gate) {
				shown.Agent = agentName
				shown.Project = projectName
			})
		}
	}
}
