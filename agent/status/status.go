// Package status works out what an agent is doing: from its own reports where it makes
// them, and else from the flow of its text. It has no timer and does no I/O.
package status

import (
	"slices"
	"time"

	"conduit/agent/watch"
	"conduit/internal/api"
	"conduit/internal/timeutil"
)

// Activity is a state as an agent reports it, in the words of OSC 7501.
type Activity string

// The activities. The zero one means that the agent has reported none.
const (
	Idle    Activity = "idle"
	Working Activity = "working"
	// Blocked means that a dialog of its own is open.
	Blocked Activity = "blocked"
	Done    Activity = "done"
	Failed  Activity = "error"
)

// Profile is what a tracker must know of a kind of program.
type Profile struct {
	// Shell means that it works for as long as a job has the terminal.
	Shell bool
	// Personal means that it is the person's own, and has no turns.
	Personal bool
	// ReadyHint is text that it shows once it takes input, unless one of BusyHints shows too.
	ReadyHint string
	BusyHints []string
	// ErrorMark starts the line that says why a turn failed.
	ErrorMark string
}

// Stored is the part of a tracker that outlives the server.
type Stored struct {
	// Hooked means that the agent's hook is known to be loaded.
	Hooked   bool
	Reported Activity
	// FromHook means that Reported follows the hook's events, which tell of no dialog.
	FromHook bool
	// Need is why the Supervisor has marked it as needing the person.
	Need string
	// Mark is news that the person has not looked at.
	Mark api.Mark
	// Error is why the latest turn failed.
	Error    string
	Exited   bool
	ExitCode *int
	// Suspended means that it ended because Conduit did.
	Suspended bool
}

// View is a tracker's state, for the other parts to read.
type View struct {
	Stored
	// ReportedAt is when Reported was given, or else when the program was first followed.
	ReportedAt time.Time
	// Ready means that the agent has shown where it takes input.
	Ready bool
	// Ending is how its latest turn or run ended, whether or not the person saw that.
	Ending api.Mark
}

// Exact reports whether the agent gives its own state.
func (v View) Exact() bool { return v.Reported != "" }

// Trusted reports whether the agent would tell Conduit of a dialog.
func (v View) Trusted() bool { return v.Exact() && v.Hooked && !v.FromHook }

// Tracker follows one program.
type Tracker struct {
	profile Profile
	view    View
	guess   guess
	watched bool
	// replied means that the hook has reported the end of this turn.
	replied bool
	// hookEnding is how the hook said that this turn went.
	hookEnding Activity
	// interrupted means that this turn has been sent the key that ends it.
	interrupted bool
}

// New returns the tracker of a program that is starting.
func New(now time.Time, profile Profile, stored Stored) *Tracker {
	return &Tracker{
		profile: profile,
		view:    View{Stored: stored, ReportedAt: now},
		guess:   guess{state: api.Starting, lastWork: now},
	}
}

// AssumeIdle is for a program that was running before it was followed.
func (t *Tracker) AssumeIdle(ready bool) {
	t.view.Ready = ready
	t.guess = guess{state: api.Idle}
}

// View returns the state as it is now.
func (t *Tracker) View() View { return t.view }

// State is what clients are shown.
func (t *Tracker) State(gated bool) api.State {
	switch v := t.view; {
	case v.Exited:
		return api.Exited
	case gated:
		return api.Gated
	case !v.Ready && v.Reported != Blocked:
		return api.Starting
	case v.Need != "", v.Reported == Blocked:
		return api.AwaitingInput
	case !v.Exact():
		return t.guess.state
	case v.Reported == Working:
		return api.Running
	}
	return api.Idle
}

// HookLoaded notes that the hook has been heard from.
func (t *Tracker) HookLoaded() { t.view.Hooked = true }

// Restarting notes that the agent may start over, as it does once a folder is trusted.
func (t *Tracker) Restarting() { t.view.Ready = false }

// SetNeed marks the agent as needing the person. An empty why takes that off.
func (t *Tracker) SetNeed(why string) { t.view.Need = why }

// SetWatched says whether a client has the pane in focus. That clears the mark, and no
// new one is set while it lasts.
func (t *Tracker) SetWatched(watched bool) {
	if watched || t.watched {
		t.view.Mark = ""
	}
	t.watched = watched
}

// Suspend notes that Conduit is about to end a program that still runs.
func (t *Tracker) Suspend() { t.view.Suspended = t.view.Suspended || !t.view.Exited }

// Exit notes the program's end. One that was stopped is no news.
func (t *Tracker) Exit(code int, stopped bool) {
	t.view.Exited = true
	t.view.ExitCode = &code
	t.view.Need = ""
	t.view.Ending = ""
	switch {
	case stopped:
	case code == 0:
		t.mark(api.Finished)
	default:
		t.mark(api.Failed)
	}
}

func (t *Tracker) mark(news api.Mark) {
	t.view.Ending = news
	if !t.watched {
		t.view.Mark = news
	}
}

// Observation is what a Step goes by.
type Observation struct {
	Screen watch.Screen
	// LastKey is when Conduit itself last pressed a key.
	LastKey time.Time
	Frozen  bool
	// JobRunning means that something other than the first process has the terminal.
	JobRunning bool
}

// Actions are what follows from a Step.
type Actions struct {
	// Replied means that a turn is guessed to have ended.
	Replied bool
}

// Step brings up to date what depends on time and on the screen. It returns when to
// step again, or zero.
func (t *Tracker) Step(now time.Time, o Observation) (actions Actions, deadline time.Time) {
	if !t.view.Ready {
		t.view.Ready = t.showsInput(now, o)
		deadline = timeutil.Next(now, o.LastKey.Add(watch.DrawWithin), o.Screen.ChangedAt.Add(watch.ShowWithin))
	}
	if t.view.Ready {
		deadline = time.Time{}
	}
	if o.Screen.Settled {
		t.readFailure(o.Screen.Lines)
	}
	if t.view.Exact() || o.Frozen {
		return actions, deadline
	}
	actions.Replied = t.stepGuess(now, o)
	return actions, timeutil.Next(now, deadline, t.guess.lastWork.Add(watch.IdleAfter))
}

// showsInput looks for the input box. Some agents load their hook, and turn bracketed
// paste on, seconds before they can take a message.
func (t *Tracker) showsInput(now time.Time, o Observation) bool {
	switch {
	case t.profile.ReadyHint == "", t.view.Reported == Working:
		return true
	case o.Screen.Shows(t.profile.ReadyHint) && !slices.ContainsFunc(t.profile.BusyHints, o.Screen.Shows):
		return timeutil.Passed(now, o.LastKey, watch.DrawWithin)
	}
	// The hint may be reworded, or cut off in a narrow pane.
	return t.view.Hooked && !o.Screen.Blank() && o.Screen.QuietFor(now, watch.ShowWithin)
}
