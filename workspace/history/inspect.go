package history

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"conduit/internal/api"
	"conduit/internal/evidence"
	"conduit/store"
	"conduit/workspace/history/gather"
	"conduit/workspace/history/private"
	"conduit/workspace/history/turn"
)

// This file has a recorder look for flags: at a turn's end, and now and then while it runs.

const (
	inspectWithin = 10 * time.Second
	// earlierTurns are shown with the turn that is inspected.
	earlierTurns = 3
	// A running turn is inspected after a pause of minPause, or of pauseFactor times as long as
	// that took the last time.
	minPause    = time.Second
	pauseFactor = 50
)

// inspector is a recorder's schedule for its running turn. Only the recorder's queue changes it.
type inspector struct {
	// queue runs inspections beside the recorder's, so that no call waits for one.
	queue     queue
	scheduled bool
	took      time.Duration
}

// inspectSoon has the running turn inspected, once for all the calls that end meanwhile.
func (r *Recorder) inspectSoon() {
	if r.inspector.scheduled {
		return
	}
	r.inspector.scheduled = true
	time.AfterFunc(max(minPause, pauseFactor*r.inspector.took), func() { r.queue.do(r.inspectRunning) })
}

func (r *Recorder) inspectRunning() {
	r.inspector.scheduled = false
	t := r.log.current
	if !t.Running() || r.project.history.closed.Load() {
		return
	}
	t.Calls = slices.Clone(t.Calls)
	r.inspector.queue.do(func() {
		began := time.Now()
		flags, ok := r.findFlags(t)
		took := time.Since(began)
		r.queue.do(func() {
			r.inspector.took = took
			if ok && r.log.current.Running() && r.log.current.Number == t.Number {
				r.setFlags(flags)
			}
		})
	})
}

// inspectEnded runs in the recorder's queue, so whoever reads the turn finds its flags.
func (r *Recorder) inspectEnded() {
	r.inspector.took = 0
	if flags, ok := r.findFlags(r.log.current); ok {
		r.setFlags(flags)
	}
	r.project.history.deps.WorthReading(r.agent.ID)
}

func (r *Recorder) findFlags(t turn.Turn) (flags []api.TurnFlag, ok bool) {
	ctx, cancel := context.WithTimeout(context.Background(), inspectWithin)
	defer cancel()
	folder := r.project.agent(r.latest.Load().ID)
	err := r.project.withSource(folder, func(source gather.Source) error {
		numbers := slices.DeleteFunc(folder.Numbers(), func(n int) bool { return n >= t.Number || n < t.Number-earlierTurns })
		earlier, err := readEvidence(ctx, source, numbers)
		if err != nil {
			return err
		}
		e, err := source.Turn(ctx, t)
		if err != nil {
			return err
		}
		e.Task = source.Task()
		source.MarkOthers(ctx, t, e.Files)
		flags = r.project.history.deps.Inspect(e, earlier)
		if len(flags) > 0 {
			private.FilterFor(ctx, t.Root, []evidence.Turn{e}).MaskFlags(flags)
		}
		return nil
	})
	if err != nil {
		slog.Warn("look for flags", "turn", t.Number, "err", err)
	}
	return flags, err == nil
}

// setFlags replaces what the last inspection of the current turn has found.
func (r *Recorder) setFlags(found []api.TurnFlag) {
	t := &r.log.current
	flags := store.Convert(found, func(f api.TurnFlag) turn.Flag { return turn.Flag(f) })
	if !slices.Equal(flags, t.Inspected()) {
		r.log.add(turn.Entry{Inspection: &turn.Inspection{Flags: flags}})
	}
	h := r.project.history
	isNews := h.flags.update(r.agent, t.Number, t.Flags)
	if isNews {
		h.deps.WorthReading(r.agent.ID)
	}
}
