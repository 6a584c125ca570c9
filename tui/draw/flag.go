package draw

import (
	"fmt"

	"conduit/internal/api"
)

// FlagSign marks a flag that is not a question.
const FlagSign = "!"

// Evidence is a flag's line, safe to show and not styled.
func Evidence(flag api.TurnFlag) string {
	if flag.Kind == api.FlagQuestion {
		return "? " + Brief(flag.Text)
	}
	return FlagSign + " " + Brief(flag.Text)
}

// MoreFlags counts the flags that a line leaves out, or is empty.
func MoreFlags(n int) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf("(+%d more)", n)
}

// FlagLine is the styled evidence of a flag that has more beside it, or "" for the zero flag.
func (t *Theme) FlagLine(flag api.TurnFlag, more int) string {
	if flag.Kind == "" {
		return ""
	}
	return t.Warn.Render(Join(" ", Evidence(flag), MoreFlags(more)))
}

// flaggedStatus puts an agent's flag in front of its state, and in place of "idle" or "finished".
func (t *Theme) flaggedStatus(a api.Agent) Status {
	status := Status{FlagSign, "flagged", NeedsYou, t.Warn}
	if a.Flag.Kind == api.FlagQuestion {
		status = Status{"◇", "asks you", NeedsYou, t.Warn}
	}
	if a.Mark == api.Finished {
		a.Mark = ""
	}
	if a.State != api.Idle || a.Mark != "" {
		status.Word += ", " + t.stateStatus(a).Word
	}
	return status
}
