package dialog

import (
	"slices"
	"strings"
	"testing"
	"time"

	"conduit/agent/status"
	"conduit/agent/watch"
)

// run is a tracker with a clock, and a disk that takes no time.
type run struct {
	*Tracker
	now       time.Time
	o         Observation
	diskStuck bool
	// onKey is how the program responds.
	onKey func(key string)

	pressed  []string
	asked    []Actions
	withdrew []string
}

func newRun(lines ...string) *run {
	now := time.Unix(1000, 0)
	r := &run{Tracker: New(now, true, Stored{}), now: now, onKey: func(string) {}}
	r.o.Screen.Modes = watch.Modes{EditsLines: true, Echoes: true}
	r.show(lines...)
	return r
}

func (r *run) show(lines ...string) {
	r.o.Screen.Lines = lines
	r.o.Screen.Cursor = len(lines) - 1
	r.o.Screen.ChangedAt = r.now.Add(time.Nanosecond)
	r.o.Screen.Settled = true
}

func (r *run) step() time.Time {
	r.o.Stored = !r.diskStuck
	actions, deadline := r.Step(r.now, r.o)
	if actions.Press != "" {
		r.pressed = append(r.pressed, actions.Press)
		r.onKey(actions.Press)
	}
	r.withdrew = append(r.withdrew, actions.Withdraw...)
	r.o.Gates = slices.DeleteFunc(r.o.Gates, func(g Gate) bool { return slices.Contains(actions.Withdraw, g.ID) })
	if actions.Ask != nil {
		r.asked = append(r.asked, actions)
		r.o.Gates = append(r.o.Gates, Gate{ID: "1", Text: actions.Ask.Text})
	}
	return deadline
}

// wait steps at every deadline within d, and once more at each, as after a save.
func (r *run) wait(d time.Duration) {
	end := r.now.Add(d)
	for {
		r.step()
		deadline := r.step()
		if deadline.IsZero() || deadline.After(end) {
			r.now = end
			return
		}
		r.now = deadline
	}
}

// answer decides the first question.
func (r *run) answer(t *testing.T, choice Choice) {
	t.Helper()
	r.wait(0)
	if len(r.asked) != 1 {
		t.Fatalf("asked %d times", len(r.asked))
	}
	r.o.Gates = nil
	r.Choose(*r.asked[0].Ask, choice, r.o)
}

const yesNo = "Overwrite config? [y/N]"

func menu(marked int) []string {
	lines := []string{"Do you want to proceed?", "  1. Yes", "  2. Yes, and don't ask again", "  3. No"}
	lines[marked] = "❯" + lines[marked][1:]
	return lines
}

func TestTrackerAsksOnlyAboutARealQuestion(t *testing.T) {
	for _, c := range []struct {
		name   string
		before func(*run)
		want   int
	}{
		{"a question, once", func(*run) {}, 1},
		{"a screen that still changes", func(r *run) { r.o.Screen.Settled = false }, 0},
		{"a frozen program", func(r *run) { r.o.Frozen = true }, 0},
		{"one that a hook has", func(r *run) { r.o.HookAsks = true }, 0},
		{"Conduit's own message", func(r *run) { r.o.Pasted = []string{yesNo} }, 0},
		{"talk of an agent that would report a dialog", func(r *run) {
			r.o.Status.Stored = status.Stored{Hooked: true, Reported: status.Working}
		}, 0},
		{"a reported dialog that cannot be read", func(r *run) {
			r.show("something odd")
			r.o.Status = status.View{Stored: status.Stored{Reported: status.Blocked}, ReportedAt: r.now}
		}, 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := newRun(yesNo)
			c.before(r)
			r.wait(time.Minute)
			if len(r.asked) != c.want || len(r.pressed) > 0 {
				t.Errorf("asked %d times and pressed %q, want %d", len(r.asked), r.pressed, c.want)
			}
		})
	}
}

func TestTrackerWithdrawsAQuestionThatHasGone(t *testing.T) {
	r := newRun(yesNo)
	r.wait(0)
	r.show(yesNo+" y", "done", "")
	r.wait(0)
	if !slices.Equal(r.withdrew, []string{"1"}) || len(r.asked) != 1 {
		t.Errorf("withdrew %q, and asked %d times", r.withdrew, len(r.asked))
	}
}

func TestTrackerPressesTheKeysOfAnAnswer(t *testing.T) {
	for _, c := range []struct {
		name   string
		choice Choice
		before func(*run)
		want   string
	}{
		{"yes", Choice{Yes: true}, func(*run) {}, "y Enter"},
		{"no", Choice{}, func(*run) {}, "n Enter"},
		{"a program that acts on one key", Choice{Yes: true}, func(r *run) {
			r.o.Screen.Modes = watch.Modes{}
			r.onKey = func(string) { r.show(yesNo, "Delete the rest? [y/N]") }
		}, "y"},
		{"a disk that has not got the key", Choice{Yes: true}, func(r *run) { r.diskStuck = true }, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := newRun(yesNo)
			c.before(r)
			r.answer(t, c.choice)
			r.wait(time.Minute)
			if got := strings.Join(r.pressed, " "); got != c.want {
				t.Errorf("pressed %q, want %q", got, c.want)
			}
		})
	}
}

func TestTrackerSteersAMenuThatDropsAKey(t *testing.T) {
	r := newRun(menu(1)...)
	r.o.Status.Stored = status.Stored{Hooked: true, Reported: status.Blocked}
	marked, picked := 1, 0
	r.onKey = func(key string) {
		switch {
		case len(r.pressed) == 1:
		case key == "Down":
			marked++
			r.show(menu(marked)...)
		case key == "Enter":
			picked = marked
			r.show("")
		}
	}
	r.answer(t, Choice{Option: 3})
	r.wait(5 * time.Second)
	if picked != 3 {
		t.Errorf("pressed %q, which picked option %d", r.pressed, picked)
	}
}

func TestTrackerOfTheNextServerRepeatsNoKey(t *testing.T) {
	r := newRun(yesNo)
	r.answer(t, Choice{Yes: true})
	r.TakeUp("1")
	r.step() // which strikes the y off, for a server that may have pressed it

	r.Tracker = New(r.now, true, r.Stored())
	r.wait(time.Minute)
	if fresh := r.TakeUp("1"); fresh || !slices.Equal(r.pressed, []string{"Enter"}) {
		t.Errorf("pressed %q, and would take the gate up again: %t", r.pressed, fresh)
	}
}
