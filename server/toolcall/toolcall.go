// Package toolcall takes each call that a hook reports through its life: it is logged in the
// agent's turn, judged, snapshotted before it runs, and looked at again when it has ended.
//
// A match that destroys nothing of worth is saved and let through here, with no gate.
package toolcall

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"conduit/agent"
	"conduit/gate"
	"conduit/gate/harmless"
	"conduit/gate/preview"
	"conduit/gate/rules"
	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/workspace/history"
	"conduit/workspace/history/authorship"
	"conduit/workspace/history/turn"
	"conduit/workspace/project"
)

// Decisions is a decision.Service.
type Decisions interface {
	Holding(agentID string) []gate.Gate
	NewID() string
	LetThrough(gate.Gate)
}

// Service implements agent.ToolCalls.
type Service struct {
	History   *history.History
	Decisions Decisions
	Projects  *project.List
	// Notify shows a passing notice.
	Notify func(api.Notice)
}

// judgeWithin is how long a call waits to be found harmless. After that it is held.
const judgeWithin = 10 * time.Second

func (s Service) recorder(a api.Agent) *history.Recorder { return s.History.Of(history.AgentOf(a)) }

// Judge implements agent.ToolCalls.
func (s Service) Judge(ctx context.Context, call agent.Call) (v rules.Verdict, ruled func(api.Ruling)) {
	recorder := s.recorder(call.Agent)
	recorder.Called(turn.Call{Key: call.Request, ID: call.ID, Tool: call.Tool, Text: textOf(call.ToolCall), Shell: call.Command != ""})
	named := preview.NamedBy(ctx, call.ToolCall, call.Place)
	v = call.Policy.Judge(call.ToolCall, call.Place, s.overwritesElsewhere(ctx, call, named)...)

	saved := s.saveIfHarmless(ctx, call, v)
	if saved != nil {
		v.Action = rules.Pass
	}
	return v, func(r api.Ruling) {
		switch {
		case r.Refusal != "":
			recorder.Refused(call.Request, r.Refusal)
		case saved != nil:
			recorder.Runs(*saved, "")
			s.announce(call, api.SourceHook, v, saved.About)
		default:
			recorder.Allow(ctx, call.Request, call.Command, named.Scope)
		}
	}
}

// textOf is a call as its turn has it. A file tool's content is left to the diff.
func textOf(call gate.ToolCall) string {
	return cmp.Or(call.Command, strings.Join(call.Writes, ", "), string(call.Input))
}

// keptFolders are never scratch, even in a temporary directory.
func (s Service) keptFolders(call agent.Call) (kept []string) {
	kept = append(kept, call.Place.Home, project.Checkout(call.Agent.Dir))
	kept = append(kept, call.Place.Protected...)
	for _, p := range s.Projects.All() {
		kept = append(kept, p.Dir)
	}
	for i, dir := range kept {
		kept[i], _ = filepath.EvalSymlinks(dir)
	}
	return slices.DeleteFunc(kept, func(dir string) bool { return len(dir) <= 1 })
}

// overwritesElsewhere finds uncommitted work of others that a call would destroy in another checkout.
func (s Service) overwritesElsewhere(ctx context.Context, call agent.Call, named preview.Named) (matches []rules.Match) {
	if len(named.Replaced) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, judgeWithin)
	defer cancel()
	files := harmless.UncommittedElsewhere(ctx, named.Replaced, project.Checkout(call.Agent.Dir), call.Place.Home, s.keptFolders(call))
	if len(files) == 0 {
		return nil
	}
	_ = s.recorder(call.Agent).Examine(ctx, func(work *authorship.Work) { // then none is known to be its own
		files = slices.DeleteFunc(files, func(file string) bool { return work.Touched(ctx, file) })
	})
	if len(files) == 0 {
		return nil
	}
	return []rules.Match{harmless.Overwrites(files[0])}
}

// saveIfHarmless returns nil for a call that must be held.
func (s Service) saveIfHarmless(ctx context.Context, call agent.Call, v rules.Verdict) *history.Command {
	isHeldAlready := slices.ContainsFunc(s.Decisions.Holding(call.Agent.ID), func(g gate.Gate) bool { return g.Request == call.Request })
	if v.Action != rules.Hold || v.Unless == "" || call.Command == "" || isHeldAlready || call.MustAsk {
		return nil
	}
	recorder, place := s.recorder(call.Agent), call.Place
	place.Dir = call.WorkDir(place.Dir)
	limited, cancel := context.WithTimeout(ctx, judgeWithin)
	defer cancel()
	damage := preview.Of(limited, call.Command, place, call.Env)
	var harm error
	err := recorder.Examine(limited, func(work *authorship.Work) {
		harm = harmless.Judge{Work: work, Kept: s.keptFolders(call)}.Check(limited, damage)
	})
	if errors.Join(err, harm) != nil || damage.IsOverLimit() {
		return nil
	}
	command := history.Command{
		About: api.Saved{ID: s.Decisions.NewID(), Agent: call.Agent.Name, Project: call.Agent.Project, ProjectID: call.Agent.ProjectID, Command: call.Command, Dir: place.Dir},
		Key:   call.Request, Scope: damage.Scope, Objects: damage.Objects(),
	}
	lacking, err := recorder.Save(ctx, command)
	if err != nil || lacking != "" {
		recorder.Discard(command)
		return nil
	}
	return &command
}

func (s Service) announce(call agent.Call, source api.Source, v rules.Verdict, saved api.Saved) {
	s.Decisions.LetThrough(gate.Gate{Hold: gate.HookCall, ProjectID: saved.ProjectID, Gate: api.Gate{
		ID: saved.ID, Agent: saved.Agent, AgentID: call.Agent.ID, Project: saved.Project, Source: source, Rule: v.Rule, Text: call.Command, Dir: saved.Dir,
	}})
	s.Notify(api.Notice{Text: fmt.Sprintf("%s: saved and let through: %s (conduit undo %s)", saved.Agent, textfmt.Shorten(v.Part, 60), saved.ID)})
}

// Finished implements agent.ToolCalls.
func (s Service) Finished(ctx context.Context, a api.Agent, call gate.ToolCall, result string, failed bool) {
	s.recorder(a).Finished(ctx, history.Result{ID: call.ID, Call: textOf(call), Text: result, Failed: failed})
}

// AwaitSnapshot implements agent.ToolCalls.
func (s Service) AwaitSnapshot(ctx context.Context, a api.Agent) { s.recorder(a).AwaitSnapshot(ctx) }
