package decision

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"time"

	"conduit/gate"
	"conduit/gate/preview"
	"conduit/internal/api"
	"conduit/workspace/history"
)

const (
	previewWithin  = 5 * time.Second
	previewsAtOnce = 2
	// saveWithin bounds how long an approval waits for its copy.
	saveWithin = time.Minute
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
	promise := s.deps.History.Promise(damage.Plan)
	s.gates.Amend(g.ID, func(shown *api.Gate) {
		shown.Preview = damage.Text
		shown.Undo = cmp.Or(shown.Undo, string(promise))
	})
}

func damageOf(ctx context.Context, a Agent, g gate.Gate) preview.Damage {
	place, env := a.Surroundings()
	place.Dir = g.Dir
	damage := preview.Of(ctx, g.Command, place, env)
	if g.Source == api.SourceScreen {
		damage.Plan.Gaps = append(damage.Plan.Gaps, "it may have run already")
	}
	return damage
}

// save saves what the gate's command would destroy now, which may be nothing. If that
// is less than the gate promised, the gate is corrected and this fails, so that the
// person decides again.
func (s *Service) save(ctx context.Context, a Agent, g gate.Gate) (saved history.Copy, err error) {
	limited, cancel := context.WithTimeout(ctx, saveWithin)
	defer cancel()
	damage := damageOf(limited, a, g)
	promise := s.deps.History.Promise(damage.Plan)
	if !damage.Plan.Empty() {
		saved, err = s.deps.History.Save(limited, damage.Plan, api.Saved{
			ID: g.ID, Agent: g.Agent, Project: g.Project, ProjectID: a.Info().ProjectID, Command: g.Command, Dir: g.Dir,
		})
		if err != nil {
			slog.Warn("save for undo", "gate", g.ID, "err", err)
			promise = history.Refused(fmt.Errorf("saving failed: %w", err))
		}
	} else if g.Source == api.SourceScreen {
		return "", nil // it has run, which the gate warned of
	}
	err = ctx.Err()
	if err == nil && !promise.Keeps(history.Promise(g.Undo)) {
		s.gates.Amend(g.ID, func(shown *api.Gate) {
			shown.Preview = damage.Text
			shown.Undo = string(promise)
		})
		err = fmt.Errorf("gate %s stays open, since undo is not as promised (%s); approve again to go ahead anyway", g.ID, promise)
	}
	if err != nil {
		saved.Discard()
		return "", err
	}
	return saved, nil
}
