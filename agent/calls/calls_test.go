package calls

import (
	"slices"
	"strings"
	"testing"
	"time"

	"conduit/gate"
	"conduit/internal/api"
)

var now = time.Unix(1000, 0)

func closed(hold gate.Hold, outcome api.Outcome, words string) gate.Gate {
	return gate.Gate{Hold: hold, Outcome: outcome, Words: words, Gate: api.Gate{ID: "7", Text: "rm -rf data", Opened: now}}
}

func TestRuleGivesTheAgentWhatWasDecided(t *testing.T) {
	options := closed(gate.HookQuestion, api.Answered, "Postgres")
	options.Options = []string{"Postgres", "SQLite"}
	for _, c := range []struct {
		name           string
		profile        Profile
		gate           gate.Gate
		approved, stop bool
		// Each of these must be in the ruling's text of that name, or in the letter.
		refusal, answer, letter string
	}{
		{name: "an approval", gate: closed(gate.HookCall, api.Approved, ""), approved: true},
		{name: "a rejection", gate: closed(gate.HookCall, api.Rejected, "keep it"), stop: true, refusal: "keep it"},
		{name: "words", gate: closed(gate.HookCall, api.Answered, "use trash"), refusal: "use trash"},
		{name: "a withdrawal", gate: closed(gate.HookCall, api.Withdrawn, ""), refusal: "not run"},
		{name: "words for a model that has moved on", profile: Profile{Yields: true}, gate: closed(gate.HookCall, api.Answered, "use trash"), refusal: "use trash", letter: "use trash"},
		{name: "an option", gate: options, answer: "Postgres"},
		{name: "a declined question", gate: closed(gate.HookQuestion, api.Rejected, "later"), stop: true, refusal: "declined", letter: "later"},
	} {
		t.Run(c.name, func(t *testing.T) {
			has := func(text, want string) bool { return (text == "") == (want == "") && strings.Contains(text, want) }
			r, letter := New(c.profile, "").Rule(now, c.gate, false)
			if r.Approved != c.approved || r.Stop != c.stop || !has(r.Refusal, c.refusal) || !has(r.Answer, c.answer) || !has(letter.Text, c.letter) {
				t.Errorf("the ruling is %+v, and the letter %q", r, letter.Text)
			}
		})
	}
}

func TestApprovalIsGoodOnce(t *testing.T) {
	calls := New(Profile{}, "")
	calls.Rule(now, closed(gate.HookCall, api.Approved, ""), true)
	same := func(text string) bool { return text == "rm -rf data" }
	first := calls.TakeApproval(same)
	second := calls.TakeApproval(same)
	if !first || second {
		t.Errorf("it was taken: %t, and then again: %t", first, second)
	}
}

func TestRejectionEndsTheTurnOfAnAgentThatGoesOn(t *testing.T) {
	for _, ownsTurn := range []bool{false, true} {
		calls := New(Profile{OwnsTurn: ownsTurn}, "")
		calls.Rule(now, closed(gate.HookCall, api.Rejected, ""), true)
		early, deadline := calls.Step(now, Observation{Working: true})
		due, _ := calls.Step(deadline, Observation{Working: true})
		if early.Interrupt || due.Interrupt == ownsTurn || (calls.Halted() == "") != ownsTurn {
			t.Errorf("with OwnsTurn %t: %+v, then %+v, halted with %q", ownsTurn, early, due, calls.Halted())
		}
		calls.Prompted()
		if calls.Halted() != "" {
			t.Error("the next turn is halted too")
		}
	}
}

func TestGateIsAbandonedOnlyWithoutItsHook(t *testing.T) {
	for _, c := range []struct {
		name   string
		play   func(*Tracker)
		frozen bool
		after  time.Duration
		want   bool
	}{
		{"it waits", func(c *Tracker) { c.HookArrived("7") }, false, time.Hour, false},
		{"it has left", func(c *Tracker) { c.HookArrived("7"); c.HookLeft("7") }, false, 0, true},
		{"it may yet dial", func(c *Tracker) { c.ExpectHook("7") }, false, redialWithin / 2, false},
		{"it has not", func(c *Tracker) { c.ExpectHook("7") }, false, redialWithin, true},
		{"it is frozen", func(c *Tracker) { c.ExpectHook("7") }, true, time.Hour, false},
		{"it came and left", func(c *Tracker) { c.ExpectHook("7"); c.HookArrived("7"); c.HookLeft("7") }, false, 0, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			calls := New(Profile{}, "")
			c.play(calls)
			o := Observation{Frozen: c.frozen, HookGates: []string{"7"}}
			calls.Step(now, o)
			actions, _ := calls.Step(now.Add(c.after), o)
			if slices.Contains(actions.Abandoned, "7") != c.want {
				t.Errorf("abandoned %q", actions.Abandoned)
			}
		})
	}
}
