package controller

import (
	"slices"
	"strings"
	"testing"
	"time"

	uv "github.com/charmbracelet/ultraviolet"

	"conduit/agent/adapter"
	"conduit/agent/event"
	"conduit/agent/inbox"
	"conduit/agent/status"
	"conduit/gate/rules"
	"conduit/internal/api"
)

const risky = "git reset --hard"

func TestScreenGateHoldsAndLetsGo(t *testing.T) {
	for _, c := range []struct {
		name string
		kind adapter.Kind
		play func(*run)
		want string
	}{
		{"until it is decided", unhooked, func(*run) {}, "freeze"},
		{"an approval", unhooked, func(r *run) { r.decide("1", api.Approved, "") }, "freeze thaw"},
		{"a rejection interrupts before the thaw", unhooked, func(r *run) { r.decide("1", api.Rejected, "") }, "freeze C-c thaw [Conduit] Enter"},
		{"a second gate", unhooked, func(r *run) {
			r.print(risky, "git clean -fdx", "")
			r.decide("1", api.Approved, "")
		}, "freeze freeze"},
		{"a second gate that is decided and not carried out", unhooked, func(r *run) {
			r.print(risky, "git clean -fdx", "")
			r.gates.close("2", api.Rejected, "")
			r.decide("1", api.Approved, "")
		}, "freeze freeze"},
		{"through a restart", unhooked, func(r *run) { r.restart(); r.decide("1", api.Approved, "") }, "freeze freeze thaw"},
		{"whose gate is lost", unhooked, func(r *run) { r.gates.gates = nil; r.restart(); r.decide("2", api.Approved, "") }, "freeze freeze thaw"},
		{"never in the person's shell", adapter.Kind{Name: adapter.Shell}, func(*run) {}, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := newRun(t, c.kind)
			r.print(risky, "")
			c.play(r)
			r.wait(time.Minute)
			r.wantDone(c.want)
		})
	}
}

func TestScreenGateIsReplayedUntilItIsStored(t *testing.T) {
	r := newRun(t, unhooked)
	r.gates.stuck = true
	r.print(risky, "")
	r.wait(time.Second)
	whileStuck := r.terminal.replays
	r.gates.stuck = false
	r.wait(time.Second)
	if !whileStuck || r.terminal.replays {
		t.Errorf("it replays while the disk is stuck: %t, and afterwards: %t", whileStuck, r.terminal.replays)
	}
}

func TestScreenOfAResumedConversationIsOld(t *testing.T) {
	r := newRun(t, unhooked)
	r.start(unhooked, Stored{}.ForLaunch(&adapter.Launch{Replays: true}))
	r.print(risky, "")
	r.wantDone("")
	r.Typed("go on")
	r.Entered()
	r.print(risky, "git clean -fdx", "")
	r.wantDone("freeze")
}

func TestQuestionGetsWhatWasDecided(t *testing.T) {
	for _, c := range []struct {
		outcome     api.Outcome
		words, want string
	}{
		{api.Approved, "", "y Enter"},
		{api.Rejected, "", "n Enter"},
		{api.Answered, "yes, but later", "n Enter [User] Enter"},
	} {
		r := newRun(t, unhooked)
		r.print("Overwrite? [y/N]")
		r.wait(time.Minute)
		if err := r.BeforeInput(r.now, "a", Program); err == nil {
			t.Error("a program may type at the question")
		}
		r.decide("1", c.outcome, c.words)
		r.wait(time.Second / 2)
		r.print("done", "")
		r.wait(time.Minute)
		r.wantDone(c.want)
	}
}

func TestQuestionThatHasGoneTakesNoDecision(t *testing.T) {
	r := newRun(t, unhooked)
	r.print("Overwrite? [y/N]")
	r.wait(time.Minute)
	g := r.gates.gates[0]
	r.print("Delete everything? [y/N]")
	if err := r.CheckDecision(r.now, "a", g, api.Approved); err == nil || len(r.gates.gates) > 0 {
		t.Errorf("got %v, with the gates %+v", err, r.gates.gates)
	}
}

func TestHookCallIsJudged(t *testing.T) {
	r := newRun(t, hooked)
	if ruling, held := r.call("a", rules.Pass); held != "" || ruling != (api.Ruling{}) {
		t.Errorf("a pass gave %+v at gate %q", ruling, held)
	}
	if ruling, held := r.call("b", rules.Deny); held != "" || !strings.Contains(ruling.Refusal, "policy forbids") {
		t.Errorf("a denial gave %+v at gate %q", ruling, held)
	}
	_, held := r.call("c", rules.Hold)
	r.restart()
	r.wait(time.Second)
	if _, again := r.call("c", rules.Hold); held == "" || again != held || r.Info().State != api.Gated {
		t.Errorf("it was held at %q, and after a restart at %q", held, again)
	}
	r.HookLeft(held)
	r.wait(0)
	if len(r.gates.gates) > 0 {
		t.Errorf("the gate outlasts its hook: %+v", r.gates.gates)
	}
}

