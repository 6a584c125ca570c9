// Package controller runs one program in one pane. It feeds what happens to the state
// machines (watch, status, calls, dialog, inbox and limit), and applies what they ask for to the
// terminal and the gates.
//
// It has no lock and no timer, and it reads no file. Its owner passes in the time and
// the [Facts], and calls [Controller.Step] after each change and at each deadline.
package controller

import (
	"time"

	"conduit/agent/adapter"
	"conduit/agent/calls"
	"conduit/agent/dialog"
	"conduit/agent/event"
	"conduit/agent/inbox"
	"conduit/agent/limit"
	"conduit/agent/status"
	"conduit/agent/watch"
	"conduit/gate"
	"conduit/gate/policy"
	"conduit/gate/rules"
	"conduit/internal/api"
	"conduit/store/config"
)

// Terminal is the program's pane.
type Terminal interface {
	Text() watch.Text
	Modes() watch.Modes
	Title() string
	// Reported is the latest state that the program gave by OSC 7501, and its message.
	Reported() (activity status.Activity, message string)
	// JobRunning reports whether something other than the first process has the terminal.
	JobRunning() bool

	// Press sends a named key, or else the text itself.
	Press(key string)
	Paste(text string) error
	// Interrupt does what Ctrl-C would if that is a signal here, and reports whether it is.
	Interrupt() bool
	Freeze()
	Thaw()

	// Settle tells the next server that the whole screen has been judged.
	Settle()
	// ReplayFromHere, while on, has the next server judge the output from here on again.
	ReplayFromHere(on bool)
}

// Gates is this agent's part of the queue. No method waits for the disk.
type Gates interface {
	// All returns the gates that hold the agent, open or not, oldest first.
	All() []gate.Gate
	Raise(gate.Gate) gate.Gate
	Deny(gate.Gate) gate.Gate
	Withdraw(id, why string) (withdrawn bool)
	Finish(id string)
	// Saved reports whether the disk has every gate, or has refused it.
	Saved() bool
}

// Listener is told what the program does.
type Listener interface {
	Emit(event.Event)
	Scrolled(line []byte)
	Showing(lines []string)
}

// Deps are what a controller is built from.
type Deps struct {
	AgentID  string
	Kind     adapter.Kind
	Place    rules.Place
	Terminal Terminal
	Gates    Gates
	Listener Listener
}

// Facts are what a controller cannot find out without I/O.
type Facts struct {
	Folder dialog.Trust
	// ReadsInput is false while every process is known to wait for something else.
	ReadsInput bool
	// AtShellPrompt means that keys would reach a shell, which would run them.
	AtShellPrompt bool
	// LimitResets is when the last window of its allowance that is used up resets, or zero.
	LimitResets time.Time
	// Limits are the person's settings. They are loaded only for an agent whose turn has failed.
	Limits config.Limits
}

// Controller is one run of one program. It is not safe for concurrent use.
type Controller struct {
	deps   Deps
	facts  Facts
	policy *policy.Policy

	text   *watch.Follower
	status *status.Tracker
	calls  *calls.Tracker
	dialog *dialog.Tracker
	inbox  *inbox.Queue
	limit  *limit.Tracker
	draft  inbox.Draft
	freeze freezer
	turn   turnState
	// approved are parts that a shim need not ask about, and guarded those that the screen need not.
	approved, guarded calls.Parts
	// answeredInPane is the last gate whose command was taken as approved for a key in the pane.
	answeredInPane string

	conversation Conversation
	// replaying means that any command on the screen is from a resumed conversation.
	replaying bool
	stopping  bool
	// streaming means that the text keeps changing, and nothing waits for what it shows.
	streaming bool
	lastInput time.Time
	warning   string
	note      string

	// lastError is the latest that the hook has reported, which may yet end the turn.
	lastError string
}

