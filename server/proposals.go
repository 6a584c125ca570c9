package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"

	"conduit/agent"
	"conduit/gate"
	"conduit/project"
	"conduit/wire"
)

// propose puts a model's proposal to the person, and returns at once. Its errors
// are fit to show the model.
func (s *server) propose(p gate.Proposal) (id string, err error) {
	if p, err = p.Tidy(); err != nil {
		return "", err
	}
	shown, err := s.spellOut(&p)
	if err != nil {
		return "", err
	}
	if err := s.moot(p); err != nil {
		return "", err
	}
	g, err := s.gates.Propose(p, shown)
	return g.ID, err
}

// onSettled has hear told what becomes of each of a proposer's proposals. Call it
// while the server loads. No lock is held for hear, but the person may wait for it.
func (s *server) onSettled(by gate.Proposer, hear func(gate.Settled)) {
	s.supervision.proposers = append(s.supervision.proposers, proposer{by, hear})
}

type proposer struct {
	by   gate.Proposer
	hear func(gate.Settled)
}

// spellOut fixes a proposal's targets, and says what the person is shown.
func (s *server) spellOut(p *gate.Proposal) (shown wire.Gate, err error) {
	if a := s.fleet.ByID(p.AgentID); a != nil {
		info := a.Info()
		p.ProjectID = info.ProjectID
		shown = wire.Gate{Agent: info.Name, AgentID: info.ID, Task: info.Task, Dir: info.Dir}
	}
	home, _ := s.projects.Find(p.ProjectID) // moot refuses one that is needed and missing
	shown.Project, shown.Text, p.Recipients = home.Name, p.Message, nil

	switch p.Action {
	case gate.MessageAgent:
		p.Recipients = []string{p.AgentID}
	case gate.Broadcast:
		var names []string
		for _, a := range s.fleet.In(home.ID) {
			if info := a.Info(); unreachable(info) == nil {
				p.Recipients, names = append(p.Recipients, info.ID), append(names, info.Name)
			}
		}
		shown.Agent, shown.Dir = strings.Join(names, ", "), home.Dir
	case gate.CreateProject:
		if !filepath.IsAbs(p.Dir) {
			return shown, fmt.Errorf("the directory %q is not an absolute path", p.Dir)
		}
		err, p.Dir = project.CheckDir(p.Dir), project.Root(p.Dir)
		shown.Dir, shown.Text = p.Dir, "Add "+p.Dir+" as a project"+named(p.Name)
	case gate.CreateAgent:
		err, p.Dir = s.checkCreatable(*p), home.Dir
		shown.Agent, shown.Dir, shown.Text = p.Name, p.Dir, "Start a new "+p.Kind+" agent"+named(p.Name)+" in "+home.Name
		if p.Worktree {
			shown.Text += ", in a worktree of its own"
		}
		if p.Message != "" {
			shown.Text += ", and send it:\n" + p.Message
		}
	case gate.StartAgent:
		shown.Text = "Start " + shown.Agent + " again"
	case gate.StopAgent:
		shown.Text = "Stop " + shown.Agent
	default:
		err = fmt.Errorf("there is no action %q", p.Action)
	}
	if err == nil && p.Name != "" {
		err = project.CheckName(p.Name, func(name string) bool {
			return p.Action == gate.CreateAgent && slices.ContainsFunc(s.fleet.In(home.ID), func(a *agent.Agent) bool { return a.Info().Name == name })
		})
	}
	return shown, err
}

// checkCreatable refuses an agent that no approval could start. Whether its program
// is installed depends on the approver's environment, and is checked then.
func (s *server) checkCreatable(p gate.Proposal) error {
	kinds, err := s.fleet.Kinds(nil)
	var names []string
	for _, kind := range kinds {
		if kind.Name != agent.Exec { // a proposal carries no command
			names = append(names, kind.Name)
		}
	}
	switch {
	case err == nil && !slices.Contains(names, p.Kind):
		return fmt.Errorf("no kind of agent named %q can be proposed; the kinds are %s", p.Kind, strings.Join(names, ", "))
	case p.Kind == agent.Shell && p.Message != "":
		return errors.New("a shell takes no prompt")
	}
	return err
}

func named(name string) string {
	if name == "" {
		return ""
	}
	return " named " + name
}

func unreachable(a wire.Agent) error {
	switch {
	case a.State == wire.Exited:
		return fmt.Errorf("%s has exited", a.Name)
	case a.Guard == wire.GuardNone:
		return fmt.Errorf("%s is a shell, which takes no messages", a.Name)
	}
	return nil
}

// moot says why a proposal has nothing to act on, if that is so.
func (s *server) moot(p gate.Proposal) error {
	switch p.Action {
	case gate.CreateProject:
		if known, ok := s.projects.At(p.Dir); ok {
			return fmt.Errorf("%s is the project %s already", p.Dir, known.Name)
		}
		return nil
	case gate.CreateAgent:
		_, err := s.projects.Find(p.ProjectID)
		return err
	case gate.Broadcast:
		if !slices.ContainsFunc(s.fleet.List(), func(a wire.Agent) bool { return slices.Contains(p.Recipients, a.ID) && unreachable(a) == nil }) {
			return errors.New("no agent is there to get the message")
		}
		return nil
	}
	a := s.fleet.ByID(p.AgentID)
	if a == nil {
		return errors.New("the agent is gone")
	}
	switch info := a.Info(); {
	case p.Action == gate.MessageAgent, p.Action == gate.StopAgent && info.State == wire.Exited:
		return unreachable(info)
	case p.Action == gate.StartAgent && info.State != wire.Exited:
		return fmt.Errorf("%s is running", info.Name)
	}
	return nil
}

