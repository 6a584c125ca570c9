package draw

import (
	"charm.land/lipgloss/v2"

	"conduit/internal/api"
	"conduit/internal/attention"
)

// resultStatus is what an agent's work waits for, or the zero Status.
func (t *Theme) resultStatus(a api.Agent) Status {
	switch attention.ResultCause(a) {
	case attention.ForCheck:
		return Status{"✗", "check failed", NeedsYou, t.Bad}
	case attention.ForConflict:
		return Status{"✗", "conflict", NeedsYou, t.Bad}
	case attention.ForMerge:
		return Status{"◇", "ready to merge", NeedsYou, t.Good}
	}
	return Status{}
}

// CheckSign is the sign and the style of a check's state.
func (t *Theme) CheckSign(state api.CheckState) (string, lipgloss.Style) {
	switch state {
	case api.CheckPassed:
		return "✓", t.Good
	case api.CheckFailed:
		return "✗", t.Bad
	}
	return "◌", t.Accent
}

// ResultBadges tell of an agent's check and conflicts in a word each, or that its work has
// landed. They leave out what its Status says.
func (t *Theme) ResultBadges(a api.Agent) string {
	if a.Landing == api.Landed {
		return t.Good.Render("✓ landed")
	}
	var said attention.Cause
	if t.Status(a).Word == t.resultStatus(a).Word {
		said = attention.ResultCause(a)
	}
	var check, conflict string
	if a.Check != "" && said != attention.ForCheck {
		sign, style := t.CheckSign(a.Check)
		check = style.Render(sign + " check")
	}
	if len(a.ConflictsWith()) > 0 && said != attention.ForConflict {
		conflict = t.Bad.Render("✗ conflict")
	}
	return Join(" ", conflict, check)
}
