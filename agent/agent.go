// Package agent hosts coding agents: it knows each CLI, starts it with its hook,
// follows its state, raises its gates and delivers its messages.
//
// A state is called exact only when the agent reported it, and a guard is called
// a hook only once that hook is known to be loaded. Every message goes through
// one queue per agent, starts with its sender's label, and is never typed into a
// dialog or a draft. An idle agent costs no timer and no wake-up.
package agent

import (
	"cmp"
	"sync"
	"sync/atomic"
	"time"

	"conduit/agent/pane"
	"conduit/internal/api"
	"conduit/internal/broadcast"
	"conduit/store"
)

// Agent is one program in one pane. It is safe for concurrent use.
type Agent struct {
	fleet   *Fleet
	file    store.Doc[record]
	info    atomic.Pointer[api.Agent]
	painted broadcast.Signal
	tally   tally

	mu sync.Mutex // shared with the pane
	record
	run
	kind      Kind
	pane      *pane.Pane
	viewers   int      // clients that have it in focus
	lastNews  api.Mark // of its latest turn, seen or not
	unsaved   bool
	saveFault string
	// screenRefused is when the disk last refused the screen.
	screenRefused time.Time
	removed       bool

	alarm   *time.Timer
	alarmAt time.Time
}

// run is what is known of the latest launch, and not stored.
type run struct {
	guess
	typing
	delivery
	hooks
	keying
	judging
	// lines is the text on the screen, as of lastText.
	lines    []string
	cursor   int
	lastText time.Time
	// cursorSince is when the cursor came to its line, until that line has been read.
	cursorSince time.Time
	scrolled    bool
	// mainLines is the main screen's text, also while the alternate screen is up.
	mainLines []string
	alternate bool
	// unsettled is set from new text until the quiet that follows it.
	unsettled bool
	// unread is set from new text until the readers have been shown it.
	unread bool
	// reportedAt is when the agent last gave a new state.
	reportedAt time.Time
	asked      questions
	frozen     bool
	stopping   bool
	branch     string
	warning    string
	note       string
}

// Info is the agent as clients see it. It never waits for the agent's lock.
func (a *Agent) Info() api.Agent {
	info := *a.info.Load()
	if project, err := a.fleet.Projects.Find(info.ProjectID); err == nil {
		info.Project = project.Name
	}
	return info
}

// edit takes the lock for a change. Its result, which is to be deferred, works out
// what follows from the change and lets go.
func (a *Agent) edit() (done func()) {
	a.mu.Lock()
	return func() {
		defer a.mu.Unlock()
		a.review()
	}
}

// review brings all that depends on time or on other state up to date. It runs
// after every change but output and typing, which only set the alarm.
func (a *Agent) review() {
	if a.removed {
		return
	}
	a.reviewText()
	if !a.Run.Exited {
		a.readPolicy()
		a.reviewGuest()
		a.reviewBox()
		a.reviewQuiet()
		a.reviewHalt()
		a.reviewRedial()
		a.reviewKeys()
		a.reviewInterrupt()
		a.reviewQuestion()
		a.reviewInbox()
		a.reviewPending()
	}
	a.reviewDisk()
	a.publish()
}

// elapsed reports whether d has passed since t. If not, a review will run when it has.
func (a *Agent) elapsed(t time.Time, d time.Duration) bool {
	due := t.Add(d)
	if !time.Now().Before(due) {
		return true
	}
	a.reviewAt(due)
	return false
}

func (a *Agent) reviewAt(due time.Time) {
	if !a.alarmAt.IsZero() && !due.Before(a.alarmAt) {
		return
	}
	a.alarmAt = due
	if a.alarm != nil {
		a.alarm.Reset(time.Until(due))
		return
	}
	a.alarm = time.AfterFunc(time.Until(due), func() {
		defer a.edit()()
		a.alarmAt = time.Time{}
	})
}

func (a *Agent) publish() {
	info := api.Agent{
		ID: a.ID, Name: a.Name, ProjectID: a.ProjectID, Kind: a.kind.Name, Dir: a.Dir,
		PID: a.Run.PID, ExitCode: a.Run.ExitCode, Task: a.Task, Branch: a.branch,
		State: a.state(), Exact: a.Run.Exited || a.exact(), Guard: a.guard(), Since: time.Now(),
		Mark: a.Mark, Ending: a.lastNews, Frozen: a.frozen, Draft: a.draft != "", Queued: len(a.Inbox), Warning: cmp.Or(a.saveFault, a.warning, a.policyFault()),
		Need: a.Run.Need, Note: a.note, Limited: a.limited(), Suspended: a.Run.Suspended, Base: a.Base,
		Error: a.Error, Pending: a.pending(),
	}
	last := a.info.Load()
	if last != nil && last.State == info.State {
		info.Since = last.Since
	}
	if last == nil || *last != info {
		a.info.Store(&info)
		a.fleet.Changed.Raise()
	}
}
