package inbox

import (
	"strings"
	"testing"
	"time"

	"conduit/agent/status"
	"conduit/agent/watch"
)

// run is a queue with a clock, a disk that takes no time, and an agent that echoes.
type run struct {
	*Queue
	now       time.Time
	o         Observation
	diskStuck bool
	// typed has ⏎ for Enter and ⌧ for Ctrl-U.
	typed    string
	warnings int
}

func newRun(profile Profile, stored Stored) *run {
	r := &run{Queue: New("a", profile, stored), now: time.Unix(1000, 0)}
	r.o = Observation{ReadsInput: true, Status: status.View{Ready: true}}
	r.o.Screen = watch.Screen{Lines: []string{">"}, Modes: watch.Modes{BracketedPaste: true, Echoes: true}}
	return r
}

func (r *run) send(text string) { r.Add(Letter{From: FromUser, Text: text}) }

func (r *run) hooked(activity status.Activity) {
	r.o.Status.Hooked = true
	r.o.Status.Reported = activity
}

func (r *run) step() (deadline time.Time) {
	r.o.Stored = !r.diskStuck
	actions, deadline := r.Step(r.now, r.o)
	if actions.ClearLine {
		r.typed += "⌧"
	}
	if actions.Paste != "" {
		r.typed += actions.Paste
		r.o.Screen.Lines = []string{"> " + actions.Paste}
		r.o.Screen.ChangedAt = r.now.Add(time.Millisecond)
	}
	if actions.Enter {
		r.typed += "⏎"
		r.o.Screen.Lines = []string{">"}
	}
	if actions.Warning != "" {
		r.warnings++
	}
	return deadline
}

// wait steps at every deadline within d, and a few times more at each, as after a save.
func (r *run) wait(d time.Duration) {
	end := r.now.Add(d)
	for {
		var deadline time.Time
		for range 4 {
			deadline = r.step()
		}
		if deadline.IsZero() || deadline.After(end) {
			r.now = end
			return
		}
		r.now = deadline
	}
}

func TestQueueTypesOnlyWhenItIsSafe(t *testing.T) {
	const sent = "[User] hi⏎"
	for _, c := range []struct {
		name   string
		before func(*run)
		want   string
	}{
		{"an idle agent", func(*run) {}, sent},
		{"an open gate", func(r *run) { r.o.OpenGate = "7" }, ""},
		{"a decision on its way", func(r *run) { r.o.Deciding = true }, ""},
		{"a question", func(r *run) { r.o.Asking = true }, ""},
		{"a password prompt", func(r *run) { r.o.Screen.Lines = []string{"Password:"} }, ""},
		{"a shell's prompt", func(r *run) { r.o.AtShellPrompt = true }, ""},
		{"a program that is not reading", func(r *run) { r.o.ReadsInput = false }, ""},
		{"one that is starting", func(r *run) { r.o.Starting = true }, ""},
		{"a draft", func(r *run) { r.o.HasDraft = true }, ""},
		{"a draft that may be passed", func(r *run) { r.o.HasDraft = true; r.PassDraft() }, " " + sent},
		{"a disk that has not got the step", func(r *run) { r.diskStuck = true }, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := newRun(Profile{}, Stored{})
			r.send("hi")
			c.before(r)
			r.wait(time.Minute)
			if r.typed != c.want {
				t.Errorf("typed %q, want %q", r.typed, c.want)
			}
		})
	}
}

func TestQueueKeepsAMessageText(t *testing.T) {
	r := newRun(Profile{}, Stored{})
	r.o.Screen.BracketedPaste = false
	r.send("!rm\x1b[201~\x03\r\nnext\tline")
	r.wait(time.Minute)
	if want := "[User] !rm[201~ next    line⏎"; r.typed != want {
		t.Errorf("typed %q, want %q", r.typed, want)
	}
}

