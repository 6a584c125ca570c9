package agent

import (
	"time"

	"conduit/gate/screen"
)

// This file lets a server finish what the last one was typing when it was killed.

// answer is a decision on its way into the agent's question.
type answer struct {
	Question string `json:"question"`
	Yes      bool   `json:"yes,omitempty"`
	// Option, if set, is the number of the option to pick, from 1.
	Option  int  `json:"option,omitempty"`
	Menu    bool `json:"menu,omitempty"`
	RawLine bool `json:"raw_line,omitempty"`
	// Keys are still to be pressed, after Last. A key is struck off before it is
	// pressed, since a second yes might answer the next question.
	Keys []string `json:"keys"`
	Last string   `json:"last,omitempty"`
}

func (an answer) pick(prompt screen.Prompt) []string {
	if an.Option > 0 {
		return prompt.Pick(an.Option - 1)
	}
	if an.Yes {
		return prompt.Yes
	}
	return prompt.No
}

func (a *Agent) resumeAnswer() {
	an := a.Run.Answer
	if an == nil {
		return
	}
	a.asked.answered = an.Question
	a.keying = keying{keys: an.Keys, lastKey: an.Last, rawLine: an.RawLine, keyAt: time.Now()}
	if an.Menu {
		a.steer = an.pick
	}
}

// typeStep writes a message's paste or its Enter.
func (a *Agent) typeStep(m *message, input []byte) error {
	m.Typing = true
	a.saveAhead()
	m.Typing, a.unsaved = false, true
	return a.pane.Write(input)
}

// resumeTyping sees from the screen whether the last server took the step that it
// had stored, once the program has had the time to show it.
func (a *Agent) resumeTyping(m *message) (resumed bool) {
	if !a.elapsed(a.pastedAt, drawWithin) {
		return false
	}
	m.Typing, a.unsaved = false, true
	switch unsent := a.inInput(m.Text); {
	case !m.Pasted:
		m.Pasted = unsent || a.tracesOf(*m) > m.Traces
	case !unsent:
		a.delivered()
	}
	return true
}
