package agent

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"conduit/internal/textfmt"
)

const (
	maxError      = 500
	unknownReason = "the agent gave no reason; see its pane"
)

// explainFailure notes why the turn failed, if it did and the reason is not empty.
func (a *Agent) explainFailure(reason string) {
	if a.Run.Reported != failed || reason == "" {
		return
	}
	if reason = textfmt.Shorten(errorMessage(reason), maxError); reason != a.Error {
		a.Error, a.unsaved = reason, true
	}
}

// readFailure takes the reason from the screen, for an agent that gives it only there.
func (a *Agent) readFailure() {
	protocol, onScreen := a.kind.protocol.(failing)
	if !onScreen || a.Run.Reported != failed || a.Error != unknownReason {
		return
	}
	for i, line := range slices.Backward(a.lines) {
		reason, found := strings.CutPrefix(strings.TrimSpace(line), protocol.errorMark())
		if !found {
			continue
		}
		for _, more := range a.lines[i+1:] {
			if strings.TrimSpace(more) == "" {
				break
			}
			reason += " " + strings.TrimSpace(more)
		}
		a.explainFailure(reason)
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
