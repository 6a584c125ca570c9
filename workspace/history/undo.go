package history

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"conduit/internal/api"
	"conduit/workspace/history/revert"
)

// saves returns the records of those that are whole. A damaged one has been warned of.
func (p *projectHistory) saves() (records []saveRecord) {
	for _, dir := range foldersIn(p.in("saves")) {
		if record, ok := Save(dir).load(); ok {
			records = append(records, record)
		}
	}
	return records
}

func (s Save) load() (record saveRecord, ok bool) {
	if s.exists() {
		record, _ = s.record().Load()
	}
	return record, record.Saved.ID != "" && time.Now().Before(record.Saved.Expires)
}

// Saves lists what can be taken back, newest first.
func (h *History) Saves(ctx context.Context) []api.Saved {
	list := []api.Saved{}
	for _, p := range h.allProjects() {
		p.settleSaves(ctx)
		for _, record := range p.saves() {
			if record.Changed {
				list = append(list, api.Saved(record.Saved))
			}
		}
	}
	slices.SortFunc(list, func(a, b api.Saved) int { return b.Time.Compare(a.Time) })
	return list
}

// settleSaves brings up to date the saves of commands whose end has not been reported.
func (p *projectHistory) settleSaves(ctx context.Context) {
	roots := map[string]bool{}
	for _, record := range p.saves() {
		if !record.Exact && record.Root != "" {
			roots[record.Root] = true
		}
	}
	for root := range roots {
		_ = p.withCheckout(root, func(c *checkout) error { // an undo would say why
			if !slices.ContainsFunc(c.windows, func(w *window) bool { return w.SaveID != "" }) {
				return nil
			}
			return c.settle(ctx)
		})
	}
}

func (h *History) findSave(id string) (*projectHistory, saveRecord, error) {
	for _, p := range h.allProjects() {
		if record, ok := p.save(filepath.Base(id)).load(); ok && record.Saved.ID == id {
			return p, record, nil
		}
	}
	return nil, saveRecord{}, fmt.Errorf("nothing is saved for gate %q; `conduit undo --list` shows what is", id)
}

// Find returns the save with this ID, and what it holds.
func (h *History) Find(id string) (Save, api.Saved, error) {
	p, record, err := h.findSave(id)
	if err != nil {
		return "", api.Saved{}, err
	}
	return p.save(id), api.Saved(record.Saved), nil
}

// Undo takes back what one command has changed. What it skips stays saved.
func (h *History) Undo(ctx context.Context, id string, dryRun bool) (restored api.Restored, err error) {
	p, record, err := h.findSave(id)
	if err != nil {
		return restored, err
	}
	h.Flush(ctx)
	save := p.save(id)
	err = p.withCheckout(record.Root, func(c *checkout) error {
		if err := c.settle(ctx); err != nil {
			return fmt.Errorf("nothing was changed: %w", err)
		}
		record, _ = save.load()
		changes, err := save.changes().Read()
		if err != nil {
			return err
		}
		if changes.Empty() && record.Changed {
			return fmt.Errorf("the list of what was saved is missing from %s", save)
		}
		plan, err := c.plan(ctx, changes, revert.Options{Careful: !record.Exact, Revive: true, KeepTimes: true})
		if err != nil {
			return err
		}
		plan.Notes = append(plan.Notes, record.Notes...)
		if !dryRun {
			err = c.carryOut(ctx, operation{SaveID: id, Title: "undo " + id + ": " + record.Saved.Command}, &plan)
		}
		restored = describeUndo(api.Saved(record.Saved), plan)
		return err
	})
	return restored, err
}

func describeUndo(from api.Saved, plan revert.Result) api.Restored {
	r := api.Restored{From: from, InPlace: plan.InPlace, Reverted: describe(resolve(from.Dir), plan)}
	for _, file := range plan.Changes.Files {
		switch {
		case file.After.IsDir():
			r.Folders++
		case file.After != nil:
			r.Files++
			r.Bytes += file.After.Size
		case !file.Before.IsDir():
			r.Removed++
		}
	}
	return r
}
