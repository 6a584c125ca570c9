package status

import (
	"testing"
	"time"

	"conduit/agent/watch"
	"conduit/internal/api"
)

var start = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// run is a tracker with a clock and a screen.
type run struct {
	*Tracker
	now     time.Time
	o       Observation
	replies int
}

func newRun(profile Profile) *run {
	r := &run{Tracker: New(start, profile, Stored{}), now: start}
	r.o.Screen.ChangedAt = start
	return r
}

// wait steps at every deadline within d, as the owner's timer would.
func (r *run) wait(d time.Duration) {
	end := r.now.Add(d)
	for {
		actions, deadline := r.Step(r.now, r.o)
		if actions.Replied {
			r.replies++
		}
		if deadline.IsZero() || deadline.After(end) {
			r.now = end
			return
		}
		r.now = deadline
	}
}

func (r *run) print(lines ...string) {
	r.o.Screen = watch.Screen{Lines: lines, Cursor: len(lines) - 1, ChangedAt: r.now, Settled: true}
	r.SawText(r.now, time.Time{})
}

func (r *run) printFor(seconds int) {
	for range seconds + 1 {
		r.print("working")
		r.wait(time.Second)
	}
}

func (r *run) report(activities ...Activity) {
	for _, activity := range activities {
		r.Report(r.now, activity, "")
	}
}

func TestTrackerStates(t *testing.T) {
	boxed := Profile{ReadyHint: "Type your message", BusyHints: []string{"Initializing"}}
	for _, c := range []struct {
		name    string
		profile Profile
		play    func(*run)
		state   api.State
		mark    api.Mark
		replies int
	}{
		{"a new program", Profile{}, func(*run) {}, api.Starting, "", 0},
		{"silence from the start", Profile{}, func(r *run) { r.wait(watch.IdleAfter) }, api.Idle, "", 0},
		{"text is work", Profile{}, func(r *run) { r.print("a") }, api.Running, "", 0},
		{"short work is no news", Profile{}, func(r *run) { r.printFor(1); r.wait(time.Minute) }, api.Idle, "", 1},
		{"long work is", Profile{}, func(r *run) { r.printFor(3); r.wait(time.Minute) }, api.Idle, api.Finished, 1},
		{"not while it is watched", Profile{}, func(r *run) { r.SetWatched(true); r.printFor(3); r.wait(time.Minute) }, api.Idle, "", 1},
		{"an echo is no work", Profile{}, func(r *run) { r.wait(time.Minute); r.SawText(r.now, r.now) }, api.Idle, "", 0},
		{"a question at the cursor", Profile{}, func(r *run) { r.print("Which one?"); r.wait(time.Minute) }, api.AwaitingInput, "", 1},
		{"a password prompt", Profile{}, func(r *run) { r.print("Password:"); r.wait(time.Minute) }, api.AwaitingInput, "", 1},
		{"a frozen program is not idle", Profile{}, func(r *run) { r.print("a"); r.o.Frozen = true; r.wait(time.Minute) }, api.Running, "", 0},
		{"a shell at its prompt", Profile{Shell: true, Personal: true}, func(r *run) { r.print("sure?") }, api.Idle, "", 0},
		{"a shell's silent job", Profile{Shell: true, Personal: true}, func(r *run) {
			r.print("$ sleep 99")
			r.wait(0)
			r.o.JobRunning = true
			r.wait(time.Minute)
		}, api.Running, "", 0},
		{"a report outlasts silence", Profile{}, func(r *run) { r.report(Working); r.wait(time.Hour) }, api.Running, "", 0},
		{"a reported dialog", boxed, func(r *run) { r.report(Blocked) }, api.AwaitingInput, "", 0},
		{"a reported end", Profile{}, func(r *run) { r.report(Working, Done) }, api.Idle, api.Finished, 0},
		{"an interrupt is no news", Profile{}, func(r *run) { r.report(Working, Idle) }, api.Idle, "", 0},
		{"new work clears a failure", Profile{}, func(r *run) { r.report(Failed, Working) }, api.Running, "", 0},
		{"the Supervisor's flag", Profile{}, func(r *run) { r.report(Working); r.SetNeed("it loops") }, api.AwaitingInput, "", 0},
		{"no input box yet", boxed, func(r *run) { r.report(Idle); r.print("logo") }, api.Starting, "", 0},
		{"a busy input box", boxed, func(r *run) { r.report(Idle); r.print("Initializing", "Type your message") }, api.Starting, "", 0},
		{"an input box", boxed, func(r *run) { r.report(Idle); r.print("Type your message") }, api.Idle, "", 0},
		{"a reworded box", boxed, func(r *run) { r.HookLoaded(); r.report(Idle); r.print("Ask away"); r.wait(watch.ShowWithin) }, api.Idle, "", 0},
		{"a title before the hook", Profile{}, func(r *run) { r.ReportTitle(r.now, Working) }, api.Starting, "", 0},
		{"a title after a failed reply", Profile{}, func(r *run) { r.HookLoaded(); r.Replied(Failed); r.ReportTitle(r.now, Idle) }, api.Idle, api.Failed, 0},
		{"a bad exit", Profile{}, func(r *run) { r.Exit(3, false) }, api.Exited, api.Failed, 0},
		{"a stop is no news", Profile{}, func(r *run) { r.Exit(129, true) }, api.Exited, "", 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := newRun(c.profile)
			c.play(r)
			r.wait(0)
			if state, mark := r.State(false), r.View().Mark; state != c.state || mark != c.mark || r.replies != c.replies {
				t.Errorf("it is %s, marked %q, after %d replies; want %s, %q, %d", state, mark, r.replies, c.state, c.mark, c.replies)
			}
		})
	}
}

func TestTrackerFindsWhyATurnFailed(t *testing.T) {
	for _, c := range []struct {
		reported string
		screen   []string
		want     string
	}{
		{`API Error: 400 {"error":{"message":"too long"}}`, nil, "too long"},
		{"", []string{"■ old", "", "■ over the", "  quota", "", "›"}, "over the quota"},
		{"", []string{"›"}, unknownReason},
	} {
		r := newRun(Profile{ErrorMark: "■ "})
		r.Report(r.now, Failed, c.reported)
		r.print(c.screen...)
		r.wait(0)
		if got := r.View().Error; got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestTrackerAtRestAsksForNoTimer(t *testing.T) {
	r := newRun(Profile{})
	r.printFor(1)
	r.wait(time.Minute)
	if _, deadline := r.Step(r.now, r.o); !deadline.IsZero() {
		t.Errorf("it wants a step at %s", deadline)
	}
}
