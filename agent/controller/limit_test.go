package controller

import (
	"strings"
	"testing"
	"time"

	"conduit/agent/adapter"
	"conduit/agent/status"
	"conduit/gate/rules"
	"conduit/store/config"
)

func (r *run) hook(e adapter.Event) {
	e.Hooked = true
	r.ApplyHookEvent(r.now, HookRun{Event: e})
}

func (r *run) prompt(text string) {
	r.hook(adapter.Event{Kind: adapter.Prompt, Text: text})
	r.report(status.Working)
	r.wait(time.Second)
}

// hitLimit fails the turn, with a reset in an hour.
func (r *run) hitLimit(settings config.Limits) {
	r.report(status.Failed)
	r.Learn(Facts{ReadsInput: true, Limits: settings, LimitResets: r.now.Add(time.Hour)})
	r.wait(time.Minute)
}

func (r *run) wantGoneOn(times int) {
	r.t.Helper()
	if got := strings.Count(strings.Join(r.terminal.done, " "), "[Conduit]"); got != times {
		r.t.Errorf("it was told to go on %d times, want %d", got, times)
	}
}

var goesOnTwice = config.Limits{AutoContinue: true, Times: 2}

func TestLimitGoesOnOnlyIfAskedAndNothingIsInTheWay(t *testing.T) {
	for name, c := range map[string]struct {
		settings  config.Limits
		meanwhile func(*run)
		want      int
	}{
		"by default":      {config.Default().Limits, func(*run) {}, 0},
		"by the setting":  {goesOnTwice, func(*run) {}, 1},
		"switched on":     {config.Default().Limits, func(r *run) { r.ChooseAutoContinue(true) }, 1},
		"switched off":    {goesOnTwice, func(r *run) { r.ChooseAutoContinue(false) }, 0},
		"behind a draft":  {goesOnTwice, func(r *run) { r.Typed("wait") }, 0},
		"behind a gate":   {goesOnTwice, func(r *run) { r.call("1", rules.Hold) }, 0},
		"behind a dialog": {goesOnTwice, func(r *run) { r.report(status.Blocked) }, 0},
		"after /clear":    {goesOnTwice, func(r *run) { r.hook(adapter.Event{Cleared: true}) }, 0},
		"after an exit":   {goesOnTwice, func(r *run) { r.Exit(r.now, 0) }, 0},
		"after a draft was erased": {goesOnTwice, func(r *run) {
			r.Typed("wait")
			r.wait(2 * time.Hour)
			r.clearDraft()
		}, 1},
		"after a draft was sent": {goesOnTwice, func(r *run) {
			r.Typed("do this instead")
			r.wait(2 * time.Hour)
			r.lastInput = r.now
			r.Entered()
			r.wait(100 * time.Millisecond) // before its hook tells of the prompt
			r.prompt("do this instead")
			r.report(status.Done)
		}, 0},
		"with a server that starts after the reset": {goesOnTwice, func(r *run) {
			r.now = r.now.Add(2 * time.Hour)
			r.restart()
			r.Learn(Facts{ReadsInput: true, Limits: goesOnTwice})
		}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRun(t, hooked)
			r.prompt("work")
			r.hitLimit(c.settings)
			r.wantGoneOn(0)
			c.meanwhile(r)
			r.wait(3 * time.Hour)
			r.wantGoneOn(c.want)
		})
	}
}

func TestLimitCountsUntilThePersonPromptsAndSleepsBetween(t *testing.T) {
	r := newRun(t, hooked)
	r.prompt("work")
	for i, want := range []int{1, 2, 2} {
		r.hitLimit(goesOnTwice)
		if plan := r.Info().AutoContinue; plan.Left != 2-i || !r.Step(r.now, true).Equal(plan.At) {
			t.Errorf("the plan is %+v, and the next step at %v", plan, r.Step(r.now, true))
		}
		r.wait(time.Hour)
		r.wantGoneOn(want)
		r.prompt("[Conduit] " + goOnText)
	}
	r.prompt("[User] carry on")
	r.hitLimit(goesOnTwice)
	r.wait(time.Hour)
	r.wantGoneOn(3)
}
