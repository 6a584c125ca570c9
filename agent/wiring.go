package agent

import (
	"cmp"
	"time"

	"conduit/agent/adapter"
	"conduit/agent/controller"
	"conduit/agent/event"
	"conduit/agent/pane"
	"conduit/agent/watch"
	"conduit/gate"
	"conduit/gate/rules"
	"conduit/internal/api"
	"conduit/vterm"
)

// This file connects an agent's pane, its controller and the rest of the server. All of
// it runs under the agent's lock.

func (a *Agent) controllerDeps(kind adapter.Kind) controller.Deps {
	place := rules.Place{Dir: a.identity.Dir, Project: a.fleet.project(a.identity.ProjectID).Dir, Protected: a.fleet.deps.Paths.Protected()}
	if process := a.pane.Process(); process != nil {
		place.Home = api.Env(process.Spec.Env).Get("HOME")
	}
	return controller.Deps{
		AgentID: a.identity.ID, Kind: kind, Place: place,
		Terminal: paneTerminal{a.pane}, Gates: agentGates{a}, Listener: agentEvents{a},
	}
}

// paneObserver passes what the program prints to the controller.
type paneObserver struct{ agent *Agent }

func (o paneObserver) start() {
	a := o.agent
	notify := a.fleet.deps.Notify
	a.pane.Start(pane.Observer{
		Terminal: vterm.Handler{
			Scrolled:  func(line []byte) { a.controller.Scrolled(line) },
			Cleared:   func() { a.controller.Cleared() },
			Status:    o.stateReported,
			Title:     o.titleChanged,
			Bell:      o.bell,
			Notice:    o.notice,
			Clipboard: func(text string) { notify(api.Notice{Agent: a.identity.ID, Clipboard: text}) },
		},
		BeforeOutput: a.policy.RefreshIfStale,
		Printed:      func(output []byte) { a.log.add(output) },
		Output:       o.output,
		Ended:        o.ended,
	})
	a.painted.Raise()
}

func (o paneObserver) output() (changed bool) {
	a := o.agent
	a.controller.UsePolicy(a.policy.Current())
	stepAt := a.controller.Output(time.Now())
	a.painted.Raise()
	a.alarm.Set(stepAt)
	if !stepAt.IsZero() {
		a.stepOnceSettled()
	}
	return !stepAt.IsZero()
}

func (o paneObserver) bell() {
	o.markRang()
	o.agent.fleet.deps.Notify(api.Notice{Agent: o.agent.identity.ID, Bell: true})
}

// noticeGap is the least time between two notices of one pane. Those between are dropped.
const noticeGap = time.Second

func (o paneObserver) notice(text string) {
	a := o.agent
	o.markRang()
	if time.Since(a.noticedAt) >= noticeGap {
		a.noticedAt = time.Now()
		a.fleet.deps.Notify(api.Notice{Agent: a.identity.ID, FromPane: text})
	}
}

func (o paneObserver) markRang() {
	a, now := o.agent, time.Now()
	unseen := a.viewers == 0 && !a.rang
	if unseen || now.Sub(a.rangAt) >= noticeGap {
		a.rang = a.viewers == 0
		a.rangAt = now
		a.alarm.Set(now)
	}
}

// stepOnceSettled sets a timer that, unlike the alarm, each call puts off.
func (a *Agent) stepOnceSettled() {
	if a.settled == nil {
		a.settled = time.AfterFunc(watch.SettleAfter, a.Refresh)
		return
	}
	a.settled.Reset(watch.SettleAfter)
}

func (o paneObserver) stateReported(vterm.Status) {
	now := time.Now()
	o.agent.stateReported = true
	o.agent.controller.StateReported(now)
	o.agent.alarm.Set(now)
}

func (o paneObserver) titleChanged(string) {
	now := time.Now()
	matters := o.agent.controller.TitleChanged(now)
	if matters {
		o.agent.alarm.Set(now)
	}
}

func (o paneObserver) ended(exitCode int) {
	a := o.agent
	now := time.Now()
	if a.controller.Exited() {
		return // the last server saw it
	}
	if a.process.ShellAgent.PID != 0 {
		a.noticeShellAgent(now, shellAgent{}, nil)
	}
	a.controller.Exit(now, exitCode)
	a.step(now)
	a.closeIfPlaced(exitCode)
}

// agentGates implements controller.Gates.
type agentGates struct{ agent *Agent }

func (g agentGates) All() []gate.Gate             { return g.queue().Holding(g.agent.identity.ID) }
func (g agentGates) Raise(r gate.Gate) gate.Gate  { return g.queue().Raise(g.describe(r)) }
func (g agentGates) Deny(r gate.Gate) gate.Gate   { return g.queue().Deny(g.describe(r)) }
func (g agentGates) Withdraw(id, why string) bool { return g.queue().Withdraw(id, why) }
func (g agentGates) Finish(id string)             { g.queue().Finish(id) }
func (g agentGates) Saved() bool                  { return g.queue().Saved() }
func (g agentGates) queue() Decisions             { return g.agent.fleet.deps.Decisions }

// describe says whose gate it is.
func (g agentGates) describe(r gate.Gate) gate.Gate {
	a := g.agent
	r.AgentID = a.identity.ID
	r.Agent = a.name
	r.ProjectID = a.identity.ProjectID
	r.Project = a.fleet.project(r.ProjectID).Name
	r.Task = a.controller.Stored().Conversation.Task
	if r.Hold == gate.Freeze {
		r.Dir = a.probe().workingDir() // no probe has run for this output
	}
	r.Dir = cmp.Or(r.Dir, a.location.dir, a.identity.Dir)
	return r
}

// agentEvents implements controller.Listener.
type agentEvents struct{ agent *Agent }

func (l agentEvents) Emit(e event.Event) {
	a := l.agent
	e.AgentID = a.identity.ID
	e.Agent = a.name
	e.ProjectID = a.identity.ProjectID
	e.AgentKind = a.controller.Kind().Name
	e.Dir = a.startDir()
	e.Unhooked = a.controller.Kind().Adapter == nil
	if e.Kind == event.Left {
		_, e.Used = a.usage.Stored()
	}
	a.fleet.deps.Listener(e)
	if e.Kind == event.Paused && a.controller.Kind().CountTokens != nil {
		go a.Usage() // it may have hit a limit
	}
}

func (l agentEvents) Scrolled(line []byte) {
	l.agent.fleet.deps.Reader.Scrolled(l.agent.identity.ID, line)
}

func (l agentEvents) Showing(lines []string) {
	l.agent.fleet.deps.Reader.Showing(l.agent.identity.ID, lines)
}
