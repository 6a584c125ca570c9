package draw

import (
	"cmp"
	"fmt"

	"charm.land/lipgloss/v2"

	"conduit/internal/api"
	"conduit/internal/attention"
	"conduit/internal/textfmt"
)

// Group is a coarse state: a column of the board and a count in the status strip.
type Group int

// The groups, most pressing first.
const (
	NeedsYou Group = iota
	Working
	Idle
	Ended
	// Groups is how many there are.
	Groups
)

// Lost is the state of an agent whose server cannot be reached.
const Lost api.State = "lost"

// Status is an agent's state as it is shown.
type Status struct {
	Sign, Word string
	Group      Group
	Style      lipgloss.Style
}

// Status describes an agent. A flag leads, unless the agent needs the person anyway. Next
// comes a result that waits for them.
func (t *Theme) Status(a api.Agent) Status {
	status := t.stateStatus(a)
	switch result := t.resultStatus(a); {
	case status.Group == NeedsYou:
	case a.Flag.Kind != "":
		return t.flaggedStatus(a)
	case result.Word != "" && a.State == api.Idle && a.Mark != api.Failed:
		return result
	case a.Rang && a.Mark == "" && a.State != Lost:
		status.Sign = "♪"
		status.Style = t.Warn
	}
	return status
}

// stateStatus shows an unseen "finished" or "failed" in place of "idle" or "exited".
func (t *Theme) stateStatus(a api.Agent) Status {
	group := Idle
	if a.State == api.Exited {
		group = Ended
	}
	switch {
	case a.State == Lost:
		return Status{"?", "link lost", group, t.Bad}
	case a.State == api.Gated:
		return Status{"◆", "needs you", NeedsYou, t.Warn}
	case a.Need != "" && a.State != api.Exited:
		return Status{"◇", "needs you", NeedsYou, t.Warn}
	case a.State == api.AwaitingInput:
		return Status{"◇", "awaits input", NeedsYou, t.Warn}
	case a.IsShell() && a.Label() == a.Name:
		return Status{"$", Fit(textfmt.VisibleLine(cmp.Or(a.Command, a.Kind)), 14), group, t.Muted}
	case a.IsShell():
		return Status{"$", textfmt.VisibleLine(a.Name), group, t.Muted}
	case a.State == api.Running:
		return Status{"●", "working", Working, t.Accent}
	case a.State == api.Starting:
		return Status{"◌", "starting", Working, t.Muted}
	case a.Suspended:
		return Status{"‖", "suspended", group, t.Accent}
	case a.Mark == api.Failed:
		return Status{"✗", "failed", group, t.Bad}
	case a.Mark == api.Finished:
		return Status{"✓", "finished", group, t.Good}
	case a.State == api.Exited && a.ExitCode != nil && *a.ExitCode != 0:
		return Status{"■", fmt.Sprint("exited ", *a.ExitCode), group, t.Muted}
	case a.State == api.Exited:
		return Status{"■", "exited", group, t.Muted}
	}
	return Status{"○", "idle", group, t.Muted}
}

// Mark returns the styled sign alone.
func (s Status) Mark() string { return s.Style.Render(s.Sign) }

// String returns the styled sign and word.
func (s Status) String() string { return s.Style.Render(s.Sign + " " + s.Word) }

// Guessed reports whether the agent's state is only read from its output. A flag is no guess, and
// nor is a result.
func Guessed(a api.Agent) bool {
	if a.State == api.Idle && attention.ResultCause(a) != "" {
		return false
	}
	return !a.Exact && !a.IsShell() && a.Need == "" && a.Flag.Kind == "" && a.State != api.Exited && a.State != api.Gated && a.State != api.Starting && a.State != Lost
}

// Guard says how the agent's commands are watched.
func Guard(a api.Agent) string {
	if a.Guard == api.GuardNone || a.Guard == "" {
		return "no guard"
	}
	return textfmt.VisibleLine(a.Guards()) + " guard"
}

// LimitReached marks an agent that has used up its allowance.
const LimitReached = "limit reached"

// Badges returns what is out of the ordinary about an agent, styled.
func (t *Theme) Badges(a api.Agent) string {
	var limited, frozen, queued string
	if a.Limited {
		limited = t.Bad.Render(LimitReached)
	}
	if a.AutoContinue.On {
		limited = t.Warn.Render("limit: " + a.AutoContinue.String())
	}
	if a.Frozen {
		frozen = t.Warn.Render("frozen")
	}
	if a.Queued > 0 {
		queued = t.Accent.Render(fmt.Sprint(a.Queued, " queued"))
	}
	var logged string
	if a.Log != "" {
		logged = t.Muted.Render("logged")
	}
	return Join(" ", limited, frozen, queued, logged)
}

// Summary returns the agent's flag, why it needs the person, why it failed and its warning,
// or else its task.
func (t *Theme) Summary(a api.Agent) string {
	var warning, failure string
	if a.Error != "" {
		failure = t.Bad.Render(OneRow(a.Error))
	}
	if a.Warning != "" {
		warning = t.Bad.Render("! " + Brief(a.Warning))
	}
	return cmp.Or(Join(" ", t.FlagLine(a.Flag.TurnFlag, a.Flag.More), t.Warn.Render(OneRow(a.Need)), failure, warning), t.Muted.Render(OneRow(a.Task)))
}

// ModelError is what is wrong with Conduit's own calls to a model, or "".
func ModelError(w api.World) string {
	switch {
	case w.Models.Capped():
		return "daily cap reached"
	case w.Supervisor.On:
		return cmp.Or(w.Supervisor.Error, w.Models.Error)
	}
	return w.Models.Error
}
