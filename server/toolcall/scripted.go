package toolcall

import (
	"context"

	"conduit/agent"
	"conduit/gate/harmless"
	"conduit/gate/preview"
	"conduit/gate/rules"
	"conduit/internal/api"
	"conduit/workspace/history"
	"conduit/workspace/history/authorship"
	"conduit/workspace/history/turn"
)

// This file is about commands that a script starts, which the command guard has stopped.

// IsThrowaway implements agent.ToolCalls.
func (s Service) IsThrowaway(ctx context.Context, call agent.Call, v rules.Verdict) bool {
	ctx, cancel := context.WithTimeout(ctx, judgeWithin)
	defer cancel()
	places := harmless.Throwaway{Home: call.Place.Home, TempDir: api.Env(call.Env).Get("TMPDIR"), Kept: s.keptFolders(call)}
	return places.Has(ctx, v.Matches)
}

// MovedWork implements agent.ToolCalls.
func (s Service) MovedWork(ctx context.Context, call agent.Call) (matches []rules.Match) {
	ctx, cancel := context.WithTimeout(ctx, judgeWithin)
	defer cancel()
	_ = s.recorder(call.Agent).Examine(ctx, func(work *authorship.Work) { // then none is known
		if !work.HasTaken() {
			return
		}
		place := call.Place
		place.Dir = call.WorkDir(place.Dir)
		for _, f := range preview.Of(ctx, call.Command, place, call.Env).Files {
			if f.Info != nil && work.HoldsOthersWork(f.Path, f.Info.Size()) {
				matches = []rules.Match{harmless.DeletesMoved(f.Path)}
				return
			}
		}
	})
	return matches
}

// JudgeScripted implements agent.ToolCalls.
func (s Service) JudgeScripted(ctx context.Context, call agent.Call, v rules.Verdict, ended func() <-chan struct{}) (rules.Verdict, func(api.Ruling)) {
	recorder := s.recorder(call.Agent)
	saved := s.saveIfHarmless(ctx, call, v)
	resume := func() {}
	if saved != nil {
		v.Action = rules.Pass
	} else {
		resume = recorder.Pause(ctx)
	}
	return v, func(r api.Ruling) {
		resume()
		if r.Refusal != "" {
			recorder.Called(turn.Call{Key: call.Request, Tool: history.ScriptTool, Shell: true, Text: call.Command})
			recorder.Refused(call.Request, r.Refusal)
			return
		}
		if saved != nil {
			recorder.Runs(*saved, "")
			s.announce(call, api.SourceCommand, v, saved.About)
		}
		done := ended()
		go func() {
			<-done
			recorder.Ended(call.Request)
		}()
	}
}