func TestQueueTakesAPasteBackFromAQuestion(t *testing.T) {
	r := newRun(Profile{}, Stored{})
	r.o.Screen.EditsLines = true
	r.send("yes")
	r.wait(0)
	r.o.Asking = true
	r.wait(time.Minute)
	r.o.Asking = false
	r.wait(time.Minute)
	if want := "[User] yes⌧[User] yes⏎"; r.typed != want {
		t.Errorf("typed %q, want %q", r.typed, want)
	}
}

func TestQueueFinishesWhatAKilledServerWasTyping(t *testing.T) {
	for _, c := range []struct {
		name         string
		pasted       bool
		screen, want string
	}{
		{"before the paste", false, ">", "[User] hi⏎"},
		{"after the paste", false, "> [User] hi", "⏎"},
		{"before Enter", true, "> [User] hi", "⏎"},
		{"after Enter", true, ">", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := newRun(Profile{}, Stored{Waiting: []Message{{From: FromUser, Text: "hi", Pasted: c.pasted, Typing: true}}})
			r.o.Screen.Lines = []string{c.screen}
			r.Resume(r.now, r.o.Screen)
			r.wait(time.Minute)
			if r.typed != c.want || r.Len() != 0 {
				t.Errorf("typed %q with %d left, want %q", r.typed, r.Len(), c.want)
			}
		})
	}
}

func TestQueueNudgesAndThenWarns(t *testing.T) {
	r := newRun(Profile{HasHook: true}, Stored{})
	r.hooked(status.Idle)
	r.send("hi")
	r.wait(time.Minute)
	if enters := strings.Count(r.typed, "⏎"); enters != 1+maxNudges || r.warnings != 1 || r.Busy() {
		t.Errorf("typed %q, warned %d times, and busy is %t", r.typed, r.warnings, r.Busy())
	}
}

func TestQueueRequeuesWhatTheModelNeverGot(t *testing.T) {
	for _, c := range []struct {
		name  string
		after func(*run)
		want  int
	}{
		{"entered", func(*run) {}, 1},
		{"in the agent's own queue", func(r *run) { r.Acknowledge("[User] hi") }, 1},
		{"read", func(r *run) { r.Acknowledge("[User]\nhi"); r.ModelHasRead() }, 0},
		{"handed back to the person", func(r *run) { r.HandedBack() }, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := newRun(Profile{HasHook: true, QuickEnter: true, TakesEarly: true}, Stored{})
			r.hooked(status.Working)
			r.send("hi")
			r.wait(time.Minute)
			c.after(r)
			r.Requeue()
			if r.Len() != c.want {
				t.Errorf("%d wait, want %d", r.Len(), c.want)
			}
		})
	}
}

func TestQueueWaitsForTheTurnOfAnAgentThatHasNoQueue(t *testing.T) {
	r := newRun(Profile{HasHook: true, NoQueue: true}, Stored{})
	r.hooked(status.Working)
	r.send("hi")
	r.wait(time.Minute)
	during := r.typed
	r.hooked(status.Done)
	r.wait(time.Second)
	if during != "" || r.typed != "[User] hi⏎" {
		t.Errorf("it typed %q during the turn, and %q in all", during, r.typed)
	}
}

func TestQueueAddsAKeyOnce(t *testing.T) {
	q := New("a", Profile{}, Stored{})
	first := q.Add(Letter{Key: "7", Text: "no"})
	next := New("a", Profile{}, q.Stored())
	if again := next.Add(Letter{Key: "7", Text: "no"}); again != first || next.Len() != 1 {
		t.Errorf("the IDs are %s and %s, and %d wait", first, again, next.Len())
	}
}

func TestDraftCountsAPromptThatCameBack(t *testing.T) {
	for line, want := range map[string]string{"> fix the tests": "fix the tests", ">": ""} {
		var d Draft
		now := time.Unix(1, 0)
		d.Prompted("fix the tests")
		d.Interrupt(now)
		screen := watch.Screen{Lines: []string{line}}
		d.Step(d.Step(now, screen), screen)
		if d.Text() != want || d.JustInterrupted() {
			t.Errorf("with %q the draft is %q", line, d.Text())
		}
	}
}
