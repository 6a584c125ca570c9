package agent

import (
	"cmp"
	"strings"
	"time"

	"conduit/internal/api"
	"conduit/ptyhost"
	"conduit/vterm"
	"conduit/workspace/project"
)

// activity is a state as an agent reports it, in the words of OSC 7501.
type activity string

const (
	idle    activity = "idle"
	working activity = "working"
	blocked activity = "blocked" // a dialog of its own is open
	done    activity = "done"
	failed  activity = "error"
)

const (
	// settleAfter is the quiet after which the screen is taken as finished.
	settleAfter = 400 * time.Millisecond
	// idleAfter is the quiet after which an agent that reports nothing is called idle.
	idleAfter = 1500 * time.Millisecond
	// Text within echoWithin of a key or a resize is no sign of work.
	echoWithin = 200 * time.Millisecond
	// A guessed stretch of work under minWork is no news when it ends.
	minWork = 3 * time.Second
)

// guess follows a program that reports no state, by the flow of its text.
type guess struct {
	guessed   api.State
	workBegan time.Time
	lastWork  time.Time
}

func (a *Agent) exact() bool { return a.Run.Reported != "" }

func (a *Agent) state() api.State {
	switch {
	case a.Run.Exited:
		return api.Exited
	case len(a.openGates()) > 0:
		return api.Gated
	case !a.boxDrawn && a.Run.Reported != blocked:
		return api.Starting
	case a.Run.Need != "":
		return api.AwaitingInput
	case !a.exact():
		return cmp.Or(a.guessed, api.Starting)
	case a.Run.Reported == working:
		return api.Running
	case a.Run.Reported == blocked:
		return api.AwaitingInput
	}
	return api.Idle
}

func (a *Agent) guard() api.Guard {
	switch {
	case a.Run.Hooked:
		return api.GuardHook
	case a.kind.personal():
		return api.GuardNone
	}
	return api.GuardScreen
}

// heardStatus takes an OSC 7501 report, perhaps a subagent's.
func (a *Agent) heardStatus(vterm.Status) {
	if a.reviewGuest(); a.kind.Name != Shell {
		status := a.pane.Terminal().Status()
		a.report(activity(status.State))
		a.explainFailure(status.Message)
		a.reviewAt(time.Now())
	}
}

func (a *Agent) heardTitle(title string) {
	// Before the hook is heard, the title says "ready" on first-run screens too.
	if protocol, ok := a.kind.protocol.(titled); ok && a.Run.Hooked {
		now := protocol.stateIn(title)
		if now == idle {
			now = cmp.Or(a.ending, idle)
		}
		a.report(cmp.Or(now, a.Run.Reported))
		a.reviewAt(time.Now())
	}
	if a.kind.native {
		a.note = title
		a.reviewAt(time.Now())
	}
}

func (a *Agent) report(now activity) {
	before := a.Run.Reported
	if now == before {
		return
	}
	if before == blocked {
		a.dialogClosed()
	}
	switch now {
	case done:
		a.forgetRead()
		a.mark(api.Finished)
		if !a.replied {
			a.tell(Replied, "")
		}
	case failed:
		a.mark(api.Failed)
		a.Error, a.Run.AwaitsTurn = unknownReason, false
	case working:
		a.Mark, a.lastNews, a.replied = "", "", false
		a.Error = ""
		a.Run.AwaitsTurn, a.Run.Replaying = false, false
	case blocked:
		a.asked.blockedAt = time.Now()
	case idle:
		if before == working {
			a.interruptedAt = time.Now()
		}
	default:
		now = "" // the report was taken back, or is one that we do not know
	}
	a.Run.Reported, a.unsaved = now, true
	a.reportedAt = time.Now()
	if before == working && a.Transcript != "" {
		go a.Usage() // it may have hit a limit
	}
	a.readBranch()
}

func (a *Agent) mark(news api.Mark) {
	if a.lastNews = news; a.viewers == 0 {
		a.Mark, a.unsaved = news, true
	}
}

// sawText counts new text as work, unless the person has just caused it.
func (a *Agent) sawText() {
	if a.lastText.Sub(a.lastInput) < echoWithin {
		return
	}
	if a.lastWork = a.lastText; a.guessed != api.Running && a.kind.Name != Shell {
		if a.guessed, a.workBegan = api.Running, a.lastWork; a.Run.Reported == "" {
			a.lastNews = ""
		}
		a.publish()
	}
}

func (a *Agent) reviewQuiet() {
	if a.unsettled && a.elapsed(a.lastText, settleAfter) {
		a.unsettled = false
		a.raiseFindings(a.watcher.Settle(a.lines, a.cursor))
		a.pane.Settle()
		a.readBranch()
		if drafting := a.draft != ""; drafting != a.Run.Drafting {
			a.Run.Drafting, a.unsaved = drafting, true
		}
	}
	if !a.unsettled {
		a.readFailure()
	}
	if a.exact() || a.frozen {
		return
	}
	var busy bool
	if process := a.pane.Process(); a.kind.Name == Shell && len(a.lines) > 0 {
		busy = process.Foreground() != process.PID
	} else {
		busy = !a.elapsed(a.lastWork, idleAfter)
	}
	switch {
	case !busy:
		if a.guessed == api.Running && a.lastWork.Sub(a.workBegan) >= minWork {
			a.mark(api.Finished)
		}
		if a.guessed == api.Running && !a.kind.personal() {
			a.tell(Replied, "")
		}
		if a.guessed = api.Idle; !a.kind.personal() && (a.asksInPrivate() || strings.HasSuffix(a.cursorLine(), "?")) {
			a.guessed = api.AwaitingInput
		}
	case a.guessed == api.Idle:
		a.guessed, a.workBegan = api.Running, time.Now()
	}
}

// workingDir is where the program stands now, which for a shell may be anywhere.
func (a *Agent) workingDir() string {
	if a.Run.Exited {
		return a.Dir
	}
	return cmp.Or(ptyhost.WorkingDir(cmp.Or(a.Run.Guest.PID, a.Run.PID)), a.Dir)
}

func (a *Agent) readBranch() { a.branch = project.Branch(a.workingDir()) }
