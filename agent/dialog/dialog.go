// Package dialog finds the question that a program asks on its screen, and says which
// keys answer it.
//
// A key of an answer is struck off on the disk before it is pressed, since a second yes
// might answer the next question. The package has no timer and does no I/O.
package dialog

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode"

	"conduit/agent/status"
	"conduit/agent/watch"
	"conduit/gate/screen"
	"conduit/internal/timeutil"
)

// Trust is what is known of whether the person trusts the agent's folder.
type Trust int

// The folder is looked up only while the agent asks about it.
const (
	TrustUnchecked Trust = iota
	Untrusted
	Trusted
)

// Gate is an open gate that shows a question from the screen.
type Gate struct{ ID, Text string }

// Observation is all that a tracker knows of its agent.
type Observation struct {
	Screen watch.Screen
	Status status.View
	// StatusMessage is what the agent said along with its state.
	StatusMessage string
	// Pasted are Conduit's own recent messages, which neither ask nor answer.
	Pasted []string
	// Rules are the person's own, which come before the built-in ones.
	Rules  []screen.PromptRule
	Folder Trust
	Frozen bool

	Gates []Gate
	// Deciding means that such a gate is decided, and Choose is about to be called.
	Deciding bool
	// HookAsks means that a hook has a gate for the dialog on the screen.
	HookAsks bool

	// Stored means that the disk has what Tracker.Stored returns, or has refused it.
	Stored bool
}

// Stored is the part of a tracker that outlives the server.
type Stored struct {
	// Answer is what is still to be typed of a decision.
	Answer *Answer
	// AnsweredGate is the last gate whose decision was taken up.
	AnsweredGate string
}

// Tracker follows one program's questions.
type Tracker struct {
	// readsScreen is false for a program whose screen is not searched for questions.
	readsScreen bool
	// current is the question as of the last Step.
	current screen.Prompt
	// raisedAt is when it was first put to the person.
	raisedAt time.Time
	// hookAt is when a hook last dealt with a question that has a dialog too.
	hookAt time.Time
	// answered is the last question answered, which may linger on the screen.
	answered     string
	answeredGate string
	keys         keySequence
}

// New returns a tracker that goes on with any answer that the last server had begun.
func New(now time.Time, readsScreen bool, stored Stored) *Tracker {
	t := &Tracker{readsScreen: readsScreen, answeredGate: stored.AnsweredGate}
	if answer := stored.Answer; answer != nil {
		t.answered = answer.Question
		t.keys = keySequence{answer: new(*answer), rest: answer.Keys, last: answer.Last, pressedAt: now}
	}
	return t
}

// Stored returns a copy of what is to be stored.
func (t *Tracker) Stored() Stored {
	return Stored{Answer: t.keys.stored(), AnsweredGate: t.answeredGate}
}

// Current returns what the agent is asking now, if anything.
func (t *Tracker) Current(now time.Time, o Observation) (screen.Prompt, bool) {
	blocked := o.Status.Reported == status.Blocked
	if !t.readsScreen || o.Status.Trusted() && o.Status.Reported == status.Working {
		return screen.Prompt{}, false
	}
	if o.Status.Trusted() && !blocked {
		return screen.FindPlan(o.Screen.Lines) // which Codex does not report
	}
	lines := slices.Clone(o.Screen.Lines)
	for _, message := range o.Pasted {
		for i := range lines {
			lines[i] = strings.Replace(lines[i], message, "", 1)
		}
	}
	if prompt, found := screen.FindPrompt(lines, o.Screen.Cursor, o.Rules...); found {
		return prompt, true
	}
	if !blocked || !timeutil.Passed(now, o.Status.ReportedAt, watch.DrawWithin) {
		return screen.Prompt{}, false
	}
	if prompt, found := screen.FindMenu(lines); found {
		return prompt, true
	}
	text := cmp.Or(o.StatusMessage, "It asks something in its pane.")
	return screen.Prompt{Rule: "prompt.dialog", Text: text, No: []string{"Escape"}, Menu: true}, true
}

// Same compares two questions, however they are wrapped and wherever a menu's mark stands.
func Same(a, b string) bool {
	gist := func(r rune) rune {
		if unicode.IsSpace(r) || strings.ContainsRune("❯›●○▶➤→", r) {
			return -1
		}
		return r
	}
	return strings.Map(gist, a) == strings.Map(gist, b)
}