// tendProposals finishes those that the last server left decided, and from then on
// withdraws those whose target goes. The fleet must have been restored.
func (s *server) tendProposals() {
	for _, g := range s.gates.Where(func(g gate.Gate) bool { return g.Proposal != nil && !g.IsOpen() }) {
		s.settleUnattended(g.ID)
	}
	go func() {
		for {
			changed := s.changed.Next()
			s.withdrawMoot()
			<-changed
		}
	}()
}

func (s *server) settleUnattended(id string) {
	if err := s.settle(context.Background(), id, nil); err != nil {
		slog.Warn("finish a proposal", "id", id, "err", err)
	}
}

func (s *server) withdrawMoot() {
	// One at a time, so that a person's answer is never settled here, without them.
	s.supervision.closing.Lock()
	defer s.supervision.closing.Unlock()
	for _, g := range s.gates.Where(func(g gate.Gate) bool { return g.Proposal != nil && g.IsOpen() }) {
		if why := s.moot(*g.Proposal); why != nil {
			s.gates.Withdraw(g.ID, why.Error())
			go s.settleUnattended(g.ID)
		} else if a := s.fleet.ByID(g.AgentID); a != nil && a.Info().Name != g.Agent {
			s.gates.Amend(g.ID, func(g *wire.Gate) { g.Agent = a.Info().Name })
		}
	}
}

// decideProposal records a person's answer. An approval here is the one path by
// which a model's words reach an agent.
func (s *session) decideProposal(ctx context.Context, p gate.Proposal, d wire.Decision, by wire.Decider) error {
	s.withdrawMoot()
	if d.Outcome == wire.Approved && p.Action == gate.CreateAgent {
		if _, err := s.fleet.Check(newAgent(p), s.hello.Env); err != nil {
			return fmt.Errorf("proposal %s stays open: %w", d.ID, err)
		}
	}
	s.supervision.closing.Lock()
	g, err := s.gates.Decide(d, by)
	s.supervision.closing.Unlock()
	if g.IsOpen() {
		return err
	}
	return errors.Join(err, s.settle(context.WithoutCancel(ctx), g.ID, s))
}

func newAgent(p gate.Proposal) wire.NewAgent {
	return wire.NewAgent{Kind: p.Kind, Name: p.Name, Project: p.ProjectID, Dir: p.Dir, Worktree: p.Worktree}
}

// settle carries out a closed proposal if it was approved, and tells its proposer.
// The approver is nil if they spoke to an earlier server.
func (s *server) settle(ctx context.Context, id string, approver *session) error {
	g, err := s.gates.Claim(id)
	if err != nil {
		return err
	}
	done := gate.Settled{ID: id, Proposal: *g.Proposal, Text: g.Text, Outcome: g.Outcome, Words: g.Words}
	if g.Outcome == wire.Approved {
		if done.Err = s.enact(ctx, &done.Proposal, approver); done.Err == nil {
			done.Posted, done.Err = s.postApproved(done.Proposal)
		}
	}
	for _, p := range s.supervision.proposers {
		if p.by == done.By {
			p.hear(done)
		}
	}
	if done.Err != nil {
		return fmt.Errorf("proposal %s is approved, but: %w", id, done.Err)
	}
	return nil
}

// enact does all of a proposal but its message, and notes in it what was created.
func (s *server) enact(ctx context.Context, p *gate.Proposal, approver *session) error {
	if err := s.moot(*p); err != nil {
		return err
	}
	if approver == nil && (p.Action == gate.CreateAgent || p.Action == gate.StartAgent) {
		return errors.New("the server restarted, and lost the environment to start the agent with")
	}
	switch p.Action {
	case gate.CreateProject:
		made, err := s.projects.Open(p.Dir, p.Name)
		p.ProjectID = made.ID
		return err
	case gate.CreateAgent:
		made, err := approver.startAgent(ctx, newAgent(*p))
		if p.AgentID = made.ID; p.Message != "" {
			p.Recipients = []string{made.ID}
		}
		return err
	case gate.StartAgent:
		return s.withID(p.AgentID, func(a *agent.Agent) error { return a.Restart(ctx, approver.hello.Env) })
	case gate.StopAgent:
		return s.withID(p.AgentID, func(a *agent.Agent) error { return a.Stop(ctx) })
	}
	return nil
}

func (s *server) postApproved(p gate.Proposal) (posted map[string]string, err error) {
	posted = map[string]string{}
	for _, id := range p.Recipients {
		err = errors.Join(err, s.withID(id, func(a *agent.Agent) error {
			messageID, err := a.Post(p.Label, p.Message)
			if err == nil {
				posted[id] = messageID
			}
			return err
		}))
	}
	return posted, err
}

func (s *server) withID(agentID string, act func(*agent.Agent) error) error {
	a := s.fleet.ByID(agentID)
	if a == nil {
		return errors.New("the agent is gone")
	}
	return act(a)
}
