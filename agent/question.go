package agent

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"conduit/gate"
	"conduit/gate/rules"
	"conduit/gate/screen"
	"conduit/vterm"
	"conduit/wire"
)

const (
	// keyGap parts the keys of an answer: a menu reads Down and Enter in one write
	// as one key, and any program reads Escape and a letter as Alt.
	keyGap = 100 * time.Millisecond
	// drawWithin is how long a dialog may take to be drawn once it is reported, or
	// to go once it is answered.
	drawWithin = time.Second
)

// questions follows what the agent asks in its own words, and our answer.
type questions struct {
	blockedAt time.Time
	inMenu    bool
	// answered is the last question answered, which may linger on the screen.
	answered string

	keys    []string // still to be pressed
	lastKey string
	keyAt   time.Time
	// onLine means that the keys answer a question on the cursor's line.
	onLine bool
}

// question returns what the agent is asking now, if anything.
func (a *Agent) question() (screen.Prompt, bool) {
	reported := a.Run.Reported == blocked
	if a.guard() == wire.GuardNone || a.trusted() && !reported {
		return screen.Prompt{}, false
	}
	lines := a.lines
	if len(a.Inbox) > 0 && a.Inbox[0].Pasted {
		// Our own paste neither asks nor answers.
		lines = slices.Clone(lines)
		for i := range lines {
			lines[i] = strings.Replace(lines[i], oneLine(a.Inbox[0].labelled()), "", 1)
		}
	}
	if prompt, found := screen.FindPrompt(lines, a.cursor); found {
		return prompt, true
	}
	if reported && a.elapsed(a.asked.blockedAt, drawWithin) {
		text := cmp.Or(a.pane.Terminal().Status().Message, "It asks something in its pane.")
		return screen.Prompt{Rule: "prompt.dialog", Text: text, No: []string{"Escape"}, Menu: true}, true
	}
	return screen.Prompt{}, false
}

// awaitsDecision reports whether a key might decide something.
func (a *Agent) awaitsDecision() bool {
	if a.Run.Reported == blocked || len(a.openGates()) > 0 {
		return true
	}
	_, asking := a.question()
	return asking && (a.asked.answered == "" || a.lastText.After(a.asked.keyAt))
}

// reviewQuestion keeps the prompt gate in step with the screen.
func (a *Agent) reviewQuestion() {
	if a.frozen || len(a.asked.keys) > 0 {
		return
	}
	prompt, asking := a.question()
	a.asked.inMenu = prompt.Menu
	for _, g := range a.openGates() {
		if g.Source == wire.SourcePrompt {
			if g.Text == prompt.Text {
				return
			}
			a.withdraw(g, "the question has gone from the pane")
		}
	}
	switch {
	case !asking:
		a.asked.answered = ""
	case a.Run.Reported != blocked && a.unsettled:
	case prompt.Text == a.asked.answered && (!a.lastText.After(a.asked.keyAt) || !a.elapsed(a.asked.keyAt, drawWithin)):
	default:
		a.raiseQuestion(prompt)
	}
}

func (a *Agent) raiseQuestion(prompt screen.Prompt) {
	g := wire.Gate{
		Source: wire.SourcePrompt, Text: prompt.Text, Rule: prompt.Rule,
		Reason: "The agent asks, and waits for the answer.", Routine: a.Run.Hooked,
	}
	if verdict := rules.Judge(prompt.Command, a.place()); verdict.Action != rules.Pass {
		g.Rule, g.Reason, g.Part, g.Routine = verdict.Rule, verdict.Reason, verdict.Part, false
	} else if prompt.Command != "" {
		g.Reason = "The agent asks before it runs this. No rule holds it."
	}
	a.raise(gate.Gate{Gate: g})
}

// answerable checks that a decision would reach the question that g shows.
func (a *Agent) answerable(g gate.Gate, outcome wire.Outcome) error {
	switch prompt, _ := a.question(); {
	case a.frozen:
		return fmt.Errorf("%s is frozen at another gate; decide that one first", a.Name)
	case prompt.Text != g.Text:
		a.withdraw(g, "the question has gone from the pane")
		return fmt.Errorf("gate %s is withdrawn: its question has gone from the pane", g.ID)
	case outcome == wire.Approved && len(prompt.Yes) == 0:
		return fmt.Errorf("this question has no plain yes; answer it in the pane, with `conduit attach %s`", a.Name)
	}
	return nil
}

// answer types a decision at the agent's question.
func (a *Agent) answer(g gate.Gate) {
	prompt, _ := a.question()
	if prompt.Text != g.Text {
		return
	}
	a.asked.answered = prompt.Text
	switch {
	case g.Outcome == wire.Approved:
		a.pressKeys(prompt.Yes, !prompt.Menu)
	case g.Outcome == wire.Answered && !prompt.Menu && prompt.Command == "":
		words := oneLine(plain(g.Words))
		a.watcher.Ignore(words)
		_ = a.pane.Write([]byte(words)) // far under the limit
		a.asked.keys, a.asked.lastKey, a.asked.keyAt, a.asked.onLine = []string{"Enter"}, words, time.Now(), true
	default:
		a.pressKeys(prompt.No, !prompt.Menu)
		if g.Words != "" {
			a.enqueue(FromUser, g.Words)
		}
	}
}

// pressKeys presses the first key now, and the others each after a gap.
func (a *Agent) pressKeys(keys []string, onLine bool) {
	a.asked.keys, a.asked.onLine = keys, onLine
	a.pressNext()
}

func (a *Agent) pressNext() {
	if len(a.asked.keys) == 0 {
		return
	}
	name := a.asked.keys[0]
	input := []byte(name)
	if key, named := vterm.ParseKey(name); named {
		input = a.pane.Terminal().EncodeKey(key)
	}
	_ = a.pane.Write(input) // it may have ended
	a.asked.keys, a.asked.lastKey, a.asked.keyAt = a.asked.keys[1:], name, time.Now()
}

func (a *Agent) reviewKeys() {
	for len(a.asked.keys) > 0 && !a.frozen && a.elapsed(a.asked.keyAt, keyGap) {
		if a.asked.onLine && !a.pane.Process().EditsLines() {
			if !a.lastText.After(a.asked.keyAt) && !a.elapsed(a.asked.keyAt, drawWithin) {
				return
			}
			// A program that acted on the first key would take Enter as its next answer.
			if a.lastText.After(a.asked.keyAt) && !a.showsAnswer() {
				a.asked.keys = nil
			}
		}
		a.pressNext()
	}
}

func (a *Agent) showsAnswer() bool {
	return a.cursor < len(a.lines) && strings.HasSuffix(strings.TrimSpace(a.lines[a.cursor]), a.asked.lastKey)
}
