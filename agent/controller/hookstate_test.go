package controller

import (
	"testing"
	"time"

	"conduit/agent/adapter"
	"conduit/agent/status"
	"conduit/gate/rules"
	"conduit/internal/api"
)

func TestStateFromTheHookFollowsEachWayThatATurnEnds(t *testing.T) {
	event := func(kind adapter.EventKind) func(*run) { return func(r *run) { r.hook(adapter.Event{Kind: kind}) } }
	for name, c := range map[string]struct {
		end   func(*run)
		state api.State
		mark  api.Mark
	}{
		"a reply":                {event(adapter.Reply), api.Idle, api.Finished},
		"a failure":              {event(adapter.Failure), api.Idle, api.Failed},
		"an interrupt":           {event(adapter.Interrupt), api.Idle, ""},
		"silence":                {func(*run) {}, api.Idle, ""},
		"an error on the screen": {func(r *run) { r.print("■ it broke", "", ">") }, api.Idle, api.Failed},
		"a gate":                 {func(r *run) { r.call("1", rules.Hold) }, api.Gated, ""},
		"its own report":         {func(r *run) { r.report(status.Working) }, api.Running, ""},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRun(t, hooked)
			kind := hooked
			kind.ErrorMark = "■ "
			r.start(kind, Stored{}.ForLaunch(&adapter.Launch{HookVerified: true, StateFromHook: true}))
			r.print(">")
			r.wait(time.Minute)
			if a := r.Info(); a.State != api.Idle || !a.Exact {
				t.Errorf("before a prompt it is %+v", a)
			}
			r.hook(adapter.Event{Kind: adapter.Prompt, Text: "work"})
			if a := r.Info(); a.State != api.Running {
				t.Errorf("after a prompt it is %+v", a)
			}
			c.end(r)
			r.wait(time.Minute)
			if a := r.Info(); a.State != c.state || a.Mark != c.mark || !a.Exact {
				t.Errorf("in the end it is %+v", a)
			}
		})
	}
}
