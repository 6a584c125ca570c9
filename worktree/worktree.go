// Package worktree gives an agent a branch and a checkout of its own, shows what
// has changed in a checkout, and brings the work back.
//
// Reading changes nothing in a repository. A merge is worked out away from the
// target, which then moves in one fast-forward or not at all. Commits and files
// that exist nowhere else are deleted only when the caller says to discard them.
package worktree

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"conduit/git"
	"conduit/project"
	"conduit/store"
	"conduit/wire"
)

// Tree is what is known of a worktree that Conduit made.
type Tree struct {
	Dir string `json:"dir"`
	// Repo is the repository's main checkout.
	Repo   string `json:"repo"`
	Branch string `json:"branch"`
	// Base is the commit that it started from.
	Base string `json:"base"`
	// Target is the branch that it merges into, if any.
	Target string `json:"target,omitempty"`
	// Squash is its latest squash merge, of which git keeps no record.
	Squash squash `json:"squash,omitzero"`
}

// squash says that the history up to Tip went into the one commit As.
type squash struct {
	Tip string `json:"tip"`
	As  string `json:"as"`
}

// Holds reports whether dir lies in the worktree.
func (t Tree) Holds(dir string) bool { return within(dir, t.Dir) }

func within(path, dir string) bool {
	rest, err := filepath.Rel(resolved(dir), resolved(path))
	return err == nil && filepath.IsLocal(rest)
}

// resolved follows the links in a path whose last parts may not exist.
func resolved(path string) string {
	actual, err := filepath.EvalSymlinks(path)
	if parent := filepath.Dir(path); err != nil && parent != path {
		return filepath.Join(resolved(parent), filepath.Base(path))
	}
	return actual
}

// Grove is all the worktrees, as one caller works on them.
type Grove struct {
	Paths store.Paths
	// Env is the caller's. Whatever changes a repository runs with it.
	Env wire.Env
}

func (g Grove) doc() store.Doc[map[string]Tree] {
	return store.Doc[map[string]Tree](g.Paths.In("worktrees.json"))
}

func (g Grove) git(dir string) git.Repo { return git.Repo{Dir: dir, Env: g.Env} }

// All returns the worktrees that are still on the disk, ordered by directory.
func (g Grove) All() ([]Tree, error) {
	known, err := g.doc().Load()
	trees := slices.SortedFunc(maps.Values(known), func(a, b Tree) int { return strings.Compare(a.Dir, b.Dir) })
	return slices.DeleteFunc(trees, func(t Tree) bool { return project.CheckDir(t.Dir) != nil }), err
}

// At returns the worktree that holds dir, or nil.
func (g Grove) At(dir string) (*Tree, error) {
	trees, err := g.All()
	if i := slices.IndexFunc(trees, func(t Tree) bool { return t.Holds(dir) }); i >= 0 {
		return &trees[i], nil
	}
	return nil, err
}

func (g Grove) save(t Tree) error {
	return g.doc().Update(func(known *map[string]Tree) error {
		if *known == nil {
			*known = map[string]Tree{}
		}
		(*known)[t.Dir] = t
		return nil
	})
}

func (g Grove) forget(t Tree) error {
	return g.doc().Update(func(known *map[string]Tree) error {
		delete(*known, t.Dir)
		return nil
	})
}

// turns holds a *sync.Mutex for each repository.
var turns sync.Map

// takeTurn waits until no other call is changing the repository.
func takeTurn(repo string) (done func()) {
	stored, _ := turns.LoadOrStore(repo, new(sync.Mutex))
	turn := stored.(*sync.Mutex)
	turn.Lock()
	return turn.Unlock
}

// settled returns revisions whose history is not, or no longer, the agent's to merge.
func (t Tree) settled(ctx context.Context) []string {
	repo, revisions := git.Repo{Dir: t.Dir}, []string{t.Base}
	if target, exists := repo.BranchTip(ctx, t.Target); exists {
		revisions = append(revisions, target)
		if t.Squash.As != "" && repo.Contains(ctx, target, t.Squash.As) {
			revisions = append(revisions, t.Squash.Tip)
		}
	}
	return revisions
}

// Fork returns the commit that the agent's outstanding work starts from. It moves
// on when either branch is merged into the other.
func (t Tree) Fork(ctx context.Context) string {
	fork, err := git.Repo{Dir: t.Dir}.Line(ctx, "merge-base", append([]string{"HEAD"}, t.settled(ctx)...)...)
	if err != nil {
		return t.Base // the histories have nothing in common
	}
	return fork
}

// Work returns what exists only in the worktree and on its branch.
func (t Tree) Work(ctx context.Context) (wire.Work, error) {
	repo := git.Repo{Dir: t.Dir}
	status, err := repo.Status(ctx)
	if err != nil {
		return wire.Work{}, err
	}
	// The agent may have left its branch, or renamed it.
	tips := []string{"--count", "--ignore-missing", "HEAD", git.Heads + t.Branch, "--not"}
	count, err := repo.Line(ctx, "rev-list", slices.Concat(tips, t.settled(ctx), []string{"--"})...)
	if err != nil {
		return wire.Work{}, err
	}
	unmerged, err := strconv.Atoi(count)
	return wire.Work{Unmerged: unmerged, Uncommitted: status.Count()}, err
}
