package history

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"conduit/internal/api"
	"conduit/internal/git"
	"conduit/store"
	"conduit/workspace/history/diff"
	"conduit/workspace/history/revert"
	"conduit/workspace/history/snapshot"
	"conduit/workspace/history/turn"
	"conduit/workspace/project"
)

// operation is a rewind, a redo, an undo or a replacement that is under way. It is stored
// before its first write, so that the next server finishes one that a kill has cut short.
type operation struct {
	ID    string    `json:"id"`
	Since time.Time `json:"since"`
	// Title names it for a person.
	Title string           `json:"title"`
	Root  string           `json:"root"`
	Plan  snapshot.Changes `json:"plan"`
	// Skipped is what the plan leaves as it is.
	Skipped []revert.Skipped `json:"skipped,omitempty"`

	// SaveID is set for an undo. For a rewind AgentID is, and for a redo Redoes as well.
	SaveID  string `json:"save_id,omitempty"`
	AgentID string `json:"agent_id,omitempty"`
	Turns   []int  `json:"turns,omitempty"`
	Redoes  string `json:"redoes,omitempty"`
}

func (p *projectHistory) pending(id string) store.Doc[operation] {
	return store.Doc[operation](p.in("pending", id+".json"))
}

// plan works out how to take back changes. It refuses to make a checkout again that
// something else has removed.
func (c *checkout) plan(ctx context.Context, changes snapshot.Changes, options revert.Options) (revert.Result, error) {
	removedRoot := func(file snapshot.FileChange) bool { return string(file.Path) == c.root && file.After == nil }
	if project.CheckDir(c.root) != nil && !slices.ContainsFunc(changes.Files, removedRoot) {
		return revert.Result{}, fmt.Errorf("%s is gone, so nothing was restored; bring it back first, as with `conduit undo --list`", c.root)
	}
	options.Scratch = c.project.in("pending")
	return revert.Plan(ctx, c.store, changes, options)
}

// carryOut applies a plan, and adds to it what could not be done.
func (c *checkout) carryOut(ctx context.Context, op operation, plan *revert.Result) error {
	op.ID = strings.ToLower(rand.Text()[:10])
	op.Since = time.Now()
	op.Root = c.root
	op.Plan = plan.Changes
	op.Skipped = plan.Skipped
	if err := cmp.Or(c.store.Sync(), c.project.pending(op.ID).Save(op)); err != nil {
		return fmt.Errorf("nothing was changed, since what is there now could not be saved first: %w", err)
	}
	failed, err := c.finish(context.WithoutCancel(ctx), op)
	plan.Skipped = append(plan.Skipped, failed...)
	plan.Changes.Files = slices.DeleteFunc(slices.Clone(plan.Changes.Files), func(file snapshot.FileChange) bool {
		return slices.ContainsFunc(failed, func(s revert.Skipped) bool { return s.Path == string(file.Path) })
	})
	return err
}

// finish may be repeated. What the operation changes is no agent's work.
func (c *checkout) finish(ctx context.Context, op operation) (failed []revert.Skipped, err error) {
	failed = revert.Apply(ctx, c.store, op.Plan, op.ID)
	op.Skipped = append(op.Skipped, failed...)
	planned := op.Plan.ByPath()
	op.Plan.Packs = nil
	scanErr := c.scanWith(ctx, snapshot.Full, func(ctx context.Context, changes snapshot.Changes) error {
		// A redo needs the objects that have been dropped, and the refs of any repository that is back.
		op.Plan.Packs = changes.Packs
		for _, change := range changes.Git {
			if planned[change.Repo+"/.git"] != nil {
				op.Plan.Git = append(op.Plan.Git, change)
			}
		}
		others := slices.DeleteFunc(changes.Files, func(file snapshot.FileChange) bool { return planned[file.Path] != nil })
		return c.record(ctx, snapshot.Changes{Files: others})
	})
	for _, w := range c.windows {
		c.adoptInExtras(ctx, w)
	}
	if op.AgentID != "" {
		err = c.project.logRewind(op)
	} else if op.SaveID != "" && len(op.Skipped) == 0 {
		err = c.project.save(op.SaveID).MarkUndone()
	}
	c.project.history.deps.FilesChanged(c.root)
	c.project.history.announce()
	return failed, errors.Join(scanErr, err, c.project.pending(op.ID).Remove())
}

