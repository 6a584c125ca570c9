package worktree

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"conduit/internal/api"
	"conduit/internal/git"
	"conduit/workspace/project"
)

// mergedRevisions returns the revisions whose history needs no merging: the base first,
// then the target and the latest squash.
func (t Tree) mergedRevisions(ctx context.Context) []string {
	repo := git.Repo{Dir: t.Dir}
	revisions := []string{t.Base}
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
	fork, err := git.Repo{Dir: t.Dir}.Line(ctx, "merge-base", append([]string{"HEAD"}, t.mergedRevisions(ctx)...)...)
	if err != nil {
		return t.Base // the histories have nothing in common
	}
	return fork
}

// Work returns what the worktree and its branch have, and the target lacks.
func (t Tree) Work(ctx context.Context) (api.Work, error) {
	gitDir := project.GitDir(t.Dir)
	if gitDir == "" {
		return api.Work{}, fmt.Errorf("%s is no longer a git checkout", t.Dir)
	}
	status, err := git.Repo{Dir: t.Dir}.Status(ctx)
	if err != nil {
		return api.Work{}, err
	}
	nested, err := nestedWork(ctx, t.Dir, project.MainCheckout(t.Repo), t.Base, status)
	if err != nil {
		return api.Work{}, err
	}
	// If the branch that it started from has since been deleted or reset, the worktree
	// may be the last to hold those commits, which makes them work too.
	unreferenced, held, err := t.unreferencedCommits(ctx, []string{t.Base})
	if err != nil {
		return api.Work{}, err
	}
	merged := t.mergedRevisions(ctx)
	if len(unreferenced) > 0 {
		merged = slices.Concat(held, merged[1:])
	}
	unmerged, err := t.countCommits(ctx, merged)
	return api.Work{Unmerged: unmerged, Uncommitted: status.Count(), Nested: nested, Unfinished: git.Unfinished(gitDir)}, err
}

// countCommits counts the worktree's commits that are not in the history of others.
// The agent may have left its branch, or renamed it, or made refs that only this
// worktree has.
func (t Tree) countCommits(ctx context.Context, others []string) (int, error) {
	tips := []string{"--count", "--ignore-missing", "HEAD", git.Heads + t.Branch, "--glob=refs/worktree/*", "--not"}
	count, err := git.Repo{Dir: t.Dir}.Line(ctx, "rev-list", slices.Concat(tips, others, []string{"--"})...)
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(count)
}

// unreferencedCommits returns the commits up to tips that no ref outside the worktree
// reaches, and the referenced commits that they build on.
func (t Tree) unreferencedCommits(ctx context.Context, tips []string) (unreferenced, bases []string, err error) {
	// Asked from the repository, where this worktree's own refs are not seen.
	repo := git.Repo{Dir: t.repoDir(), Input: strings.Join(tips, "\n") + "\n"}
	out, err := repo.Run(ctx, "rev-list", "--boundary", "--ignore-missing", "--stdin", "--not", "--exclude="+git.Heads+t.Branch, "--glob=refs/*")
	for commit := range strings.FieldsSeq(out) {
		if base, isBase := strings.CutPrefix(commit, "-"); isBase {
			bases = append(bases, base)
		} else {
			unreferenced = append(unreferenced, commit)
		}
	}
	return unreferenced, bases, err
}
