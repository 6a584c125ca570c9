// Package agent hosts coding agents. A [Fleet] starts and lists them. An [Agent] is the
// lock and the timer around one pane and its controller, which has the logic.
//
// Whatever needs the disk or /proc is done before the lock is taken (probe.go) or after
// it is let go (record.go), so a slow disk stops no pane. There are two exceptions: the
// pane's journal, and the freeze that must come before the next byte is parsed. An idle
// agent costs no timer and no wake-up.
package agent

import (
	"cmp"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"conduit/agent/adapter"
	"conduit/agent/controller"
	"conduit/agent/pane"
	"conduit/internal/api"
	"conduit/internal/broadcast"
	"conduit/store"
)

// Agent is one program in one pane. It is safe for concurrent use.
type Agent struct {
	fleet    *Fleet
	identity identity
	file     *recordFile
	policy   *policyCache
	usage    *usageMeter
	alarm    *alarm
	guard    *commandGuard
	info     atomic.Pointer[api.Agent]
	painted  broadcast.Signal

	// mu guards the rest. The pane holds it while it parses output.
	mu         sync.Mutex
	pane       *pane.Pane
	controller *controller.Controller
	name       string
	base       string
	port       api.Port
	process    processRecord
	location   location
	// command is the program in the foreground of a shell.
	command string
	// viewers counts the clients that have the pane in focus.
	viewers int
	// keyboards counts the viewers whose terminals have the focus.
	keyboards int
	// rang means that the pane has rung or sent a notice since it was last in focus.
	rang bool
	// rangAt and news are for named people, who each have their own marks.
	rangAt time.Time
	news   api.News
	// noticedAt is when a notice of the pane's was last passed on.
	noticedAt time.Time
	log       outputLog
	// stateReported means that OSC 7501 has come since the last probe. In a shell pane it
	// may be from an agent that has not been noticed yet.
	stateReported bool
	// settled fires when the text has stopped changing.
	settled *time.Timer
	// flushScreenAt is when a screen that the disk has refused may be written again.
	flushScreenAt time.Time
	removed       bool
}

// Info is the agent as clients see it. It never waits for the agent's lock.
func (a *Agent) Info() api.Agent {
	info := *a.info.Load()
	info.Project = a.fleet.project(info.ProjectID).Name
	info.Flag = a.fleet.deps.FlagOf(info.ID)
	info.Result = a.fleet.deps.ResultOf(info.ID)
	return info
}

// Refresh works out what follows from a change outside the agent, such as to its gates.
func (a *Agent) Refresh() { a.update(func(time.Time) {}) }

// update runs a change under the lock, with fresh facts, and works out what follows from
// it. Output and keys cannot wait for a probe: they take the lock, and set the alarm.
func (a *Agent) update(change func(now time.Time)) {
	asked, found := a.lockWithFacts()
	defer a.mu.Unlock()
	now := time.Now()
	a.learn(now, found)
	change(now)
	a.step(now)
	if a.probe() != asked && !a.removed {
		a.alarm.Set(now) // other facts matter now
	}
}

// lockWithFacts probes with no lock held, and returns with it held.
func (a *Agent) lockWithFacts() (probe, facts) {
	a.mu.Lock()
	for {
		asked := a.probe()
		a.mu.Unlock()
		a.policy.RefreshIfStale()
		found := asked.run(a.fleet.trust)
		a.mu.Lock()
		if a.probe() == asked {
			return asked, found
		}
	}
}

func (a *Agent) step(now time.Time) {
	if a.removed {
		return
	}
	a.file.Set(a.record())
	a.alarm.Set(a.controller.Step(now, a.file.Saved()))
	a.file.Set(a.record())
	a.flushScreen(now)
	a.publish(now)
}

// flushScreen stores a screen that the disk has refused.
func (a *Agent) flushScreen(now time.Time) {
	if !now.Before(a.flushScreenAt) {
		if err := a.pane.Flush(); err == nil {
			return
		}
		a.flushScreenAt = now.Add(store.RetryAfter)
	}
	a.alarm.Set(a.flushScreenAt)
}

// publish replaces what Info returns, and tells the clients if it has changed.
func (a *Agent) publish(now time.Time) {
	info := a.controller.Info()
	info.ID = a.identity.ID
	info.ProjectID = a.identity.ProjectID
	info.Dir = a.identity.Dir
	info.Name = a.name
	info.Base = a.base
	info.Group = a.identity.Group
	info.Placement = a.identity.Placement
	info.Beside = a.identity.Beside
	info.Command = a.shellCommand(info)
	info.Port = a.port
	info.PID = a.process.PID
	info.CommandGuard = a.process.GuardFolder != "" && !a.process.Sandboxed
	info.Branch = a.location.branch
	info.Rang = a.rang
	info.RangAt = a.rangAt
	info.Log = a.log.file.Path
	info.Warning = cmp.Or(a.file.Warning(), info.Warning)
	if !a.controller.Kind().Personal() {
		info.Warning = cmp.Or(info.Warning, a.lastingWarning())
	}
	info.Warning = strings.Trim(info.Warning+"; "+a.log.warning(), "; ")
	limited, until := a.usage.Limited(now)
	info.Limited = limited
	a.alarm.Set(until)

	last := a.info.Load()
	info.News = nextNews(a.news, last, info, now)
	if info.News != a.news {
		a.news = info.News
		a.file.Set(a.record())
	}
	info.Since = now
	if last != nil && last.State == info.State {
		info.Since = last.Since
	}
	if last == nil || !last.Equal(info) {
		a.info.Store(&info)
		a.fleet.deps.Changed.Raise()
	}
}

// lastingWarning says what is wrong with the policy and with the guard. Neither passes
// by itself, so neither may hide the other.
func (a *Agent) lastingWarning() string {
	guard := a.process.GuardWarning
	if a.controller.HookMissing() && !strings.Contains(guard, adapter.ScreenIsRead) {
		guard = strings.TrimSuffix("no hook: it did not load Conduit's, as when managed settings forbid that, "+adapter.ScreenIsRead+"; "+guard, "; ")
	}
	return strings.Trim(a.policy.Warning()+"; "+guard, "; ")
}
