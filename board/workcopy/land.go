package workcopy

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"conduit/internal/textfmt"
	"conduit/workspace/history/revert"
	"conduit/workspace/history/snapshot"
)

// Conflict is work that cannot be joined with what the checkout has now.
type Conflict struct {
	// Places name each file, or the commits, with the reason.
	Places []string
	// Kept is the folder that has the work, once its copy has gone.
	Kept string
}

func (c *Conflict) Error() string {
	return "its changes conflict with the checkout: " + textfmt.Some(c.Places, 10)
}

// Land brings a card's recorded work into the checkout, and returns remarks on what did not
// arrive as it was made. With a *Conflict nothing is overwritten. It can be repeated after a kill.
func (s *Set) Land(ctx context.Context, card int) (remarks []string, err error) {
	ctx = context.WithoutCancel(ctx)
	r, err := s.load(card)
	if err != nil || !r.hasWork() {
		return nil, err
	}
	s.changing.Lock()
	defer s.changing.Unlock()
	outdone, err := s.merge(ctx, r, s.checkout)
	if err != nil {
		return nil, err
	}
	s.landings++
	if r.Stray != "" {
		remarks = append(remarks, r.Stray)
	}
	if len(outdone) > 0 {
		kept, err := s.keep(ctx, r)
		if err != nil {
			return nil, err
		}
		remarks = append(remarks, fmt.Sprintf("The checkout keeps its own %s, which git ignores; the card's is in %s.", textfmt.Some(outdone, 3), kept))
	}
	r.Landed = true
	return remarks, s.save(r)
}

// merge makes a copy's changes in another checkout. Each worker's build may rewrite an
// ignored file, so one that differs there is no conflict. It is left alone, and returned.
func (s *Set) merge(ctx context.Context, r record, top string) (outdone []string, err error) {
	contents, err := s.contents()
	if err != nil {
		return nil, err
	}
	// Making a change is taking back its opposite.
	var opposite snapshot.Changes
	for _, c := range slices.Backward(r.Changes) {
		opposite.Files = append(opposite.Files, snapshot.FileChange{Path: moved(c.Path, r.Top, top), Before: c.After, After: c.Before})
	}
	plan, err := revert.Plan(ctx, contents, opposite, revert.Options{Scratch: s.config.State})
	if err != nil {
		return nil, err
	}
	conflict, outdone := sortSkipped(ctx, top, plan.Skipped)
	if conflict != nil {
		return nil, conflict
	}
	move, err := planCommits(ctx, r, top)
	if err != nil {
		return nil, err
	}
	// Apply skips a file that has changed since the plan.
	if conflict, _ := sortSkipped(ctx, top, revert.Apply(ctx, contents, plan.Changes, "landing")); conflict != nil {
		return nil, conflict
	}
	return outdone, errors.Join(copyProducts(r, top), move.apply(ctx))
}

func moved(path snapshot.Name, from, to string) snapshot.Name {
	return snapshot.Name(to + strings.TrimPrefix(string(path), from))
}

func sortSkipped(ctx context.Context, top string, skipped []revert.Skipped) (_ *Conflict, ignored []string) {
	var paths, places []string
	for _, s := range skipped {
		paths = append(paths, s.Path)
	}
	status := snapshot.IgnoreStatus(ctx, paths)
	for _, s := range skipped {
		if name := strings.TrimPrefix(s.Path, top+"/"); status[s.Path] == snapshot.Ignored {
			ignored = append(ignored, name)
		} else {
			places = append(places, fmt.Sprintf("%s (%s)", name, s.Reason))
		}
	}
	if len(places) == 0 {
		return nil, ignored
	}
	return &Conflict{Places: places}, ignored
}

// copyProducts replaces build output, but never a repository. The files are dated when the
// work began, so that a build sees every source that has changed since as newer.
func copyProducts(r record, top string) error {
	target, err := os.OpenRoot(top) // so that no link leads a file elsewhere
	if err != nil {
		return err
	}
	defer target.Close()
	for _, product := range r.Products {
		name := string(product)
		from, to := filepath.Join(r.Top, name), filepath.Join(top, name)
		if !holdsAny(r.Top, name) || target.MkdirAll(filepath.Dir(name), 0o777) != nil {
			continue
		}
		if filepath.Base(name) == ".git" {
			if !holdsAny(top, name) {
				err = errors.Join(err, os.CopyFS(to, os.DirFS(from)))
			}
			continue
		}
		os.Remove(to)
		err = errors.Join(err, copyEntry(from, to))
		if info, statErr := os.Lstat(to); statErr == nil && info.Mode().IsRegular() {
			err = errors.Join(err, os.Chtimes(to, time.Time{}, r.Began))
		}
	}
	return err
}

// keep writes a copy's changed files, and a diff of them, to a new folder.
func (s *Set) keep(ctx context.Context, r record) (dir string, err error) {
	work, err := s.workOf(ctx, r)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(s.config.Kept, 0o777); err != nil {
		return "", err
	}
	dir, err = os.MkdirTemp(s.config.Kept, fmt.Sprintf("card-%d-", r.Card))
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return "", err
	}
	var latest snapshot.Changes
	for path, changes := range (snapshot.Changes{Files: r.Changes}).ByPath() {
		if after := changes[len(changes)-1].After; after != nil && !after.IsDir() && after.Skipped == "" {
			latest.Files = append(latest.Files, snapshot.FileChange{Path: moved(path, r.Top, filepath.Join(dir, "files")), After: after})
		}
	}
	contents, err := s.contents()
	if err != nil {
		return "", err
	}
	if skipped := revert.Apply(ctx, contents, latest, "keeping"); len(skipped) > 0 {
		return "", fmt.Errorf("keep the work in %s: %s: %s", r.Top, skipped[0].Path, skipped[0].Reason)
	}
	return dir, os.WriteFile(filepath.Join(dir, "changes.diff"), []byte(work.Commits+Unified(work.Files)), 0o666)
}
