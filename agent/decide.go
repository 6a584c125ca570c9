package agent

import (
	"cmp"
	"fmt"

	"conduit/gate"
	"conduit/internal/api"
)

// Decide records a person's answer to one of the agent's gates, and carries it out.
func (a *Agent) Decide(d api.Decision, by api.Decider) error {
	defer a.edit()()
	for _, g := range a.openGates() {
		if g.ID == d.ID && readFromScreen(g) {
			if err := a.answerable(g, d.Outcome); err != nil {
				return err
			}
		}
	}
	g, err := a.fleet.Gates.Decide(d, by)
	if !g.IsOpen() {
		a.carryOut(g)
	}
	return err
}

func (a *Agent) carryOut(g gate.Gate) {
	switch {
	case g.Request != "":
		return // the hook that waits there collects it
	case g.Rule == messageRule:
		a.answerByMessage(g)
		a.saveAhead()
	case readFromScreen(g):
		a.answer(g)
		a.saveAhead()
	default:
		if g.Outcome == api.Rejected || g.Outcome == api.Answered {
			a.abort()
			a.enqueueFor(g.ID, FromConduit, refusal(g))
			a.saveAhead()
		}
		a.thaw()
	}
	a.fleet.Gates.Collect(g.ID)
}

// refusal is what an agent is told of a gate that did not let it through.
func refusal(g gate.Gate) string {
	what := "that command"
	if g.Source == api.SourceSupervisor {
		what = "what you were doing"
	}
	switch {
	case g.Outcome == api.Answered:
		return "The user did not allow " + what + ", and says: " + g.Words
	case g.Outcome == api.Withdrawn:
		return "The command was not run: " + cmp.Or(g.Words, "its gate was withdrawn") + "."
	case g.Words != "":
		return "The user rejected " + what + ". Stop, and do not try it another way. Their reason: " + g.Words
	}
	return fmt.Sprintf("The user rejected %s (rule %s). Stop, do not try it another way, and wait for their instructions.", what, g.Rule)
}

func (a *Agent) raise(g gate.Gate) gate.Gate { return a.fleet.Gates.Raise(a.describe(g)) }

func (a *Agent) describe(g gate.Gate) gate.Gate {
	g.AgentID, g.Agent, g.Project, g.Task = a.ID, a.Name, a.project().Name, a.Task
	g.ProjectID, g.Dir = a.ProjectID, cmp.Or(g.Dir, a.workingDir())
	return g
}

// gates are the agent's gates, including those decided and not yet carried out.
func (a *Agent) gates() []gate.Gate {
	return a.fleet.Gates.Where(a.holds)
}

// holds leaves out proposals, which are about an agent and do not hold it.
func (a *Agent) holds(g gate.Gate) bool { return g.AgentID == a.ID && g.Source != api.SourceProposal }

func (a *Agent) openGates() []gate.Gate {
	return a.fleet.Gates.Where(func(g gate.Gate) bool { return a.holds(g) && g.IsOpen() })
}

func (a *Agent) withdraw(id, why string) {
	a.fleet.Gates.Withdraw(id, why)
	a.fleet.Gates.Collect(id)
}

func (a *Agent) withdrawAll(why string) {
	for _, g := range a.gates() {
		a.withdraw(g.ID, why)
	}
}

func (a *Agent) project() api.Project {
	project, _ := a.fleet.Projects.Find(a.ProjectID) // a project outlives its agents
	return project
}