// New returns the controller of a program that goes on from stored.
func New(now time.Time, deps Deps, stored Stored, p *policy.Policy) *Controller {
	k := deps.Kind
	c := &Controller{
		deps: deps,
		text: watch.New(now, deps.Place),
		status: status.New(now, status.Profile{
			Shell: k.Name == adapter.Shell, Personal: k.Personal(), ReadyHint: k.Box.Hint, BusyHints: k.Box.Busy, ErrorMark: k.ErrorMark,
		}, stored.Status),
		calls:  calls.New(calls.Profile{OwnsTurn: k.OwnsTurn, Yields: k.Yields, Native: k.Native}, stored.Halted),
		dialog: dialog.New(now, !k.Personal() && !k.Native, stored.Dialog),
		inbox: inbox.New(deps.AgentID, inbox.Profile{
			HasHook: k.Adapter != nil, Pastes: k.Pastes, QuickEnter: k.QuickEnter, TakesEarly: k.TakesEarly,
			BoxHint: k.Box.Hint, BoxIsPlaceholder: k.Box.Placeholder, BoxCompletes: k.Box.Completes,
			NoQueue: k.NoQueue, HookStartsLate: k.HookStartsLate,
		}, stored.Inbox),
		limit:        limit.New(stored.Limit),
		freeze:       freezer{terminal: deps.Terminal, gates: deps.Gates},
		conversation: stored.Conversation,
		replaying:    stored.Replaying,
		turn:         turnState{open: true, since: now, failure: stored.Status.Error},
	}
	if stored.Drafting {
		c.draft.Type("…")
	}
	c.UsePolicy(p)
	return c
}

// Kind is the kind of program that runs.
func (c *Controller) Kind() adapter.Kind { return c.deps.Kind }

// Place is where the program's commands are judged to run.
func (c *Controller) Place() rules.Place { return c.deps.Place }

// UsePolicy sets the policy that the screen is judged by.
func (c *Controller) UsePolicy(p *policy.Policy) {
	if p != c.policy {
		c.policy = p
		c.text.UseRules(p)
	}
}

// Learn takes the latest facts.
func (c *Controller) Learn(facts Facts) { c.facts = facts }

// Needs says which facts are worth finding out now.
func (c *Controller) Needs() (folder, input bool) { return c.dialog.AsksTrust(), c.inbox.Len() > 0 }

// Warn sets what the person is told of the agent, until its next prompt.
func (c *Controller) Warn(text string) { c.warning = text }

// Info returns the fields of api.Agent that depend on the program.
func (c *Controller) Info() api.Agent {
	v := c.status.View()
	return api.Agent{
		Kind: c.deps.Kind.Name, Task: c.conversation.Task, State: c.state(), Exact: v.Exited || v.Exact(), Guard: c.guard(),
		ExitCode: v.ExitCode, Suspended: v.Suspended, Mark: v.Mark, Ending: v.Ending, Need: v.Need, Error: v.Error,
		Frozen: c.freeze.frozen, Draft: c.draft.Text() != "", Queued: c.inbox.Len(), Pending: !v.Exited && c.inbox.Pending(),
		Warning: c.warning, Note: c.note, AutoContinue: c.waitingToContinue(),
	}
}

// HookMissing reports whether a kind with a hook has been through a turn without that.
func (c *Controller) HookMissing() bool {
	v := c.status.View()
	return c.deps.Kind.Adapter != nil && !v.Hooked && v.Exact() && v.Ending != "" && !v.Exited
}

// Exited reports whether the program has ended.
func (c *Controller) Exited() bool { return c.status.View().Exited }

// Frozen reports whether its processes are stopped at a gate.
func (c *Controller) Frozen() bool { return c.freeze.frozen }

func (c *Controller) state() api.State { return c.status.State(len(c.openGates()) > 0) }

func (c *Controller) guard() api.Guard {
	switch {
	case c.status.View().Hooked:
		return api.GuardHook
	case c.deps.Kind.Personal():
		return api.GuardNone
	}
	return api.GuardScreen
}

func (c *Controller) working() bool { return c.status.View().Reported == status.Working }

func (c *Controller) screen() watch.Screen { return c.text.Screen(c.deps.Terminal.Modes()) }

func (c *Controller) emit(kind event.Kind, text string) {
	c.deps.Listener.Emit(event.Event{Kind: kind, Text: text})
}

func (c *Controller) openGates() (open []gate.Gate) {
	for _, g := range c.deps.Gates.All() {
		if g.IsOpen() {
			open = append(open, g)
		}
	}
	return open
}
