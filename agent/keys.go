package agent

import (
	"slices"
	"strings"
	"time"

	"conduit/gate/screen"
	"conduit/vterm"
)

// keyGap parts the keys of an answer: a menu reads Down and Enter in one write as
// one key, and any program reads Escape and a letter as Alt.
const keyGap = 100 * time.Millisecond

// deafFor covers the moments in which a new menu ignores keys.
const deafFor = 600 * time.Millisecond

// maxMoves bounds the steering of a menu that does not respond.
const maxMoves = 12

// keying is the keys that Conduit itself is pressing.
type keying struct {
	keys    []string // still to be pressed
	lastKey string
	keyAt   time.Time
	// rawLine means that the keys answer a question on the cursor's line, which the
	// program reads key by key. It may act on the first, and want no Enter.
	rawLine bool
	// steer, if set, picks the keys afresh from the menu as it stands after each move.
	steer func(screen.Prompt) []string
	moves int
	// insist repeats the last key for as long as the menu stays, as it may in its
	// first moments. It is for first-run menus, which never come twice in a row.
	insist bool
}

// pressKeys presses the first key now, and the others each after a gap.
func (a *Agent) pressKeys(keys ...string) {
	a.keying, a.Run.Answer = keying{keys: keys}, nil
	a.pressNext()
}

// choose answers a prompt with its yes, its no, or an option.
func (a *Agent) choose(prompt screen.Prompt, an answer) {
	an.Question, an.Menu = prompt.Text, prompt.Menu
	a.asked.answered = prompt.Text
	if prompt.Trust {
		a.boxDrawn = false // the agent may start over
	}
	a.keying = keying{keys: an.pick(prompt), rawLine: !prompt.Menu && !a.pane.Process().EditsLines()}
	if slices.ContainsFunc(a.policy.Prompts(), func(own screen.PromptRule) bool { return own.ID == prompt.Rule }) {
		a.rawLine = false // the person's own rule says exactly what to press
	}
	if prompt.Menu {
		a.steer, a.insist = an.pick, prompt.Trust || prompt.Command == "" && !a.Run.Hooked
	}
	an.Keys, an.RawLine = a.keys, a.rawLine
	a.Run.Answer, a.unsaved = &an, true
}

func (a *Agent) pressNext() {
	if len(a.keys) == 0 {
		return
	}
	input := []byte(a.keys[0])
	if key, named := vterm.ParseKey(a.keys[0]); named {
		input = a.pane.Terminal().EncodeKey(key)
	}
	a.keys, a.lastKey = a.keys[1:], a.keys[0]
	if an := a.Run.Answer; an != nil {
		an.Keys, an.Last = a.keys, a.lastKey
		a.saveAhead()
	}
	_ = a.pane.Write(input) // it may have ended
	a.keyAt = time.Now()
}

func (a *Agent) reviewKeys() {
	a.pressDueKeys()
	if len(a.keys) == 0 && a.Run.Answer != nil {
		a.Run.Answer, a.unsaved = nil, true
	}
}

func (a *Agent) pressDueKeys() {
	for len(a.keys) > 0 && !a.frozen && a.elapsed(a.keyAt, keyGap) {
		switch {
		case a.steer != nil && !a.elapsed(a.asked.raisedAt, deafFor):
			return
		case a.steer == nil && (!a.rawLine || a.lastKey == ""):
		case !a.lastText.After(a.keyAt) && !a.elapsed(a.keyAt, drawWithin):
			return // the next key depends on what the last one did
		case a.steer != nil:
			// A move may have been dropped, and Enter must not land on the wrong item.
			prompt, _ := a.question()
			if a.moves++; !sameQuestion(prompt.Text, a.asked.answered) || a.moves > maxMoves {
				a.keys = nil
				return
			}
			a.keys = a.steer(prompt)
		case !a.editsAnswer():
			a.keys = nil // it would take Enter as the answer to its next question
		}
		a.pressNext()
		a.keepInsisting()
	}
}

func (a *Agent) keepInsisting() {
	if a.insist && len(a.keys) == 0 {
		a.keys = []string{a.lastKey}
	}
}

// editsAnswer reports whether a line editor has shown the answer, and waits for Enter.
func (a *Agent) editsAnswer() bool {
	process := a.pane.Process()
	return !process.EditsLines() && !process.Echoes() && strings.HasSuffix(a.cursorLine(), a.lastKey)
}

func (a *Agent) cursorLine() string {
	if a.cursor < 0 || a.cursor >= len(a.lines) {
		return ""
	}
	return strings.TrimSpace(a.lines[a.cursor])
}
