package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"conduit/internal/api"
	"conduit/internal/git"
	"conduit/internal/textfmt"
	"conduit/workspace/carry"
	"conduit/workspace/project"
)

// This file merges work that was done on another machine, on top of uncommitted work from
// here. The agent's changes are merged three times over: into the branch, the index and the
// files. The commit that it started from never becomes a parent.
//
// The files move first, and the branch last. Each step finds nothing to do if it is repeated,
// so after a kill the same merge finishes the job.

// arrival is a merge that has been worked out in the object store.
type arrival struct {
	branch branchMove
	// files goes from a snapshot of the checkout to one with the work.
	files   branchMove
	outcome api.LandOutcome
}

// Land puts collected work on the branch order.Into of the repository at root.
func (m Manager) Land(ctx context.Context, root string, work api.Collected, order MergeOrder) (api.LandOutcome, error) {
	folder, err := m.FolderFor(root)
	if err != nil {
		return api.LandOutcome{}, err
	}
	// No worktree is here. This one only says where the repository and the trial are.
	t := Tree{Repo: root, Dir: filepath.Join(folder, ".conduit-arrival")}
	return inMergeTurn(ctx, m, root, func() (api.LandOutcome, error) {
		a, err := m.planArrival(ctx, t, work, order.Into)
		if err != nil || a.outcome.Conflicts != nil || a.outcome.Already {
			return a.outcome, err
		}
		if order.Verify != nil {
			err := m.inTrial(ctx, t, project.MainCheckout(root), a.files.To, func(dir string) error { return order.Verify(ctx, dir, order.Into) })
			_ = os.Remove(folder) // succeeds only if it is empty
			if err != nil {
				return api.LandOutcome{}, err
			}
		}
		return a.outcome, m.arrive(context.WithoutCancel(ctx), t, a)
	})
}

func (m Manager) planArrival(ctx context.Context, t Tree, work api.Collected, into string) (a arrival, err error) {
	to, err := m.checkTarget(ctx, t, into)
	if err != nil {
		return a, err
	}
	repo := m.git(t.repoDir())
	for _, commit := range append([]api.CollectedCommit{{Hash: work.Fork}, {Hash: work.Tip}}, work.Commits...) {
		if hash, found := repo.Commit(ctx, commit.Hash); !found || hash != commit.Hash {
			return a, fmt.Errorf("the commit %q has not arrived", commit.Hash)
		}
	}
	here := api.Snapshot{Head: to.commit, Commit: to.commit}
	if to.checkout != "" {
		here, _, err = carry.Snapshot(ctx, m.git(to.checkout), to.commit, nil)
		if err != nil {
			return a, err
		}
	}
	a.outcome = api.LandOutcome{Merged: api.Merged{Into: into}, Before: here}
	files, conflicts, err := mergeFrom(ctx, repo, work.Fork, here.Commit, work.Tip)
	if err != nil || len(conflicts) > 0 {
		a.outcome.Conflicts = conflicts
		return a, err
	}
	a.files = branchMove{Checkout: to.checkout, From: here.Commit}
	a.files.To, err = repo.AsConduit().Line(ctx, "commit-tree", "-m", "The merged files", "-p", here.Commit, files)
	if err != nil {
		return a, err
	}
	a.branch = branchMove{Branch: into, Checkout: to.checkout, From: to.commit}
	a.branch.To, a.outcome.Uncommitted, err = replay(ctx, repo, work, to.commit)
	if err != nil {
		return a, err
	}
	a.outcome.Commit = a.branch.To
	a.outcome.Already = a.branch.To == a.branch.From && sameFiles(ctx, repo, here.Commit, files)
	return a, m.checkRoom(ctx, a.files)
}

// replay makes the agent's commits again after onto, and returns the last. It leaves out the
// files in which they conflict, which are those where they build on uncommitted work.
func replay(ctx context.Context, repo git.Repo, work api.Collected, onto string) (last string, leftOut []string, err error) {
	last = onto
	for _, commit := range work.Commits {
		var tree string
		tree, leftOut, err = mergeFrom(ctx, repo, work.Fork, onto, commit.Hash)
		if err != nil {
			return "", nil, err
		}
		if sameFiles(ctx, repo, last, tree) {
			continue
		}
		last, err = commitTree(ctx, repo, commit.Message, tree, "-p", last)
		if err != nil {
			return "", nil, err
		}
	}
	return last, leftOut, nil
}

func sameFiles(ctx context.Context, repo git.Repo, a, b string) bool {
	return repo.Do(ctx, "diff-tree", "--quiet", "-r", a, b) == nil
}