func TestHookRejectionRefusesTheRestOfTheTurn(t *testing.T) {
	r := newRun(t, hooked)
	r.report(status.Working)
	_, held := r.call("a", rules.Hold)
	r.Rule(r.now, r.decide(held, api.Rejected, "keep it"))
	r.wait(time.Minute)
	r.wantDone("Escape")
	if ruling, _ := r.call("b", rules.Pass); !ruling.Stop {
		t.Errorf("the next call got %+v", ruling)
	}
	prompt, _ := r.ApplyHookEvent(r.now, HookRun{Event: adapter.Event{Kind: adapter.Prompt, Text: "go on"}})
	if ruling, _ := r.call("c", rules.Pass); ruling.Refusal != "" || !strings.Contains(prompt.Briefing, "keep it") {
		t.Errorf("the next turn was told %q, and its call got %+v", prompt.Briefing, ruling)
	}
}

func TestHookCallIsWithdrawnByEscape(t *testing.T) {
	r := newRun(t, hooked)
	r.call("a", rules.Hold)
	r.Pressed(uv.Key{Code: uv.KeyEscape})
	if got := r.gates.gates[0].Outcome; got != api.Withdrawn {
		t.Errorf("the gate is %q", got)
	}
}

func TestTaskIsThePromptThatBeganTheWork(t *testing.T) {
	r := newRun(t, hooked)
	for _, c := range []struct {
		event adapter.Event
		want  string
	}{
		{adapter.Event{Kind: adapter.Prompt, Conversation: "1", Text: "fix tax"}, "fix tax"},
		{adapter.Event{Kind: adapter.Prompt, Conversation: "1", Text: "and test it"}, "fix tax"},
		{adapter.Event{Kind: adapter.Prompt, Conversation: "2", Text: "write docs"}, "write docs"},
		{adapter.Event{Kind: adapter.Status, Cleared: true}, ""},
	} {
		r.ApplyHookEvent(r.now, HookRun{Event: c.event})
		if got := r.Info().Task; got != c.want {
			t.Errorf("after %+v the task is %q", c.event, got)
		}
	}
}

func TestMessageWaitsForTheDraftAndOutlivesTheProgram(t *testing.T) {
	r := newRun(t, unhooked)
	r.Typed("half a thought")
	id, err := r.Post("a", inbox.Letter{From: inbox.FromUser, Text: "hi"})
	r.wait(time.Minute)
	if wait, queued := r.Waiting(r.now, id); err != nil || !queued || !strings.Contains(wait.Why, "draft") {
		t.Errorf("it waits for %+v, queued %t: %v", wait, queued, err)
	}
	r.Exit(r.now, 1)
	r.start(unhooked, r.Stored().ForLaunch(&adapter.Launch{}))
	r.wait(time.Minute)
	r.wantDone("[User] Enter")
	r.wantEvents("exited, delivered", event.Exited, event.Delivered, event.Undelivered)
}

func (r *run) wantEvents(want string, among ...event.Kind) {
	r.t.Helper()
	var got []string
	for _, kind := range r.events.kinds {
		if slices.Contains(among, kind) {
			got = append(got, string(kind))
		}
	}
	if strings.Join(got, ", ") != want {
		r.t.Errorf("the events are %q, want %q", got, want)
	}
	r.events.kinds = nil
}

var turnEvents = []event.Kind{event.Entered, event.Resumed, event.Blocked, event.Unblocked, event.TurnEnded}

func TestTurnWithNoHookRunsFromInputToQuiet(t *testing.T) {
	r := newRun(t, unhooked)
	enter := func(text string) {
		_ = r.BeforeInput(r.now, "a", Person)
		r.Typed(text)
		r.Entered()
	}
	r.print("> ")
	r.wait(time.Minute)
	r.wantEvents("turn ended", turnEvents...)
	enter("a prompt that prints nothing")
	r.wait(time.Minute)
	r.wantEvents("entered, turn ended", turnEvents...)
	r.print("Password:")
	r.wait(time.Minute)
	enter("hunter2")
	r.wait(time.Minute)
	r.wantEvents("resumed, turn ended, resumed, turn ended", turnEvents...)
}

func TestTurnWithAHookGoesOnThroughADialog(t *testing.T) {
	r := newRun(t, hooked)
	r.call("1", rules.Pass)
	for _, activity := range []status.Activity{status.Working, status.Blocked, status.Working, status.Idle} {
		r.report(activity)
		r.wait(time.Minute)
	}
	r.wantEvents("blocked, unblocked, turn ended", turnEvents...)
}

func TestMessageNeverReachesTheShellThatAnAgentLeaves(t *testing.T) {
	r := newRun(t, hooked)
	r.call("a", rules.Hold)
	_, _ = r.Post("a", inbox.Letter{From: inbox.FromUser, Text: "hi"})
	shell := r.deps
	shell.Kind = adapter.Kind{Name: adapter.Shell}
	r.Controller = r.Succeed(r.now, shell, &adapter.Launch{})
	r.wait(time.Minute)
	r.wantDone("")
	if info := r.Info(); info.Queued > 0 || info.Warning == "" || info.Guard != api.GuardNone || len(r.gates.gates) > 0 {
		t.Errorf("the pane is %+v, with the gates %+v", info, r.gates.gates)
	}
}

func TestControllerAtRestAsksForNoTimer(t *testing.T) {
	r := newRun(t, unhooked)
	r.print("hello", "")
	_, _ = r.Post("a", inbox.Letter{From: inbox.FromUser, Text: "hi"})
	r.wait(time.Minute)
	if deadline := r.Step(r.now, true); !deadline.IsZero() {
		t.Errorf("it wants a step in %s", deadline.Sub(r.now))
	}
}
