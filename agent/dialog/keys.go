package dialog

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"conduit/agent/watch"
	"conduit/gate/screen"
	"conduit/internal/timeutil"
)

const (
	// keyGap parts the keys of an answer: a menu reads Down and Enter in one write as
	// one key, and any program reads Escape and a letter as Alt.
	keyGap = 100 * time.Millisecond
	// menuIgnoresKeysFor covers the moments in which a new menu drops keys.
	menuIgnoresKeysFor = 600 * time.Millisecond
	// maxMoves bounds the steering of a menu that does not respond.
	maxMoves = 12
)

// Choice is a yes, a no, or the option with this number, from 1.
type Choice struct {
	Yes    bool `json:"yes,omitempty"`
	Option int  `json:"option,omitempty"`
}

func (c Choice) keysFor(prompt screen.Prompt) []string {
	switch {
	case c.Option > 0:
		return prompt.Pick(c.Option - 1)
	case c.Yes:
		return prompt.Yes
	}
	return prompt.No
}

// Answer is a choice on its way into a question, as it is stored.
type Answer struct {
	Question string `json:"question"`
	Choice
	// Menu means that the keys are picked afresh from the menu after each move.
	Menu bool `json:"menu,omitempty"`
	// RawLine means that the program reads the answer key by key. It may act on the
	// first, and want no Enter.
	RawLine bool `json:"raw_line,omitempty"`
	// Keys are still to be pressed, after Last.
	Keys []string `json:"keys"`
	Last string   `json:"last,omitempty"`
}

// keySequence is the keys that Conduit itself is pressing.
type keySequence struct {
	// answer is nil if the keys are an interrupt, which is not stored.
	answer *Answer
	rest   []string
	// armed is a key that is struck off, and waits for the disk.
	armed     string
	last      string
	pressedAt time.Time
	moves     int
	// insist repeats the last key for as long as the menu stays, as it may in its
	// first moments. It is for first-run menus, which never come twice in a row.
	insist bool
}

func (k *keySequence) busy() bool { return len(k.rest) > 0 || k.armed != "" }

func (k *keySequence) stored() *Answer {
	if k.answer == nil || !k.busy() {
		return nil
	}
	answer := *k.answer
	answer.Keys = k.rest
	answer.Last = cmp.Or(k.armed, k.last)
	return &answer
}

func (k *keySequence) press(now time.Time) string {
	k.last = k.armed
	k.armed = ""
	k.pressedAt = now
	if k.insist && len(k.rest) == 0 {
		k.rest = []string{k.last}
	}
	return k.last
}

// Pressing reports whether keys are left to press.
func (t *Tracker) Pressing() bool { return t.keys.busy() }

// LastKey is when the last key was pressed.
func (t *Tracker) LastKey() time.Time { return t.keys.pressedAt }

// Interrupt starts on keys that end a turn. It returns the first, to be pressed now.
func (t *Tracker) Interrupt(now time.Time, keys ...string) string {
	t.keys = keySequence{armed: keys[0], rest: keys[1:]}
	return t.keys.press(now)
}

// Choose starts on the answer to a question.
func (t *Tracker) Choose(prompt screen.Prompt, choice Choice, o Observation) {
	// The person's own rule says exactly what to press.
	ownRule := slices.ContainsFunc(o.Rules, func(rule screen.PromptRule) bool { return rule.ID == prompt.Rule })
	t.answered = prompt.Text
	t.keys = keySequence{
		answer: &Answer{
			Question: prompt.Text, Choice: choice, Menu: prompt.Menu,
			RawLine: !prompt.Menu && !o.Screen.EditsLines && !ownRule,
		},
		rest:   choice.keysFor(prompt),
		insist: prompt.Menu && (prompt.Trust || prompt.Command == "" && !o.Status.Hooked),
	}
}

// TakeUp notes that a gate's decision is being carried out. It returns false if a
// server has done that before.
func (t *Tracker) TakeUp(gateID string) bool {
	fresh := gateID != t.answeredGate
	t.answeredGate = gateID
	return fresh
}

// Disarm puts back a key that waits for the disk.
func (t *Tracker) Disarm() {
	if t.keys.armed != "" {
		t.keys.rest = slices.Concat([]string{t.keys.armed}, t.keys.rest)
		t.keys.armed = ""
	}
}

// stepKeys returns the key to press now, if any.
func (t *Tracker) stepKeys(now time.Time, o Observation) string {
	k := &t.keys
	if k.armed != "" {
		if !o.Stored {
			return ""
		}
		if t.questionHasGone(now, o) {
			k.armed = ""
			k.rest = nil
			return ""
		}
		return k.press(now)
	}
	if len(k.rest) == 0 || !t.keyIsDue(now, o) {
		return ""
	}
	t.reconsider(now, o)
	if len(k.rest) == 0 {
		return ""
	}
	k.armed = k.rest[0]
	k.rest = k.rest[1:]
	if k.answer == nil {
		return k.press(now)
	}
	return ""
}

// dependsOnScreen reports whether the next key depends on what the last one did.
func (k *keySequence) dependsOnScreen() bool {
	return k.answer != nil && (k.answer.Menu || k.answer.RawLine && k.last != "")
}

func (t *Tracker) keyIsDue(now time.Time, o Observation) bool {
	k := &t.keys
	switch {
	case !timeutil.Passed(now, k.pressedAt, keyGap):
		return false
	case !k.dependsOnScreen():
		return true
	case k.answer.Menu && !timeutil.Passed(now, t.raisedAt, menuIgnoresKeysFor):
		return false
	}
	return o.Screen.ChangedAt.After(k.pressedAt) || timeutil.Passed(now, k.pressedAt, watch.DrawWithin)
}

// reconsider fits the remaining keys to the screen as it stands.
func (t *Tracker) reconsider(now time.Time, o Observation) {
	k := &t.keys
	switch {
	case !k.dependsOnScreen():
	case k.answer.Menu:
		// A move may have been dropped, and Enter must not land on the wrong item.
		prompt, _ := t.Current(now, o)
		k.moves++
		k.rest = nil
		if Same(prompt.Text, t.answered) && k.moves <= maxMoves {
			k.rest = k.answer.keysFor(prompt)
		}
	case o.Screen.EditsLines || o.Screen.Echoes || !strings.HasSuffix(o.Screen.CursorLine(), k.last):
		// No line editor waits for Enter, which would answer the next question.
		k.rest = nil
	}
}

// questionHasGone is the last check before a key that was waiting for the disk. A typed
// answer changes its question's line, so only a menu or a first key can be checked.
func (t *Tracker) questionHasGone(now time.Time, o Observation) bool {
	if !t.keys.answer.Menu && t.keys.last != "" {
		return false
	}
	prompt, _ := t.Current(now, o)
	return !Same(prompt.Text, t.answered)
}
