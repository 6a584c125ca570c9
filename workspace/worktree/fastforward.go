package worktree

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"conduit/internal/git"
	"conduit/internal/textfmt"
	"conduit/workspace/project"
)

// branchMove is the last step of a merge: the fast-forward of its target.
type branchMove struct {
	Branch string `json:"branch"`
	From   string `json:"from"`
	To     string `json:"to"`
	// Checkout is where the branch is checked out, if anywhere.
	Checkout string `json:"checkout,omitempty"`
	// Dirty are the paths that the move changes and that already differed from From. They
	// hold the person's edits, so a rollback leaves them alone.
	Dirty  pathList `json:"spared,omitempty"`
	Squash squash   `json:"squash,omitzero"`
}

// fastForward makes the pending move. Git refuses if the branch has moved meanwhile,
// is being rebased, or has an untracked or ignored file in the way.
func (m Manager) fastForward(ctx context.Context, t Tree) error {
	move := t.Pending.Move
	if move.Checkout == "" {
		return m.git(t.repoDir()).Do(ctx, "fetch", "--no-write-fetch-head", "--no-recurse-submodules", "--no-tags", ".", move.To+":"+git.Heads+move.Branch)
	}
	repo := m.git(move.Checkout)
	repo.Config = []string{"branch." + move.Branch + ".mergeOptions="}
	return repo.Do(ctx, "merge", "--quiet", "--ff-only", "--no-overwrite-ignore", "--no-autostash", move.To)
}

// finishMerge completes or rolls back the pending move, wherever git stopped. Git writes
// the files, then the index, then the branch. So if the branch has moved the merge is
// complete, and otherwise whatever git wrote is rolled back.
func (m Manager) finishMerge(ctx context.Context, t Tree) (merged bool, err error) {
	move := t.Pending.Move
	repo := m.git(t.repoDir())
	tip, _ := repo.BranchTip(ctx, move.Branch)
	merged = repo.Contains(ctx, tip, move.To)
	switch {
	case merged:
		t.Target = move.Branch
		if move.Squash.As != "" {
			t.Squash = move.Squash
		}
	case move.Checkout == "":
	case tip == move.From && project.Branch(move.Checkout) == move.Branch:
		err = m.rollBack(ctx, move)
	default:
		err = fmt.Errorf("%s has moved on since the merge began, so it is left as it is; look at `git status` there", move.Checkout)
	}
	return merged, errors.Join(err, m.finish(t))
}

// version is a path's mode and blob in a commit.
type version struct{ mode, hash string }

// absent is the mode of a path that a commit does not have.
const absent = "000000"

func (v version) isFile() bool { return v.mode != absent && v.mode != git.Gitlink }

// change is a path that a move writes or deletes.
type change struct {
	path          string
	before, after version
}

func changesOf(ctx context.Context, repo git.Repo, move branchMove) ([]change, error) {
	fields, err := repo.Fields(ctx, "diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", move.From, move.To)
	if err != nil {
		return nil, err
	}
	var changes []change
	for pair := range slices.Chunk(fields, 2) {
		words := strings.Fields(pair[0][1:]) // ":OLDMODE NEWMODE OLDHASH NEWHASH STATUS"
		changes = append(changes, change{path: pair[1], before: version{words[0], words[2]}, after: version{words[1], words[3]}})
	}
	return changes, nil
}

func oldSide(c change) version { return c.before }

func newSide(c change) version { return c.after }

