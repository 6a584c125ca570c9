package controller

import (
	"slices"
	"strings"
	"time"

	"conduit/agent/adapter"
	"conduit/agent/event"
	"conduit/agent/inbox"
	"conduit/agent/status"
	"conduit/gate"
	"conduit/gate/screen"
	"conduit/internal/api"
)

// This file takes in what the program prints. It is on the path of every byte, so it
// does only what cannot wait for the next Step.

// stepWhileStreaming spares a pane that never rests, such as one with a spinner, most of its steps.
const stepWhileStreaming = 2 * time.Second

// Output follows each piece of output. It returns when to Step, or zero if the text is as it
// was. Step too when watch.SettleAfter has passed since the text last changed.
func (c *Controller) Output(now time.Time) (stepAt time.Time) {
	change := c.text.Output(now, c.deps.Terminal.Text())
	if !change.Changed {
		return time.Time{}
	}
	if change.Switched {
		c.draft.Clear() // such as the q that ended a pager
	}
	raised := c.raiseFindings(now, change.Findings)
	beganWork := c.status.SawText(now, c.lastInput)
	c.streaming = change.Continues && !raised && !c.awaitsScreen()
	if raised || beganWork {
		return now
	}
	if c.streaming {
		return now.Add(stepWhileStreaming)
	}
	return now.Add(inbox.EnterAfter)
}

// awaitsScreen reports whether something may happen before the text has settled.
func (c *Controller) awaitsScreen() bool {
	return c.inbox.Busy() || c.dialog.Pressing() || c.status.View().Reported == status.Blocked || c.state() != api.Running
}

// Scrolled takes a line that has left the screen.
func (c *Controller) Scrolled(line []byte) {
	c.text.Scrolled(line)
	if !c.deps.Kind.Personal() {
		c.deps.Listener.Scrolled(line)
	}
}

// Cleared says that the program has erased the history.
func (c *Controller) Cleared() { c.text.Cleared() }

// Resized says that the terminal has a new size.
func (c *Controller) Resized(now time.Time) {
	c.lastInput = now
	c.text.Resized(c.deps.Terminal.Text())
}

// StateReported says that the program, or a subagent of it, has given its state by OSC 7501.
func (c *Controller) StateReported(now time.Time) {
	if c.deps.Kind.Name != adapter.Shell {
		activity, message := c.deps.Terminal.Reported()
		c.status.ReportsItself()
		c.applyChange(now, c.status.Report(now, activity, message))
	}
}

// TitleChanged reads the window title. It reports whether this kind says anything there.
func (c *Controller) TitleChanged(now time.Time) (matters bool) {
	kind := c.deps.Kind
	title := c.deps.Terminal.Title()
	if kind.StateInTitle != nil {
		c.applyChange(now, c.status.ReportTitle(now, kind.StateInTitle(title)))
	}
	if kind.Native {
		c.note = title
	}
	return kind.StateInTitle != nil || kind.Native || c.status.View().FromHook
}

// applyChange tells the other machines of a new reported state.
func (c *Controller) applyChange(now time.Time, change status.Change) {
	if change.From == status.Blocked {
		c.dialog.HookDone()
		c.withdrawWhere(askedBesideDialog, questionGone)
	}
	switch change.To {
	case status.Done:
		c.inbox.ModelHasRead()
	case status.Failed:
		c.inbox.TurnBegan()
	case status.Working:
		c.inbox.TurnBegan()
		c.replaying = false
	case status.Idle:
		if change.From == status.Working {
			c.draft.Interrupt(now)
		}
	}
	c.noteReport(change)
	if change.Replied {
		c.emit(event.Replied, "")
	}
	if change.From == status.Working {
		c.emit(event.Paused, "")
	}
}

// maxShown is how many of a burst of risky lines one gate spells out.
const maxShown = 200

// raiseFindings freezes an agent that has no hook and has printed risky commands.
func (c *Controller) raiseFindings(now time.Time, findings []screen.Finding) (raised bool) {
	if len(findings) == 0 || c.guard() == api.GuardNone || c.stopping || c.replaying || c.Exited() {
		return false
	}
	if c.status.View().Hooked && !c.policy.ScreenAlways() {
		for _, finding := range findings {
			c.emit(event.Mentioned, finding.Line)
		}
		return false
	}
	findings = c.notAskedYet(now, findings)
	for burst := range slices.Chunk(findings, maxShown) {
		var commands []string
		for _, finding := range burst {
			commands = append(commands, finding.Command)
		}
		verdict := burst[0].Verdict
		text := strings.Join(commands, "\n")
		c.freeze.at(api.Gate{
			Source: api.SourceScreen, Text: text, Command: text, Rule: verdict.Rule, Reason: verdict.Reason, Part: verdict.Part,
		})
	}
	return len(findings) > 0
}

// notAskedYet drops the findings that the person is being asked about already.
func (c *Controller) notAskedYet(now time.Time, findings []screen.Finding) (fresh []screen.Finding) {
	asked := map[string]bool{}
	for _, g := range c.openGates() {
		for command := range strings.SplitSeq(g.Text, "\n") {
			asked[command] = true
		}
	}
	prompt := c.question(now)
	for _, f := range findings {
		waitsByItself := prompt.Command != "" && strings.Contains(prompt.Command, f.Verdict.Part)
		if !asked[f.Command] && !waitsByItself && !c.guarded.Shows(f.Verdict.Matches) {
			fresh = append(fresh, f)
		}
		asked[f.Command] = true
	}
	return fresh
}

// withdrawWhere closes the open gates that match. A hook that waits at one sees that, and leaves.
func (c *Controller) withdrawWhere(match func(gate.Gate) bool, why string) {
	for _, g := range c.openGates() {
		if !match(g) {
			continue
		}
		withdrawn := c.deps.Gates.Withdraw(g.ID, why)
		if withdrawn && !g.Hold.AtHook() {
			c.deps.Gates.Finish(g.ID)
		}
	}
}
