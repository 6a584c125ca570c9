package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"conduit/agent"
	"conduit/gate"
	"conduit/gate/preview"
	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/workspace/history"
)

const (
	previewWithin  = 5 * time.Second
	previewsAtOnce = 2
	// saveWithin bounds how long an approval waits for its copy.
	saveWithin = time.Minute
)

func undoRoutes(mux *rpc.Mux[*session]) {
	route(mux, api.ListSaved, toRead, asFileOperation((*session).listSaved))
	route(mux, api.Undo, toManage, asFileOperation((*session).undo))
}

// previewGates tells each gate, once it is open, what its command would destroy.
func (s *server) previewGates() {
	go history.In(s.paths).Expire()
	slots, started := make(chan struct{}, previewsAtOnce), map[string]bool{}
	for {
		changed, waiting := s.changed.Next(), map[string]bool{}
		for _, g := range s.gates.Where(lacksPreview) {
			if waiting[g.ID] = true; !started[g.ID] {
				go func() {
					slots <- struct{}{}
					defer func() { <-slots }()
					s.preview(g)
				}()
			}
		}
		started = waiting
		<-changed
	}
}

func lacksPreview(g gate.Gate) bool {
	return g.IsOpen() && g.Undo == "" && (g.Command != "" || g.Source == api.SourceHook)
}

func (s *server) preview(g gate.Gate) {
	a := s.fleet.ByID(g.AgentID)
	if a == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), previewWithin)
	defer cancel()
	damage := damageOf(ctx, a, g)
	promise := history.In(s.paths).Promise(damage.Plan)
	s.gates.Amend(g.ID, func(g *api.Gate) { g.Preview, g.Undo = damage.Text, cmp.Or(g.Undo, string(promise)) })
}

func damageOf(ctx context.Context, a *agent.Agent, g gate.Gate) preview.Damage {
	place, env := a.Surroundings()
	place.Dir = g.Dir
	damage := preview.Of(ctx, g.Command, place, env)
	if g.Source == api.SourceScreen {
		damage.Plan.Gaps = append(damage.Plan.Gaps, "it may have run already")
	}
	return damage
}

// saveFor saves what the gate's command would destroy now, which may be nothing.
// If that is less than the gate promised, the gate is corrected and this fails,
// so that the person decides again.
func (s *server) saveFor(ctx context.Context, a *agent.Agent, g gate.Gate) (saved history.Copy, err error) {
	limited, cancel := context.WithTimeout(ctx, saveWithin)
	defer cancel()
	damage := damageOf(limited, a, g)
	promise := history.In(s.paths).Promise(damage.Plan)
	if !damage.Plan.Empty() {
		saved, err = history.In(s.paths).Save(limited, damage.Plan, api.Saved{
			ID: g.ID, Agent: g.Agent, Project: g.Project, ProjectID: a.Info().ProjectID, Command: g.Command, Dir: g.Dir,
		})
		if err != nil {
			slog.Warn("save for undo", "gate", g.ID, "err", err)
			promise = history.Refused(fmt.Errorf("saving failed: %w", err))
		}
	} else if g.Source == api.SourceScreen {
		return "", nil // it has run, which the gate warned of
	}
	if err = ctx.Err(); err == nil && !promise.Keeps(history.Promise(g.Undo)) {
		s.gates.Amend(g.ID, func(g *api.Gate) { g.Preview, g.Undo = damage.Text, string(promise) })
		err = fmt.Errorf("gate %s stays open, since undo is not as promised (%s); approve again to go ahead anyway", g.ID, promise)
	}
	if err != nil {
		saved.Discard()
		return "", err
	}
	return saved, nil
}

func (s *session) listSaved(context.Context, rpc.None) ([]api.Saved, error) {
	list, err := history.In(s.paths).List()
	if err != nil {
		return nil, err
	}
	for i, saved := range list {
		if project, err := s.projects.Find(saved.ProjectID); err == nil {
			list[i].Project = project.Name // it may have been renamed
		}
	}
	return inScope(s, list, func(saved api.Saved) string { return saved.Project })
}

func (s *session) undo(ctx context.Context, id string) (_ api.Restored, err error) {
	if id == "" {
		if id, err = s.latestSaved(ctx); err != nil {
			return api.Restored{}, err
		}
	}
	_, about, err := history.In(s.paths).Find(id)
	if err != nil {
		return api.Restored{}, err
	}
	ctx = context.WithoutCancel(ctx)
	if about.Worktree != "" {
		return s.worktrees().Restore(ctx, id)
	}
	return history.In(s.paths).Restore(ctx, id)
}

func (s *session) latestSaved(ctx context.Context) (string, error) {
	list, err := s.listSaved(ctx, rpc.None{})
	if err != nil {
		return "", err
	}
	project, known := s.here()
	if !known {
		return "", errors.New("this directory is in no project; give an ID from `conduit undo --list`")
	}
	i := slices.IndexFunc(list, func(saved api.Saved) bool { return saved.ProjectID == project.ID })
	if i < 0 {
		return "", fmt.Errorf("nothing is saved for %s: a copy is made when you approve a delete or a git discard", project.Name)
	}
	return list[i].ID, nil
}