// differingPaths returns the paths whose content on disk differs from the given side of
// the changes. It uses a temporary index, so that flags such as assume-unchanged cannot
// hide an edit.
func differingPaths(ctx context.Context, repo git.Repo, changes []change, side func(change) version) (map[string]bool, error) {
	scratch, err := os.MkdirTemp("", "conduit-merge-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	differs := map[string]bool{}
	var entries strings.Builder
	for _, c := range changes {
		if v := side(c); v.isFile() {
			fmt.Fprintf(&entries, "%s %s\t%s\x00", v.mode, v.hash, c.path)
		} else if isFileIn(repo.Dir, c.path) {
			differs[c.path] = true
		}
	}
	repo.Index = filepath.Join(scratch, "index")
	repo.Config = []string{"core.splitIndex=false", "core.ignoreStat=false", "core.hooksPath=" + os.DevNull}
	repo.Input = entries.String()
	if err := repo.Do(ctx, "update-index", "-z", "--index-info"); err != nil {
		return nil, err
	}
	if err := repo.Do(ctx, "update-index", "-q", "--refresh"); err != nil {
		return nil, err
	}
	paths, err := repo.Fields(ctx, "diff-files", "-z", "--name-only")
	for _, path := range paths {
		differs[path] = true
	}
	return differs, err
}

// isFileIn reports whether a file or link is at path, with no link on the way to it.
func isFileIn(checkout, path string) bool {
	full := filepath.Join(checkout, path)
	info, err := os.Lstat(full)
	return err == nil && !info.IsDir() && resolved(filepath.Dir(full)) == filepath.Join(resolved(checkout), filepath.Dir(path))
}

func (m Manager) dirtyPaths(ctx context.Context, move branchMove) (pathList, error) {
	repo := m.git(move.Checkout)
	changes, err := changesOf(ctx, repo, move)
	if err != nil {
		return nil, err
	}
	differs, err := differingPaths(ctx, repo, changes, oldSide)
	return listOf(slices.Collect(maps.Keys(differs))), err
}

// rollBack restores the checkout to its state before the move. It deletes only what git
// wrote, and returns an error that names any files edited since.
func (m Manager) rollBack(ctx context.Context, move branchMove) error {
	repo := m.git(move.Checkout)
	changes, err := changesOf(ctx, repo, move)
	if err != nil {
		return err
	}
	if err := rollBackIndex(ctx, repo, move, changes); err != nil {
		return err
	}
	dirty := move.Dirty.set()
	changes = slices.DeleteFunc(changes, func(c change) bool { return dirty[c.path] })
	notAsBefore, err := differingPaths(ctx, repo, changes, oldSide)
	if err != nil {
		return err
	}
	notAsAfter, err := differingPaths(ctx, repo, changes, newSide)
	if err != nil {
		return err
	}

	var edited, missing []string
	for _, c := range changes {
		if notAsBefore[c.path] && isFileIn(repo.Dir, c.path) {
			if notAsAfter[c.path] && !isPartlyWritten(ctx, repo, c) {
				edited = append(edited, c.path)
				continue
			}
			if err := os.Remove(filepath.Join(repo.Dir, c.path)); err != nil {
				return err
			}
		}
		if notAsBefore[c.path] && c.before.isFile() {
			missing = append(missing, c.path)
		}
	}
	if len(notAsBefore) > 0 {
		removeNewFolders(repo.Dir, changes)
	}
	if len(missing) > 0 {
		repo.Input = string(listOf(missing))
		err = repo.Do(ctx, "checkout-index", "--index", "-z", "--stdin")
	}
	if len(edited) > 0 {
		err = errors.Join(err, fmt.Errorf("the merge is taken back, but for what was edited meanwhile in %s: %s", repo.Dir, textfmt.Some(edited, 5)))
	}
	return err
}

// rollBackIndex touches the index only if the move has been written to it.
func rollBackIndex(ctx context.Context, repo git.Repo, move branchMove, changes []change) error {
	paths, err := repo.Fields(ctx, "diff-index", "--cached", "-z", "--name-only", "--ignore-submodules=none", move.From, "--")
	staged := setOf(paths)
	if err != nil || !slices.ContainsFunc(changes, func(c change) bool { return staged[c.path] }) {
		return err
	}
	return repo.Do(ctx, "read-tree", "-m", "-i", move.To, move.From)
}

// isPartlyWritten reports whether a file is what git leaves when it is killed while writing.
func isPartlyWritten(ctx context.Context, repo git.Repo, c change) bool {
	const page = 4096
	path := filepath.Join(repo.Dir, c.path)
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	written, err := os.ReadFile(path)
	if err != nil || len(written) == 0 {
		return err == nil
	}
	repo.Limit = len(written)
	startsWithIt := func(v version) bool {
		if !v.isFile() {
			return false
		}
		start, _ := repo.Run(ctx, "cat-file", "--filters", "--path="+c.path, v.hash)
		return start == string(written)
	}
	// The old version is partly written if a rollback was killed too. An interrupted
	// write ends at a page boundary, which distinguishes it from a person deleting the
	// last lines.
	return startsWithIt(c.after) || len(written)%page == 0 && startsWithIt(c.before)
}

// removeNewFolders deletes the folders of added paths, if they are empty.
func removeNewFolders(checkout string, changes []change) {
	for _, c := range changes {
		if c.before.mode == git.Gitlink || c.after.mode == absent {
			continue
		}
		for dir := c.path; dir != "."; dir = filepath.Dir(dir) {
			_ = unix.Rmdir(filepath.Join(checkout, dir))
		}
	}
}
