package agent

import (
	"fmt"
	"slices"
	"time"

	"conduit/gate"
	"conduit/gate/policy"
	"conduit/gate/rules"
	"conduit/gate/screen"
	"conduit/internal/api"
)

// policyFresh is how old a policy may be on the path of output. A tool call is
// always judged by the files as they are.
const policyFresh = 100 * time.Millisecond

// judging is the policy that an agent's screen is read by.
type judging struct {
	watcher  *screen.Watcher
	policy   *policy.Policy
	policyAt time.Time
	// policyFaults say what is not in force where the agent works.
	policyFaults []string
}

func (a *Agent) watchAfresh() {
	a.judging = judging{watcher: screen.NewWatcher(a.place())}
	a.readPolicy()
}

func (a *Agent) readPolicy() *policy.Policy {
	if now := a.fleet.Policies.For(a.project()); now != a.policy {
		a.policy = now
		a.policyFaults = slices.Concat(now.Faults(), a.fleet.Policies.Unread(a.project(), a.Dir))
		a.watcher.Use(now)
	}
	a.policyAt = time.Now()
	return a.policy
}

func (a *Agent) judge(command string) rules.Verdict {
	return a.policy.JudgeCommand(command, a.place())
}

// deny records what a policy refuses, and returns what the agent is told.
func (a *Agent) deny(g api.Gate) (refusal string) {
	a.fleet.Gates.Deny(a.describe(gate.Gate{Gate: g}))
	return fmt.Sprintf("The user's policy forbids this (rule %s). %s Do not try it another way.", g.Rule, g.Reason)
}

func (a *Agent) policyFault() string {
	switch {
	case a.kind.personal() || len(a.policyFaults) == 0:
		return ""
	case len(a.policyFaults) == 1:
		return a.policyFaults[0]
	}
	return fmt.Sprintf("%s (and %d more: see `conduit policy check`)", a.policyFaults[0], len(a.policyFaults)-1)
}

// Surroundings returns where the agent's commands are judged to run, and with what
// environment it was started.
func (a *Agent) Surroundings() (rules.Place, []string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if process := a.pane.Process(); process != nil {
		return a.place(), process.Spec.Env
	}
	return a.place(), nil
}

func (a *Agent) place() rules.Place {
	place := rules.Place{Dir: a.Dir, Project: a.project().Dir, Protected: a.fleet.Paths.Protected()}
	if process := a.pane.Process(); process != nil {
		place.Home = api.Env(process.Spec.Env).Get("HOME")
	}
	return place
}
