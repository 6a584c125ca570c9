package controller

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"conduit/agent/adapter"
	"conduit/agent/event"
	"conduit/agent/status"
	"conduit/agent/watch"
	"conduit/gate"
	"conduit/gate/policy"
	"conduit/gate/rules"
	"conduit/internal/api"
)

// fakeTerminal logs what is done to it.
type fakeTerminal struct {
	lines    []string
	activity status.Activity
	done     []string
	replays  bool
}

func (f *fakeTerminal) Text() watch.Text { return watch.Text{Lines: f.lines, Cursor: len(f.lines) - 1} }

func (*fakeTerminal) Modes() watch.Modes {
	return watch.Modes{BracketedPaste: true, EditsLines: true, Echoes: true}
}
func (*fakeTerminal) Title() string                         { return "" }
func (f *fakeTerminal) Reported() (status.Activity, string) { return f.activity, "" }
func (*fakeTerminal) JobRunning() bool                      { return false }
func (f *fakeTerminal) Press(key string) {
	f.done = append(f.done, strings.ReplaceAll(key, "\r", "Enter"))
}
func (*fakeTerminal) Interrupt() bool          { return false }
func (f *fakeTerminal) Freeze()                { f.done = append(f.done, "freeze") }
func (f *fakeTerminal) Thaw()                  { f.done = append(f.done, "thaw") }
func (*fakeTerminal) Settle()                  {}
func (f *fakeTerminal) ReplayFromHere(on bool) { f.replays = on }

func (f *fakeTerminal) Paste(text string) error {
	label, _, _ := strings.Cut(text, " ")
	f.done = append(f.done, label)
	return nil
}

type fakeGates struct {
	gates  []gate.Gate
	raised int
	stuck  bool
}

func (f *fakeGates) All() []gate.Gate { return slices.Clone(f.gates) }
func (f *fakeGates) Saved() bool      { return !f.stuck }

func (f *fakeGates) Raise(g gate.Gate) gate.Gate {
	f.raised++
	g.ID = strconv.Itoa(f.raised)
	f.gates = append(f.gates, g)
	return g
}

func (*fakeGates) Deny(g gate.Gate) gate.Gate {
	g.Outcome = api.Denied
	return g
}

func (f *fakeGates) close(id string, outcome api.Outcome, words string) (gate.Gate, bool) {
	for i, g := range f.gates {
		if g.ID == id && g.IsOpen() {
			f.gates[i].Outcome = outcome
			f.gates[i].Words = words
			return f.gates[i], true
		}
	}
	return gate.Gate{}, false
}

func (f *fakeGates) Withdraw(id, why string) bool {
	_, closed := f.close(id, api.Withdrawn, why)
	return closed
}

func (f *fakeGates) Finish(id string) {
	f.gates = slices.DeleteFunc(f.gates, func(g gate.Gate) bool { return g.ID == id && !g.IsOpen() })
}

type fakeListener struct{ kinds []event.Kind }

func (f *fakeListener) Emit(e event.Event) { f.kinds = append(f.kinds, e.Kind) }
func (*fakeListener) Scrolled([]byte)      {}
func (*fakeListener) Showing([]string)     {}

// run plays the owner of a controller, with a clock of its own.
type run struct {
	*Controller
	t        testing.TB
	now      time.Time
	terminal fakeTerminal
	gates    fakeGates
	events   fakeListener
}

var (
	unhooked = adapter.Kind{Name: adapter.Exec}
	hooked   = adapter.Kind{Name: "toy", InterruptKeys: []string{"Escape"}, QuickEnter: true}
)

func newRun(tb testing.TB, kind adapter.Kind) *run {
	tb.Helper()
	r := &run{t: tb, now: time.Unix(1000, 0)}
	r.start(kind, Stored{})
	return r
}

func (r *run) start(kind adapter.Kind, stored Stored) {
	r.Controller = New(r.now, Deps{
		AgentID: "a", Kind: kind, Place: rules.Place{Dir: "/shop", Project: "/shop"},
		Terminal: &r.terminal, Gates: &r.gates, Listener: &r.events,
	}, stored, new(policy.Policy))
	r.Learn(Facts{ReadsInput: true})
}

// restart hands the pane and the gates to the next server.
func (r *run) restart() {
	frozen := r.Frozen()
	r.start(r.Kind(), r.Stored())
	r.Resume(r.now, true, false)
	r.ResumeGates(r.now, frozen)
}

// wait steps at every deadline within d, and a few times more at each, as after a save.
func (r *run) wait(d time.Duration) {
	end := r.now.Add(d)
	for {
		var deadline time.Time
		for range 4 {
			deadline = r.Step(r.now, true)
		}
		if deadline.IsZero() || deadline.After(end) {
			r.now = end
			return
		}
		r.now = deadline
	}
}

func (r *run) print(lines ...string) {
	r.terminal.lines = lines
	r.Output(r.now)
}

func (r *run) report(activity status.Activity) {
	r.terminal.activity = activity
	r.StateReported(r.now)
}

func (r *run) call(request string, action rules.Action) (api.Ruling, string) {
	e := adapter.Event{Kind: adapter.ToolCall, Hooked: true, Call: gate.ToolCall{Command: "git reset --hard"}}
	return r.ApplyHookEvent(r.now, HookRun{Event: e, Request: request, Verdict: rules.Verdict{Action: action}})
}

// decide does what server/decision and the agent do.
func (r *run) decide(id string, outcome api.Outcome, words string) gate.Gate {
	r.t.Helper()
	g, closed := r.gates.close(id, outcome, words)
	if !closed {
		r.t.Fatalf("gate %s is not open among %+v", id, r.gates.gates)
	}
	if g.Hold.AtHook() {
		return g
	}
	r.CarryOut(r.now, g)
	if g.Hold == gate.Freeze {
		r.Release(r.now, id)
	}
	r.gates.Finish(id)
	return g
}

func (r *run) wantDone(want string) {
	r.t.Helper()
	if got := strings.Join(r.terminal.done, " "); got != want {
		r.t.Errorf("the terminal got %q, want %q", got, want)
	}
}
