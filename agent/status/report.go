package status

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"conduit/internal/api"
	"conduit/internal/textfmt"
)

const (
	maxError      = 500
	unknownReason = "the agent gave no reason; see its pane"
)

// Change is what a report did. The zero Change is a report of the state that it was in.
type Change struct {
	From, To Activity
	// Replied means that a turn has ended, and the hook has not said so.
	Replied bool
}

// Report takes a state that the agent gives, and for a failure any reason.
func (t *Tracker) Report(now time.Time, activity Activity, reason string) (change Change) {
	if !slices.Contains([]Activity{Idle, Working, Blocked, Done, Failed}, activity) {
		activity = "" // the report was taken back, or is one that Conduit does not know
	}
	if activity != t.view.Reported {
		change = Change{From: t.view.Reported, To: activity, Replied: activity == Done && !t.replied}
		t.enter(now, activity)
	}
	t.explain(reason)
	return change
}

func (t *Tracker) enter(now time.Time, activity Activity) {
	t.view.Reported = activity
	t.view.ReportedAt = now
	switch activity {
	case Done:
		t.mark(api.Finished)
	case Failed:
		t.mark(api.Failed)
		t.view.Error = unknownReason
	case Working:
		t.view.Mark = ""
		t.view.Ending = ""
		t.view.Error = ""
		t.replied = false
	}
}

// ReportTitle takes a state that was read from the window title, which says only that
// a turn is over and not how it went.
func (t *Tracker) ReportTitle(now time.Time, activity Activity) Change {
	// Before the hook is heard, the title says "ready" on first-run screens too.
	if !t.view.Hooked || activity == "" {
		return Change{}
	}
	if activity == Idle {
		activity = cmp.Or(t.hookEnding, Idle)
	}
	return t.Report(now, activity, "")
}

// Prompted notes that the hook has reported the start of a turn.
func (t *Tracker) Prompted() {
	t.hookEnding = ""
	t.interrupted = false
	t.view.Need = ""
}

// Replied notes that the hook has reported the end of a turn, and perhaps how it went.
func (t *Tracker) Replied(ending Activity) {
	t.replied = true
	if ending != Failed || !t.interrupted { // to Gemini CLI 0.57, an interrupted turn has failed
		t.hookEnding = ending
	}
}

// Interrupted notes that the agent has been sent the key that ends a turn.
func (t *Tracker) Interrupted() { t.interrupted = true }

func (t *Tracker) explain(reason string) {
	if t.view.Reported == Failed && reason != "" {
		t.view.Error = textfmt.Shorten(errorMessage(reason), maxError)
	}
}

// readFailure takes the reason from the screen, for an agent that gives it only there.
func (t *Tracker) readFailure(lines []string) {
	if t.profile.ErrorMark == "" || t.view.Error != unknownReason {
		return
	}
	for i, line := range slices.Backward(lines) {
		reason, found := strings.CutPrefix(strings.TrimSpace(line), t.profile.ErrorMark)
		if !found {
			continue
		}
		for _, more := range lines[i+1:] {
			if strings.TrimSpace(more) == "" {
				break
			}
			reason += " " + strings.TrimSpace(more)
		}
		t.explain(reason)
		return
	}
}

// errorMessage returns the message of an API's error in JSON, or else the whole text.
func errorMessage(text string) string {
	var body struct{ Error struct{ Message string } }
	if start := strings.IndexByte(text, '{'); start >= 0 {
		_ = json.NewDecoder(strings.NewReader(text[start:])).Decode(&body) // then the text stands
	}
	return cmp.Or(body.Error.Message, text)
}
