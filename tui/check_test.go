package tui

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"conduit/internal/api"
	"conduit/internal/rpc"
)

// checkServer is the rig's side of the check. A run goes on until the test ends it.
type checkServer struct {
	latest api.Check
	reads  int
	// calls has each call that changes something.
	calls []string
}

func checkRoutes(mux *rpc.Mux[*rig]) {
	answer(mux, api.ReadCheck, func(r *rig, _ string) api.Check {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.checks.reads++
		return r.checks.latest
	})
	rpc.Handle(mux, api.RunCheck, func(r *rig, ctx context.Context, agent string) (api.Check, error) {
		record(r, &r.checks.calls, "run "+agent)
		r.setCheck(api.Check{Command: "make test", State: api.CheckRunning})
		<-ctx.Done()
		return api.Check{}, ctx.Err()
	})
	answer(mux, api.SendCheck, func(r *rig, agent string) api.Delivery {
		record(r, &r.checks.calls, "send "+agent)
		return api.Delivery{Delivered: true}
	})
	answer(mux, api.SetCheck, func(r *rig, s api.CheckSetting) rpc.None {
		record(r, &r.checks.calls, "set "+s.Command)
		return rpc.None{}
	})
}

func (r *rig) setCheck(check api.Check) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.checks.latest = check
}

func (r *rig) wantCheckCalls(want ...string) {
	r.Helper()
	if !slices.Equal(r.checks.calls, want) {
		r.Fatalf("the server got %q, want %q", r.checks.calls, want)
	}
}

func TestCheckOutputIsLiveScrollsAndIsSent(t *testing.T) {
	attached(t, agents("alice"), func(r *rig) {
		r.press("prefix C s")
		r.shows("has not been checked.")
		r.press("r r")
		r.wait(time.Second)
		r.shows("$ make test", "◌ running")

		run := api.Check{Command: "make test", State: api.CheckRunning}
		for i := range 100 {
			run.Output += fmt.Sprintf("line %d.\n", i)
		}
		r.setCheck(run)
		r.wait(time.Second)
		r.shows("line 99.")
		r.press("g")
		r.shows("line 0.")
		run.Output += hostile
		run.State, run.Failure, run.MergedInto = api.CheckFailed, "exit status 2", "main"
		r.setCheck(run)
		r.wait(time.Second)
		r.shows("line 0.", "✗ failed: exit status 2 · on the merge into main")
		r.press("G")
		r.shows("a␛[2J")

		r.press("s")
		r.shows("Sent the failure to alice.")
		r.wantCheckCalls("run alice", "send alice")
		reads := r.checks.reads
		r.wait(time.Hour)
		if r.checks.reads != reads {
			t.Error("the closed panel goes on reading")
		}
	})
}

func TestCheckThatHasEndedIsReadOnlyOnAChange(t *testing.T) {
	attached(t, agents("alice"), func(r *rig) {
		r.setCheck(api.Check{State: api.CheckPassed})
		r.press("prefix C")
		r.shows("✓ passed")
		r.setCheck(api.Check{Command: "make test"})
		r.change(func(w *api.World) { w.Agents[0].Check = "" })
		r.shows("has not been checked")
		reads := r.checks.reads
		r.wait(time.Hour)
		if r.checks.reads != reads {
			t.Error("it reads a check that has ended")
		}
	})
}

func TestCheckOfferIsEditedAndNotAcceptedByStrayTyping(t *testing.T) {
	attached(t, agents("alice"), func(r *rig) {
		r.setCheck(api.Check{Advice: "The project has no check.", Suggestion: "make test"})
		r.press("prefix C")
		for key := range strings.FieldsSeq("o n t i n u e enter") {
			r.wait(200 * ms)
			r.press(key)
		}
		r.wantCheckCalls()
		r.wait(time.Second)
		r.shows("The project has no check.", "$ make test", "enter save and run")
		r.press("s enter")
		r.wantCheckCalls("set make tests", "run alice")
		r.press("esc")
		r.wait(time.Second) // for the read that is scheduled
	})
}

func TestCheckChangesNothingWhenUntrustedOrReadOnly(t *testing.T) {
	attached(t, agents("alice"), func(r *rig) {
		r.setCheck(api.Check{Advice: "Trust the settings first.", Untrusted: true, Suggestion: "make test"})
		r.press("prefix C")
		r.wait(time.Second)
		r.press("enter")
		r.shows("Trust the settings first.", "ctrl+b T reads and trusts")
		r.m.options.ReadOnly = true
		r.setCheck(api.Check{State: api.CheckFailed})
		r.press("prefix C r s")
		r.wantCheckCalls()
	})
}
