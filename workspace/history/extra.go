package history

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"conduit/workspace/history/snapshot"
)

// Scope is what a call says that it will change.
type Scope struct {
	// Paths are absolute, with no link before their last names. A folder stands for all in it.
	Paths []string
	// Only means that it changes nothing else.
	Only bool
	// Repos are the checkouts in which it discards something with git.
	Repos []string
}

// extra is a snapshot that lasts for one call, of a path that the checkout's lacks.
type extra struct {
	Root        snapshot.Name `json:"root"`
	StateFile   string        `json:"state_file"`
	Rebuildable bool          `json:"rebuildable,omitempty"`
}

func (w *window) hasExtraFor(path snapshot.Name) bool {
	return slices.ContainsFunc(w.Extras, func(e extra) bool { return path.Within(string(e.Root)) })
}

func (c *checkout) trackerOf(e extra) *snapshot.Tracker {
	return snapshot.NewTracker(snapshot.Options{
		Root: string(e.Root), Store: c.store, StateFile: c.project.in("checkouts", e.StateFile),
		Limits: snapshot.Deep, Exclude: c.excluded(), Rebuildable: e.Rebuildable,
	})
}

// maxExtras bounds the snapshots of one call.
const maxExtras = 200

// tooManyPaths is the gap of a path past maxExtras.
const tooManyPaths snapshot.Skip = "the call names too many paths outside the snapshot"

// addExtras saves what a scope names and the checkout's snapshot lacks, and returns what
// even that leaves out. Build output is saved only if withBuildOutput is set.
func (c *checkout) addExtras(ctx context.Context, w *window, scope Scope, withBuildOutput bool) (gaps []snapshot.Gap, err error) {
	for wanted := c.lacking(scope, withBuildOutput); len(wanted) > 0; wanted = wanted[1:] {
		next := wanted[0]
		e := extra{Root: snapshot.Name(next.Path), StateFile: "call-" + rand.Text() + stateSuffix, Rebuildable: next.Why == snapshot.Rebuildable}
		switch {
		case e.Rebuildable && !withBuildOutput, next.Why == "" && w.hasExtraFor(e.Root):
			continue
		case slices.ContainsFunc(c.excluded(), e.Root.Within):
			continue
		case len(w.Extras) == maxExtras:
			return append(gaps, snapshot.Gap{Path: next.Path, Why: tooManyPaths}), nil
		}
		w.Extras = append(w.Extras, e)
		tracker := c.trackerOf(e)
		if err := tracker.Scan(ctx, snapshot.Full, nil); err != nil {
			return nil, err
		}
		for _, gap := range tracker.LeftOut(next.Path) {
			switch {
			case gap.Why.IsGap():
				gaps = append(gaps, gap)
			case slices.Contains(scope.Paths, next.Path) || !slices.Contains(scope.Repos, next.Path):
				wanted = append(wanted, gap)
			}
		}
	}
	return gaps, nil
}

// lacking returns the paths of a scope that the snapshot lacks, parents first. One that is
// outside the checkout has no Why.
func (c *checkout) lacking(scope Scope, withBuildOutput bool) (paths []snapshot.Gap) {
	for _, path := range slices.Sorted(slices.Values(slices.Concat(scope.Paths, scope.Repos))) {
		isRepo := slices.Contains(scope.Repos, path) && !slices.Contains(scope.Paths, path)
		if c.noSnapshots != nil || !snapshot.Name(path).Within(c.root) {
			paths = append(paths, snapshot.Gap{Path: path})
			continue
		}
		for _, gap := range c.tracker.LeftOut(path) {
			if (!isRepo || gap.Path == path) && (withBuildOutput || gap.Why != snapshot.Rebuildable) {
				paths = append(paths, gap)
			}
		}
	}
	return collapse(paths)
}

// collapse names folders in place of the paths in them, for as long as those are too many.
func collapse(gaps []snapshot.Gap) []snapshot.Gap {
	for len(gaps) > maxExtras/2 {
		deepest := 0
		for _, gap := range gaps {
			deepest = max(deepest, strings.Count(gap.Path, "/"))
		}
		for i, gap := range gaps {
			if strings.Count(gap.Path, "/") == deepest {
				gaps[i].Path = filepath.Dir(gap.Path)
			}
		}
		slices.SortFunc(gaps, func(a, b snapshot.Gap) int { return strings.Compare(a.Path, b.Path) })
		gaps = slices.CompactFunc(gaps, func(a, b snapshot.Gap) bool { return a.Path == b.Path })
	}
	return gaps
}

func (c *checkout) scanExtras(ctx context.Context, w *window) (err error) {
	everything := *w
	everything.OnlyNamed = false
	everything.Waiting = false
	for _, e := range w.Extras {
		err = errors.Join(err, c.trackerOf(e).Scan(ctx, snapshot.Full, func(changes snapshot.Changes) error {
			changes.Files = slices.DeleteFunc(changes.Files, func(file snapshot.FileChange) bool {
				return file.Before != nil && file.Before.Skipped != "" && file.Path != e.Root && w.hasInnerExtra(e, file.Path)
			})
			return c.recordFor(ctx, []*window{&everything}, changes)
		}))
	}
	return err
}

// hasInnerExtra reports whether a path that one extra leaves out has another of its own.
func (w *window) hasInnerExtra(outer extra, path snapshot.Name) bool {
	return slices.ContainsFunc(w.Extras, func(e extra) bool { return e != outer && e.Root == path })
}

func (c *checkout) dropExtras(w *window) {
	for _, e := range w.Extras {
		os.Remove(c.project.in("checkouts", e.StateFile))
	}
}