// Asking reports whether a key might answer something.
func (t *Tracker) Asking(now time.Time, o Observation) bool {
	if o.Status.Reported == status.Blocked {
		return true
	}
	prompt, asking := t.Current(now, o)
	return asking && (prompt.Menu || !Same(prompt.Text, t.answered) || o.Screen.ChangedAt.After(t.keys.pressedAt))
}

// InMenu reports whether the last Step found a menu, in which keys leave no text.
func (t *Tracker) InMenu() bool { return t.current.Menu }

// AsksTrust reports whether the last Step found a question about trusting the folder.
func (t *Tracker) AsksTrust() bool { return t.current.Trust }

// LeaveToHook notes that a hook deals with the dialog that is opening or closing.
func (t *Tracker) LeaveToHook(now time.Time) { t.hookAt = now }

// HookDone ends LeaveToHook.
func (t *Tracker) HookDone() { t.hookAt = time.Time{} }

// Actions are what follows from a Step.
type Actions struct {
	// Press is a key name, or literal text.
	Press string
	// Withdraw are the gates whose question has gone.
	Withdraw []string
	// Ask is a new question, for a gate or for Choose.
	Ask *screen.Prompt
	// Accept means that it asks about a folder that the person has trusted before.
	Accept bool
}

// Step presses the next key of an answer, or else keeps the gates in step with the
// screen. It returns when to step again, or zero. Step again too whenever the disk has
// caught up.
func (t *Tracker) Step(now time.Time, o Observation) (Actions, time.Time) {
	var actions Actions
	if o.Frozen {
		return actions, time.Time{}
	}
	actions.Press = t.stepKeys(now, o)
	if t.keys.armed != "" && o.Stored {
		return actions, now // what is stored may be just as it was, and then no save follows
	}
	leftToHook := o.HookAsks || !timeutil.Passed(now, t.hookAt, watch.ShowWithin)
	if !t.keys.busy() && !o.Deciding && !leftToHook {
		t.stepQuestion(now, o, &actions)
	}
	return actions, t.deadline(now, o)
}

func (t *Tracker) stepQuestion(now time.Time, o Observation, actions *Actions) {
	prompt, asking := t.Current(now, o)
	t.current = prompt
	if prompt.Trust && o.Folder == TrustUnchecked {
		return
	}
	for _, g := range o.Gates {
		trustedSince := prompt.Trust && o.Folder == Trusted && t.answered == ""
		if Same(g.Text, prompt.Text) && !trustedSince {
			return
		}
		actions.Withdraw = append(actions.Withdraw, g.ID)
	}
	switch {
	case !asking:
		t.answered = ""
	case o.Status.Reported != status.Blocked && !o.Screen.Settled:
	case t.lingers(now, prompt, o.Screen):
	default:
		t.raisedAt = now
		actions.Ask = &prompt
		actions.Accept = prompt.Trust && o.Folder == Trusted && !Same(prompt.Text, t.answered)
	}
}

// lingers reports whether a question is on the screen only because its answer has
// not shown yet. A line that is read without echo stays for good.
func (t *Tracker) lingers(now time.Time, prompt screen.Prompt, s watch.Screen) bool {
	switch {
	case !Same(prompt.Text, t.answered):
		return false
	case prompt.Menu:
		return !timeutil.Passed(now, t.keys.pressedAt, watch.ShowWithin)
	}
	return !s.ChangedAt.After(t.keys.pressedAt) || !timeutil.Passed(now, t.keys.pressedAt, watch.DrawWithin)
}

func (t *Tracker) deadline(now time.Time, o Observation) time.Time {
	times := []time.Time{t.hookAt.Add(watch.ShowWithin)}
	if o.Status.Reported == status.Blocked {
		times = append(times, o.Status.ReportedAt.Add(watch.DrawWithin))
	}
	if t.keys.busy() {
		times = append(times, t.keys.pressedAt.Add(keyGap), t.raisedAt.Add(menuIgnoresKeysFor))
	}
	if t.keys.busy() || t.answered != "" {
		times = append(times, t.keys.pressedAt.Add(watch.DrawWithin), t.keys.pressedAt.Add(watch.ShowWithin))
	}
	return timeutil.Next(now, times...)
}
