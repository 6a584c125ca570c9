package attention

import (
	"testing"
	"time"

	"conduit/internal/api"
)

func TestResultCause(t *testing.T) {
	bob := []string{"bob"}
	for name, c := range map[string]struct {
		state  api.State
		result api.Result
		want   Cause
	}{
		"passed":                    {api.Idle, api.Result{Check: api.CheckPassed}, ""},
		"failed":                    {api.Idle, api.Result{Check: api.CheckFailed, Conflicts: bob}, ForCheck},
		"failed, and exited":        {api.Exited, api.Result{Check: api.CheckFailed}, ForCheck},
		"failed, and being fixed":   {api.Running, api.Result{Check: api.CheckFailed}, ""},
		"a conflict while working":  {api.Running, api.Result{Conflicts: bob}, ForConflict},
		"being resolved":            {api.Running, api.Result{TargetConflict: true, Landing: api.Resolving}, ""},
		"left unresolved":           {api.Idle, api.Result{TargetConflict: true, Landing: api.Resolving}, ForConflict},
		"resolved":                  {api.Idle, api.Result{Landing: api.Resolved, Conflicts: bob}, ForMerge},
		"resolved, and overtaken":   {api.Idle, api.Result{Landing: api.Resolved, TargetConflict: true}, ForConflict},
		"resolved, and red":         {api.Idle, api.Result{Landing: api.Resolved, Check: api.CheckFailed}, ForCheck},
		"landed in spite of it":     {api.Idle, api.Result{Landing: api.Landed, Check: api.CheckFailed}, ""},
		"on a machine that is lost": {"lost", api.Result{Conflicts: bob}, ""},
	} {
		if got := ResultCause(api.Agent{State: c.state, Result: c.result}); got != c.want {
			t.Errorf("%s: the cause is %q, want %q", name, got, c.want)
		}
	}
}

func TestConflictHidesNoFinishedTurn(t *testing.T) {
	alice := api.Agent{ID: "1", Name: "alice", State: api.Idle, Mark: api.Finished}
	alice.Result = api.Result{Target: "main", TargetConflict: true, Conflicts: []string{"bob"}}
	waiting := new(Tracker).Waiting(api.World{Agents: []api.Agent{alice}}, func(string) (bool, time.Time) { return false, time.Time{} })
	if got, want := Summary(waiting), "alice has a conflict: with main, bob · alice has finished"; got != want {
		t.Errorf("the summary is %q, want %q", got, want)
	}
}