// checkRoom refuses to write over what the snapshot lacks, such as an ignored file or a key.
func (m Manager) checkRoom(ctx context.Context, files branchMove) error {
	if files.Checkout == "" {
		return nil
	}
	gitDir := project.GitDir(files.Checkout)
	if git.Unfinished(gitDir) != "" || exists(filepath.Join(gitDir, "MERGE_HEAD")) {
		return fmt.Errorf("git is in the middle of something in %s; see `git status`, and finish that first", files.Checkout)
	}
	repo := m.git(files.Checkout)
	changes, err := changesOf(ctx, repo, files)
	if err != nil {
		return err
	}
	differs, err := differingPaths(ctx, repo, changes, oldSide)
	if err != nil {
		return err
	}
	changed := map[string]bool{}
	for _, c := range changes {
		changed[c.path] = true
	}
	var inTheWay []string
	for _, c := range changes {
		blocked := differs[c.path]
		if c.before.mode == absent {
			if project.CheckDir(filepath.Join(repo.Dir, c.path)) == nil { // a folder is to become a file
				others, err := repo.Run(ctx, "ls-files", "--others", "--", ":(literal)"+c.path)
				blocked = err != nil || others != ""
			}
			for dir := filepath.Dir(c.path); dir != "."; dir = filepath.Dir(dir) {
				blocked = blocked || isFileIn(repo.Dir, dir) && !changed[dir]
			}
		}
		if blocked {
			inTheWay = append(inTheWay, c.path)
		}
	}
	if len(inTheWay) > 0 {
		return fmt.Errorf("the merge would write over %s in %s, which the agent was not sent; move that away, and merge again", textfmt.Some(inTheWay, 5), files.Checkout)
	}
	return nil
}

func (m Manager) arrive(ctx context.Context, t Tree, a arrival) error {
	m, unlock, err := m.lock(t.Repo)
	if err != nil {
		return err
	}
	defer unlock()
	to, err := m.checkTarget(ctx, t, a.branch.Branch)
	if err != nil {
		return err
	}
	if to.commit != a.branch.From || to.checkout != a.branch.Checkout || m.checkRoom(ctx, a.files) != nil {
		return errTargetMoved // the next attempt takes in an edit, or names what is in the way
	}
	if to.checkout == "" {
		t.Pending.Move = a.branch
		return m.fastForward(ctx, t)
	}
	repo := m.git(to.checkout)
	staged, err := planIndex(ctx, repo, a.branch)
	if err != nil {
		return err
	}
	if err := moveFiles(ctx, repo, a.files); err != nil {
		return err
	}
	err = setEntries(ctx, repo, staged)
	if err == nil {
		err = repo.Do(ctx, "update-ref", "-m", "conduit merge", git.Heads+to.branch, a.branch.To, a.branch.From)
	}
	if err != nil {
		return errors.Join(fmt.Errorf("the work is in the files of %s, but is not committed; merge again", to.checkout), err)
	}
	_ = repo.Do(ctx, "update-index", "-q", "--refresh") // it only saves the next command some time
	return nil
}

// planIndex returns the changes to the index with which what is staged stays so after a move.
func planIndex(ctx context.Context, repo git.Repo, move branchMove) ([]change, error) {
	staged, err := repo.Line(ctx, "write-tree") // this also fails if the index is locked
	if err != nil {
		return nil, err
	}
	merged, _, err := mergeFrom(ctx, repo, move.From, move.To, staged)
	if err != nil {
		return nil, err
	}
	return changesOf(ctx, repo, branchMove{From: staged, To: merged})
}

// moveFiles writes the checkout's files, and leaves its index alone.
func moveFiles(ctx context.Context, repo git.Repo, move branchMove) error {
	repo, discard, err := repo.WithEmptyIndex()
	if err != nil {
		return err
	}
	defer discard()
	if err := repo.Do(ctx, "read-tree", move.From); err != nil {
		return err
	}
	if err := repo.Do(ctx, "update-index", "-q", "--refresh"); err != nil {
		return err
	}
	return repo.Do(ctx, "read-tree", "-m", "-u", "--no-recurse-submodules", move.From, move.To)
}

// setEntries gives the index the new side of the changes.
func setEntries(ctx context.Context, repo git.Repo, changes []change) error {
	var entries []string
	for _, c := range changes {
		entries = append(entries, c.after.mode+" "+c.after.hash+"\t"+c.path)
	}
	repo.Input = string(listOf(entries))
	return repo.Do(ctx, "update-index", "-z", "--index-info")
}

// mergeFrom merges the changes from base to theirs into ours, whatever their histories are.
// It returns a tree in which the files that conflict are as in ours.
func mergeFrom(ctx context.Context, repo git.Repo, base, ours, theirs string) (tree string, conflicts []string, err error) {
	repo = repo.AsConduit()
	repo.Config = []string{"merge.directoryRenames=false"}
	var sides []string
	for _, side := range []string{ours, theirs} {
		child, err := repo.Line(ctx, "commit-tree", "-m", "side", "-p", base, side+"^{tree}")
		if err != nil {
			return "", nil, err
		}
		sides = append(sides, child)
	}
	tree, conflicts, err = mergeTrees(ctx, repo, sides[0], sides[1])
	if err != nil || len(conflicts) == 0 {
		return tree, nil, err
	}
	back, err := changesOf(ctx, repo, branchMove{From: tree, To: ours})
	if err != nil {
		return "", nil, err
	}
	repo, discard, err := repo.WithEmptyIndex()
	if err != nil {
		return "", nil, err
	}
	defer discard()
	if err := repo.Do(ctx, "read-tree", tree); err != nil {
		return "", nil, err
	}
	if err := setEntries(ctx, repo, slices.DeleteFunc(back, func(c change) bool { return !slices.Contains(conflicts, c.path) })); err != nil {
		return "", nil, err
	}
	tree, err = repo.Line(ctx, "write-tree")
	return tree, conflicts, err
}
