package workcopy

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"conduit/internal/api"
	"conduit/internal/git"
	"conduit/store"
	"conduit/workspace/history/diff"
	"conduit/workspace/history/snapshot"
	"conduit/workspace/project"
)

// Work is what has been done in a copy.
type Work struct {
	Top   string
	Files []api.FileDiff
	// Commits has a line for each, oldest first.
	Commits string
}

// Review records what has been done in a card's copy. Only what is recorded lands.
func (s *Set) Review(ctx context.Context, card int) (Work, error) {
	r, err := s.scanned(ctx, card)
	if err != nil {
		return Work{}, err
	}
	return s.workOf(ctx, r)
}

func (s *Set) workOf(ctx context.Context, r record) (Work, error) {
	contents, err := s.contents()
	if err != nil {
		return Work{}, err
	}
	work := Work{Top: r.Top}
	for _, file := range diff.Of(contents, r.Top, snapshot.Changes{Files: r.Changes}) {
		work.Files = append(work.Files, file.FileDiff)
	}
	if r.Tip != "" {
		work.Commits, err = git.Offline(s.checkout, nil).Run(ctx, "log", "--reverse", "--no-show-signature", "--format=%h %s", r.Base+".."+r.Tip, "--")
	}
	return work, err
}

// Disregard keeps what has changed since Review, such as a check's litter, from landing.
func (s *Set) Disregard(ctx context.Context, card int) error {
	r, err := s.load(card)
	if err != nil {
		return err
	}
	if _, err := s.snapshot(ctx, r.Top, func([]snapshot.FileChange) error { return nil }); err != nil {
		return err
	}
	r.Since = time.Now()
	return s.save(r)
}

// scanned returns a card's record, brought up to date. A copy that someone has deleted
// has no further changes.
func (s *Set) scanned(ctx context.Context, card int) (record, error) {
	r, err := s.load(card)
	if err != nil || r.Landed || project.CheckDir(r.Top) != nil {
		return r, err
	}
	if err := s.scan(ctx, &r, s.save); err != nil {
		return r, err
	}
	return r, s.save(r)
}

// scan adds what is new in a copy to its record. The snapshot moves on only once save has
// accepted that.
func (s *Set) scan(ctx context.Context, r *record, save func(record) error) error {
	leftOut, err := s.snapshot(ctx, r.Top, func(changes []snapshot.FileChange) error {
		for _, c := range changes {
			switch name := string(c.Path); {
			case filepath.Base(name) == ".git" && c.After.IsDir():
				r.Products = append(r.Products, snapshot.Name(name[len(r.Top)+1:]))
			case !strings.Contains(name+"/", "/.git/"):
				r.Changes = append(r.Changes, c)
			}
		}
		return save(*r)
	})
	if err != nil {
		return err
	}
	for _, folder := range leftOut {
		r.Products = append(r.Products, productsIn(folder, *r)...)
	}
	slices.Sort(r.Products)
	r.Products = slices.Compact(r.Products)
	r.noteCommits(ctx)
	return ctx.Err()
}

func (s *Set) snapshotFile(top string) string {
	return filepath.Join(s.config.State, filepath.Base(top)+".snapshot")
}

// snapshot gives record the changes in a copy since the last one. It returns the folders
// that it does not look into.
func (s *Set) snapshot(ctx context.Context, top string, record func([]snapshot.FileChange) error) (leftOut []snapshot.Gap, err error) {
	contents, err := s.contents()
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(s.config.State, store.DirMode); err != nil {
		return nil, err
	}
	tracker := snapshot.NewTracker(snapshot.Options{Root: top, Store: contents, StateFile: s.snapshotFile(top), Limits: limits})
	defer tracker.Close()
	err = tracker.Scan(ctx, snapshot.Full, func(changes snapshot.Changes) error {
		if err := contents.Sync(); err != nil {
			return err
		}
		return record(changes.Files)
	})
	return tracker.LeftOut(top), err
}

// productsIn lists the files that the worker has written in a folder that no snapshot has.
// Of the workflow's own folder, only its artifacts count.
func productsIn(folder snapshot.Gap, r record) (names []snapshot.Name) {
	_ = filepath.Walk(folder.Path, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return nil //nolint:nilerr // what cannot be read cannot be copied
		}
		name := strings.TrimPrefix(path, r.Top+"/")
		switch {
		case info.IsDir() && (holdsAny(path, buildCacheMarkers...) || holdsAny(path, "pyvenv.cfg")):
			return fs.SkipDir // it works only where it was made
		case info.IsDir(), info.ModTime().Before(r.Since):
		case folder.Why == snapshot.Rebuildable, folder.Why == snapshot.TooMany, folder.Why == snapshot.Separate && strings.Contains(name, "/artifacts/"):
			names = append(names, snapshot.Name(name))
		}
		return nil
	})
	return names
}

// noteCommits finds out what the worker has committed.
func (r *record) noteCommits(ctx context.Context) {
	if r.Base == "" {
		return
	}
	r.Tip = ""
	refs, err := snapshot.ReadRefs(ctx, r.Top)
	branch, onBranch := strings.CutPrefix(refs.Head, "ref: "+git.Heads)
	switch {
	case err != nil, refs.Commit == r.Base:
	case onBranch:
		r.Stray = "Its commits are on the branch " + branch + "; the checkout has their files, uncommitted."
	case git.Offline(r.Top, nil).Contains(ctx, refs.Commit, r.Base):
		r.Tip = refs.Commit
		r.Stray = ""
	default:
		r.Stray = fmt.Sprintf("Its commit %.12s does not follow the checkout's; the checkout has its files, uncommitted.", refs.Commit)
	}
}

// Unified writes files as a unified diff.
func Unified(files []api.FileDiff) string {
	var b strings.Builder
	for _, f := range files {
		fmt.Fprintf(&b, "--- a/%s\n+++ b/%[1]s\n", f.Path)
		if len(f.Hunks) == 0 || f.Note != "" {
			fmt.Fprintf(&b, "(%s)\n", strings.TrimSuffix(string(f.Change)+"; "+f.Note, "; "))
		}
		for _, hunk := range f.Hunks {
			fmt.Fprintf(&b, "%s\n%s\n", hunk.Header, strings.Join(hunk.Lines, "\n"))
		}
	}
	return b.String()
}