// adoptInExtras takes what has changed in a call's extras as nobody's work.
func (c *checkout) adoptInExtras(ctx context.Context, w *window) {
	for _, e := range w.Extras {
		_ = c.trackerOf(e).Scan(ctx, snapshot.Full, func(snapshot.Changes) error { return nil }) // its next scan says why
	}
}

// logRewind adds a rewind to the agent's, or for a redo takes one off. One that has done
// nothing of what it was to do is not logged.
func (p *projectHistory) logRewind(op operation) error {
	folder := p.agent(op.AgentID)
	changedNothing := len(op.Plan.Files)+len(op.Plan.Git) == 0
	if changedNothing && (len(op.Skipped) > 0 || len(op.Turns) == 0 && op.Redoes == "") {
		return nil
	}
	rewind := turn.Rewind{ID: cmp.Or(op.Redoes, op.ID), Time: op.Since, Root: op.Root, Turns: op.Turns}
	for _, skipped := range op.Skipped {
		if skipped.Path == "" {
			rewind.SkippedGit = true
		} else {
			rewind.SkippedFiles = append(rewind.SkippedFiles, snapshot.Name(skipped.Path))
		}
	}
	return folder.Rewinds().Update(func(rewinds *[]turn.Rewind) error {
		*rewinds = slices.DeleteFunc(*rewinds, func(r turn.Rewind) bool { return r.ID == rewind.ID })
		if op.Redoes != "" {
			return nil
		}
		*rewinds = append(*rewinds, rewind)
		os.Remove(string(folder.RewindChanges(rewind)))
		return folder.RewindChanges(rewind).AppendSynced(op.Plan)
	})
}

// Recover takes over the copies of earlier releases, and finishes what a kill has cut
// short. It returns what the person should be told.
func (h *History) Recover(ctx context.Context) (news []error) {
	news = h.migrate(ctx)
	for _, p := range h.allProjects() {
		docs, _ := store.DocsIn[operation](p.in("pending")) // then its store fails too, and says why
		for _, doc := range docs {
			op, err := doc.Load()
			if err == nil {
				err = p.withCheckout(op.Root, func(c *checkout) error { return c.resume(ctx, op) })
			}
			news = append(news, err)
		}
	}
	return slices.DeleteFunc(news, func(err error) bool { return err == nil })
}

// resume returns an error that says what it did.
func (c *checkout) resume(ctx context.Context, op operation) error {
	git.RemoveStaleLocks(op.Since, revert.Locks(op.Plan)...)
	failed, err := c.finish(ctx, op)
	if err != nil {
		return fmt.Errorf("finish %s, which was cut short: %w", op.Title, err)
	}
	lines := describe(op.Root, revert.Result{Skipped: slices.Concat(op.Skipped, failed)}).Details()
	return fmt.Errorf("finished what was cut short: %s", strings.Join(append([]string{op.Title}, lines...), "; "))
}

// describe is a plan as clients see it. Paths under dir start from there.
func describe(dir string, plan revert.Result) api.Reverted {
	r := api.Reverted{
		Changes: []api.RevertedFile{}, Skipped: []api.Skipped{}, Notes: append([]string{}, plan.Notes...),
		Git: append([]string{}, diff.Git(dir, plan.Changes.Git)...),
	}
	r.Git = append(r.Git, diff.Index(plan.Changes.Git)...)
	filled := map[string]bool{}
	for _, file := range slices.Backward(plan.Changes.Files) {
		path := string(file.Path)
		change := api.RevertedFile{Path: diff.Relative(dir, path), Action: api.Restore}
		switch {
		case file.After == nil:
			change.Action = api.Remove
		case slices.Contains(plan.Merged, path):
			change.Action = api.MergeBack
		}
		if cmp.Or(file.After, file.Before).IsDir() {
			change.Path += "/"
		}
		if !filled[path] { // a folder goes without saying
			r.Changes = append(r.Changes, change)
		}
		filled[filepath.Dir(path)] = true
	}
	slices.Reverse(r.Changes)
	for _, s := range plan.Skipped {
		r.Skipped = append(r.Skipped, api.Skipped{Name: diff.Relative(dir, s.Path) + s.Name, Reason: s.Reason})
	}
	return r
}
