package controller

import (
	"fmt"
	"slices"
	"time"

	"conduit/agent/adapter"
	"conduit/agent/event"
	"conduit/agent/status"
	"conduit/internal/api"
)

// Stopping notes that Conduit is about to end the program. If suspend is set, that is
// because Conduit itself ends.
func (c *Controller) Stopping(suspend bool) {
	c.stopping = true
	if suspend {
		c.status.Suspend()
	}
}

// Stopped reports whether Conduit has ended the program, or is about to.
func (c *Controller) Stopped() bool { return c.stopping }

// Exit notes the program's end. Its messages wait for a restart.
func (c *Controller) Exit(now time.Time, code int) {
	c.leave(now)
	c.status.Exit(code, c.stopping)
	c.freeze.frozen = false
	c.draft.Clear()
	c.DropGates("the agent exited")
	c.stepText(now)
	how := fmt.Sprint("exited with status ", code)
	if c.stopping {
		how = "stopped"
	}
	c.emit(event.Exited, how)
	c.inbox.Requeue()
	if n := c.inbox.Len(); n > 0 {
		c.warning = fmt.Sprintf("it exited with %d undelivered; a restart delivers them", n)
	}
}

// Succeed returns the controller of the next program in the same pane, as when an agent
// starts or ends in a shell.
func (c *Controller) Succeed(now time.Time, deps Deps, l *adapter.Launch) *Controller {
	c.leave(now)
	c.DropGates("the agent exited")
	dropped := c.DropMessages()
	last := c.status.View()
	stored := Stored{Inbox: c.inbox.Stored()}.ForLaunch(l)
	stored.Status.Mark = last.Mark
	stored.Status.Suspended = last.Suspended

	next := New(now, deps, stored, c.policy)
	next.stopping = c.stopping
	next.text.Restore(deps.Terminal.Text(), true)
	if deps.Kind.Personal() {
		next.status.AssumeIdle(true)
	}
	next.warning = l.Warning
	if dropped > 0 {
		next.warning = fmt.Sprintf("the agent exited with %d undelivered", dropped)
	}
	return next
}

// Pause prepares for the next server, which then need not guess what this one has typed.
func (c *Controller) Pause() {
	c.inbox.Disarm()
	c.dialog.Disarm()
}

// Resume takes over a program from the last server, before any new output. Settled says
// whether that had judged the whole screen, and inShell whether the pane is a shell's.
func (c *Controller) Resume(now time.Time, settled, inShell bool) {
	// A shell's pane may still have the last state of an agent that has left.
	if activity, _ := c.deps.Terminal.Reported(); activity != "" && !inShell {
		c.applyChange(now, c.status.Report(now, activity, ""))
	}
	c.TitleChanged(now)
	c.status.AssumeIdle(c.conversation.ID != "" || c.status.View().Reported == status.Working)
	if pasted := c.inbox.Resume(now, c.screen()); pasted != "" {
		c.text.ExpectEcho(pasted)
	}
	c.text.Restore(c.deps.Terminal.Text(), settled || c.draft.Text() != "")
}

// ResumeGates takes over the last server's gates, before the first Step. Frozen says
// whether that server left the processes stopped.
func (c *Controller) ResumeGates(now time.Time, frozen bool) {
	gates := c.deps.Gates.All()
	if frozen && !slices.ContainsFunc(gates, isFreeze) {
		c.regainGate(now)
	}
	for _, g := range gates {
		switch {
		case g.Hold.AtHook():
			c.calls.ExpectHook(g.ID)
		case g.Outcome == api.Withdrawn:
			c.deps.Gates.Finish(g.ID)
		case !isFreeze(g):
		case g.IsOpen(), frozen:
			c.freeze.stop()
		default:
			c.deps.Gates.Finish(g.ID) // the thaw is a decision's last step
		}
	}
}

// regainGate asks afresh about a frozen agent whose gate was not stored, or is lost.
func (c *Controller) regainGate(now time.Time) {
	raised := c.raiseFindings(now, c.text.Rejudge())
	switch {
	case raised:
	case c.guard() == api.GuardNone:
		c.deps.Terminal.Thaw()
	default:
		c.freeze.at(api.Gate{
			Source: api.SourceScreen, Rule: "screen.lost", Text: "(the command is not known)",
			Reason: "It was frozen when the last server ended, and its gate is lost. Look at its pane before you let it go on.",
		})
	}
}
