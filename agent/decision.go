package agent

import (
	"time"

	"conduit/gate"
	"conduit/gate/rules"
	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/ptyhost"
)

// CheckDecision says why a decision would not reach what an open gate holds, if it would not.
func (a *Agent) CheckDecision(g gate.Gate, outcome api.Outcome) (err error) {
	a.update(func(now time.Time) { err = a.controller.CheckDecision(now, a.name, g, outcome) })
	return err
}

// CarryOut gives the agent a decision that no hook waits for. When it returns, the
// agent's own file has all that is left to do, and the gate can be forgotten.
func (a *Agent) CarryOut(g gate.Gate) {
	if g.Hold == gate.Freeze && g.Outcome != api.Approved {
		a.killRiskyProcesses()
	}
	var trustsFolder bool
	a.update(func(now time.Time) { trustsFolder = a.controller.CarryOut(now, g) })
	_ = a.file.Flush() // a full disk holds no decision up
	if trustsFolder {
		a.fleet.trust.Add(a.WorkingDir())
		for _, other := range a.fleet.In(a.identity.ProjectID) {
			other.alarm.Set(time.Now()) // it may be at the same menu
		}
	}
	if g.Hold == gate.Freeze {
		a.update(func(now time.Time) {
			if a.controller.Frozen() {
				a.controller.Release(now, g.ID)
			}
		})
	}
}

// killRiskyProcesses must come before the thaw, or the command would run.
func (a *Agent) killRiskyProcesses() {
	a.mu.Lock()
	p := a.probe()
	place := a.controller.Place()
	a.mu.Unlock()
	if p.process == nil {
		return
	}
	for _, pid := range p.process.Tree().PIDs() {
		if pid == p.process.PID || pid == p.shellAgent.PID {
			continue
		}
		command := textfmt.ShellCommand(programOf(pid)...)
		if a.policy.Current().JudgeCommand(command, place).Action != rules.Pass {
			ptyhost.Tree(pid).Kill()
		}
	}
}

// Freeze stops the agent's whole tree at a supervisor gate, unless it is frozen
// already. The text is what was found risky, and the reason says why.
func (a *Agent) Freeze(text, reason string) {
	a.update(func(time.Time) { a.controller.FreezeForSupervisor(text, reason) })
}

// SetNeed marks the agent as needing the person, until it is next typed to or sent a
// message. An empty why takes the mark off.
func (a *Agent) SetNeed(why string) {
	a.update(func(time.Time) { a.controller.SetNeed(why) })
}

// Surroundings returns where the agent's commands are judged to run, and with what
// environment it was started.
func (a *Agent) Surroundings() (rules.Place, []string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if process := a.pane.Process(); process != nil {
		return a.controller.Place(), process.Spec.Env
	}
	return a.controller.Place(), nil
}
