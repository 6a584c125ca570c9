package diff

import (
	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/tui/draw"
)

// resultLine has what is known of the work's check, conflicts, landing and pull request.
func resultLine(t *draw.Theme, r api.Result) string {
	var check, conflicts, landing string
	switch r.Check {
	case api.CheckRunning:
		check = t.Accent.Render("◌ check running")
	case api.CheckPassed:
		check = t.Good.Render("✓ check passed")
	case api.CheckFailed:
		check = t.Bad.Render("✗ check failed")
	}
	if with := r.ConflictsWith(); len(with) > 0 {
		conflicts = t.Warn.Render(textfmt.VisibleLine("! conflicts with " + draw.Join(" in ", textfmt.Some(with, 3), textfmt.Some(r.ConflictFiles, 3))))
	}
	switch r.Landing {
	case api.Merging:
		landing = t.Accent.Render("◌ merging")
	case api.Resolving:
		landing = t.Accent.Render("◌ resolving a conflict")
	case api.Resolved:
		landing = t.Good.Render("✓ resolved: ready to merge")
	case api.Landed:
		landing = t.Good.Render("✓ landed")
	}
	pull := t.Accent
	if r.PullRequest.CI == api.CheckFailed {
		pull = t.Bad
	}
	return draw.Join("   ", check, conflicts, landing, pull.Render(textfmt.VisibleLine(r.PullRequest.String())))
}
