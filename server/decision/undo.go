package decision

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"conduit/gate"
	"conduit/gate/harmless"
	"conduit/gate/preview"
	"conduit/internal/api"
	"conduit/workspace/history"
)

const (
	previewWithin  = 5 * time.Second
	previewsAtOnce = 2
)

// previewer runs one preview for each gate, a few at a time.
type previewer struct {
	preview func(context.Context, gate.Gate)
	slots   chan struct{}
	started map[string]bool
}

func newPreviewer(preview func(context.Context, gate.Gate)) *previewer {
	return &previewer{preview: preview, slots: make(chan struct{}, previewsAtOnce)}
}

// start takes all the gates that lack a preview now.
func (p *previewer) start(ctx context.Context, gates []gate.Gate) {
	started := map[string]bool{}
	for _, g := range gates {
		started[g.ID] = true
		if p.started[g.ID] {
			continue
		}
		go func() {
			p.slots <- struct{}{}
			defer func() { <-p.slots }()
			p.preview(ctx, g)
		}()
	}
	p.started = started
}

func lacksPreview(g gate.Gate) bool {
	return g.IsOpen() && g.Undo == "" && (g.Command != "" || g.Hold == gate.HookCall)
}

// preview tells a gate what its command would destroy.
func (s *Service) preview(ctx context.Context, g gate.Gate) {
	a := s.deps.Agent(g.AgentID)
	if a == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, previewWithin)
	defer cancel()
	damage := damageOf(ctx, a, g)
	promise := damage.Promise(s.recorder(a).TakesSnapshots())
	s.gates.Amend(g.ID, func(shown *api.Gate) {
		shown.Preview = damage.Text
		shown.Undo = cmp.Or(shown.Undo, string(promise))
	})
}

func damageOf(ctx context.Context, a Agent, g gate.Gate) preview.Damage {
	place, env := a.Surroundings()
	place.Dir = g.Dir
	if g.Rule == harmless.OverwriteRule && g.Command == "" {
		return preview.OfWrite(g.Part)
	}
	damage := preview.Of(ctx, g.Command, place, env)
	if g.Source == api.SourceScreen {
		damage.Gaps = append(damage.Gaps, "it may have run already")
	}
	return damage
}

func (s *Service) recorder(a Agent) *history.Recorder {
	return s.deps.History.Of(history.AgentOf(a.Info()))
}

// saving is the save of an approved command. The zero one is none.
type saving struct {
	recorder *history.Recorder
	command  history.Command
	lacking  string
}

func (s saving) runs() {
	if s.recorder != nil {
		s.recorder.Runs(s.command, s.lacking)
	}
}

func (s saving) discard() {
	if s.recorder != nil {
		s.recorder.Discard(s.command)
	}
}

// save takes a snapshot for the gate's command. If that is less than the gate promised,
// the gate is corrected and this fails, so that the person decides again.
func (s *Service) save(ctx context.Context, a Agent, g gate.Gate) (saved saving, err error) {
	if g.Routine || g.Command == "" && g.Hold != gate.HookCall {
		return saved, nil // a hook has seen to the call, or there is none
	}
	limited, cancel := context.WithTimeout(ctx, previewWithin)
	defer cancel()
	damage, recorder := damageOf(limited, a, g), s.recorder(a)
	promise := damage.Promise(recorder.TakesSnapshots())
	if damage.IsLocal() {
		saved = saving{recorder: recorder, command: history.Command{
			About: api.Saved{ID: g.ID, Agent: g.Agent, Project: g.Project, ProjectID: g.ProjectID, Command: cmp.Or(g.Command, g.Part), Dir: g.Dir},
			Key:   g.Request, Scope: damage.Scope, Objects: damage.Objects(),
		}}
		saved.lacking, err = recorder.Save(ctx, saved.command)
	}
	switch {
	case err != nil:
		promise = preview.No("saving failed: " + err.Error())
		saved = saving{}
	case saved.lacking != "":
		promise = preview.Partly("not " + saved.lacking)
	case damage.Unfinished, g.Source == api.SourceScreen && !damage.IsLocal():
		promise = preview.Promise(g.Undo) // all is saved, or it has run as the gate warned
	}
	err = ctx.Err()
	if err == nil && !promise.Keeps(preview.Promise(g.Undo)) {
		s.gates.Amend(g.ID, func(shown *api.Gate) {
			shown.Preview = damage.Text
			shown.Undo = string(promise)
		})
		err = fmt.Errorf("gate %s stays open, since undo is not as promised (%s); approve again to go ahead anyway", g.ID, promise)
	}
	if err != nil {
		saved.discard()
	}
	return saved, err
}
