package history

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"slices"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/workspace/history/content"
	"conduit/workspace/history/revert"
	"conduit/workspace/history/snapshot"
)

// Copy is what Conduit itself is about to delete, such as a worktree.
type Copy struct {
	// Files are absolute paths with no link before their last names. A folder stands for itself alone.
	Files map[string]fs.FileInfo
	// Objects go with them.
	Objects []Objects
}

// Check fails if the copy is past a limit.
func (c Copy) Check() error {
	if len(c.Files) > snapshot.Deep.ScanFiles {
		return fmt.Errorf("it is over the limit of %s files", textfmt.Thousands(snapshot.Deep.ScanFiles))
	}
	var bytes int64
	for _, info := range c.Files {
		if info.Mode().IsRegular() {
			bytes += info.Size()
		}
	}
	if bytes > snapshot.Deep.ScanBytes {
		return fmt.Errorf("it is over the limit of %s", textfmt.ByteSize(snapshot.Deep.ScanBytes))
	}
	return nil
}

// Keep saves all of a copy or else none, and keeps it for its whole time.
func (h *History) Keep(ctx context.Context, about api.Saved, files Copy) (Save, error) {
	if err := files.Check(); err != nil {
		return "", err
	}
	p := h.project(about.ProjectID)
	save := p.save(about.ID)
	err := p.withStore(func(store *content.Store) error {
		record := newSaveRecord(about)
		record.Pinned = true
		changes, err := record.pack(ctx, store, files.Objects)
		if err != nil {
			return err
		}
		for path := range files.Files {
			entry, err := snapshot.Read(ctx, store, path)
			switch {
			case err != nil:
				return err
			case entry == nil:
			case entry.Skipped != "":
				return fmt.Errorf("%s: %s", path, entry.Skipped)
			default:
				changes.Files = append(changes.Files, snapshot.FileChange{Path: snapshot.Name(path), Before: entry, Private: true})
			}
		}
		return save.write(store, record, changes)
	})
	if err != nil {
		save.discard()
	}
	return save, err
}

// write stores a whole save. Its record comes last.
func (s Save) write(contents *content.Store, record saveRecord, changes snapshot.Changes) error {
	record.count(changes)
	if err := cmp.Or(contents.Sync(), s.changes().AppendSynced(changes)); err != nil {
		return err
	}
	return s.record().Save(record)
}

// Unpack puts a copy's files and objects back. The caller cleans up after a kill, and
// ends with MarkUndone.
func (h *History) Unpack(ctx context.Context, id string) error {
	p, record, err := h.findSave(id)
	if err != nil {
		return err
	}
	changes, err := p.save(record.Saved.ID).changes().Read()
	if err != nil {
		return err
	}
	if changes.Empty() {
		return fmt.Errorf("the list of what was saved is missing from %s", p.save(id))
	}
	return p.withStore(func(store *content.Store) error {
		plan, err := revert.Plan(ctx, store, changes, revert.Options{Careful: true, Revive: true, KeepTimes: true})
		if err != nil {
			return err
		}
		if skipped := slices.Concat(plan.Skipped, revert.Apply(ctx, store, plan.Changes, id)); len(skipped) > 0 {
			return fmt.Errorf("%s: %s", skipped[0].Path+skipped[0].Name, skipped[0].Reason)
		}
		return nil
	})
}

// Discard deletes the save with this ID, whole or not.
func (h *History) Discard(id string) {
	for _, p := range h.allProjects() {
		p.save(id).discard()
	}
}
