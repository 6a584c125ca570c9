package history

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"

	"conduit/internal/api"
	"conduit/internal/git"
	"conduit/workspace/history/content"
	"conduit/workspace/history/revert"
	"conduit/workspace/history/snapshot"
)

// Replacement is what one path of a checkout is to hold.
type Replacement struct {
	// Path starts at the checkout's root.
	Path string
	// Staged is its entry in the index, as "MODE BLOB STAGE". With none the file is removed.
	Staged string
	Mode   fs.FileMode
	// Data is a file's bytes, or a link's target.
	Data []byte
}

// Replace changes files of the checkout at about.Dir, and their entries in its index. It
// first makes the save from which Undo takes that back. The change is no agent's work.
func (h *History) Replace(ctx context.Context, about api.Saved, files []Replacement) error {
	h.Flush(ctx)
	p := h.project(about.ProjectID)
	save := p.save(about.ID)
	return p.withCheckout(resolve(about.Dir), func(c *checkout) error {
		plan, err := c.planReplacement(ctx, files)
		if err == nil {
			record := newSaveRecord(about)
			record.Root = c.root
			record.Exact = true
			record.Pinned = true
			err = save.write(c.store, record, plan.Changes)
		}
		if err != nil {
			save.discard()
			return fmt.Errorf("nothing was changed: %w", err)
		}
		err = c.carryOut(ctx, operation{Title: about.Command}, &plan)
		if err == nil {
			err = c.firstSkipped(plan)
		}
		if err != nil {
			return fmt.Errorf("%w; `conduit undo %s` takes back any part that was done", err, about.ID)
		}
		return nil
	})
}

// planReplacement plans the way back from changes that would have led from files to the
// present. It fails unless all of that can be done.
func (c *checkout) planReplacement(ctx context.Context, files []Replacement) (plan revert.Result, err error) {
	if err := c.settle(ctx); err != nil {
		return plan, err
	}
	listing, err := snapshot.ListIndex(ctx, c.root)
	if err != nil {
		return plan, err
	}
	staged := snapshot.IndexValues(listing)
	head, _ := git.Repo{Dir: c.root}.Commit(ctx, "HEAD") // there may be none yet
	var changes snapshot.Changes
	for _, f := range files {
		wanted, err := f.entry(c.store)
		if err != nil {
			return plan, err
		}
		name := snapshot.Name(f.Path)
		changes.Files = append(changes.Files, snapshot.FileChange{Path: snapshot.Name(filepath.Join(c.root, f.Path)), Before: wanted})
		changes.Git = append(changes.Git, snapshot.GitChange{
			Repo: snapshot.Name(c.root), Kind: snapshot.Index, Name: name, Old: f.Staged, New: staged[name], Base: head,
		})
	}
	plan, err = c.plan(ctx, changes, revert.Options{Force: true})
	if err != nil {
		return plan, err
	}
	return plan, c.firstSkipped(plan)
}

// entry stores the data. It is nil for a file that is to be removed.
func (f Replacement) entry(store *content.Store) (*snapshot.Entry, error) {
	if f.Staged == "" {
		return nil, nil
	}
	id, err := store.PutBytes(f.Data)
	return &snapshot.Entry{Mode: f.Mode, Size: int64(len(f.Data)), Content: id}, err
}

func (c *checkout) firstSkipped(plan revert.Result) error {
	if skipped := describe(c.root, plan).Skipped; len(skipped) > 0 {
		return fmt.Errorf("%s: %s", skipped[0].Name, skipped[0].Reason)
	}
	return nil
}
