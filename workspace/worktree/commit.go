package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"conduit/internal/git"
	"conduit/internal/textfmt"
)

// This file makes the commits of a merge, and words their messages.

// commitWork returns the commit that has all of the worktree's work.
func (m Manager) commitWork(ctx context.Context, t Tree, order MergeOrder) (string, error) {
	repo := m.git(t.Dir)
	status, err := repo.Status(ctx)
	switch {
	case err != nil:
		return "", err
	case len(status.Conflicted) > 0:
		return "", fmt.Errorf("the conflicts in %s are not resolved yet; let the agent finish", textfmt.Some(status.Conflicted, 5))
	case status.Count() > 0 && !order.Commit:
		return "", fmt.Errorf("%s holds %s; have the agent commit, or add --commit", t.Dir, textfmt.Count(status.Count(), "uncommitted file"))
	case status.Count() > 0:
		t.Pending = pending{Step: stepCommit, Since: time.Now()}
		if err := m.save(t); err != nil {
			return "", err
		}
		if err := repo.Do(ctx, "add", "--all"); err != nil {
			return "", err
		}
		if err := repo.Do(ctx, "commit", "--quiet", "--message", cmp.Or(order.Message, order.Subject, "Commit the work on "+t.Branch)); err != nil {
			return "", err
		}
	}
	return repo.Line(ctx, "rev-parse", "--verify", "HEAD")
}

// mergeTrees merges two commits in the object store alone. It returns the tree, and the
// files that are in conflict in it.
func mergeTrees(ctx context.Context, repo git.Repo, ours, theirs string) (tree string, conflicts []string, err error) {
	const conflicted, badUsage = 1, 129
	out, err := repo.Fields(ctx, "merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, theirs)
	switch {
	case git.Exited(err, conflicted) && len(out) == 1:
		return out[0], []string{"a renamed folder"}, nil // the one conflict that names no file
	case git.Exited(err, conflicted) && len(out) > 1:
		return out[0], out[1:], nil
	case git.Exited(err, badUsage):
		return "", nil, errors.New("this merge needs git 2.38 or later; upgrade it, or merge by hand")
	case err != nil:
		return "", nil, err
	}
	return out[0], nil, nil
}

// createMergeCommit makes the merge or squash commit, in the object store alone.
func createMergeCommit(ctx context.Context, repo git.Repo, t Tree, to target, tip string, order MergeOrder) (string, error) {
	tree, conflicts, err := mergeTrees(ctx, repo, to.commit, tip)
	if err != nil {
		return "", err
	}
	if len(conflicts) > 0 {
		return "", &Conflict{Into: to.branch, Files: conflicts}
	}
	args := []string{tree, "-p", to.commit}
	message := fmt.Sprintf("%s\n\nMerge branch '%s'", order.Subject, t.Branch)
	if order.Squash {
		unchanged := repo.Do(ctx, "diff", "--quiet", to.commit, tree, "--") == nil
		if unchanged {
			return "", to.errNothingToMerge()
		}
		message, err = t.summarize(ctx, repo, tip, order.Subject)
		if err != nil {
			return "", err
		}
	} else {
		args = append(args, "-p", tip)
	}
	return commitTree(ctx, repo, cmp.Or(order.Message, message), args...)
}

// commitTree makes a commit of the person's.
func commitTree(ctx context.Context, repo git.Repo, message string, args ...string) (string, error) {
	// Unlike commit, commit-tree does not read this setting.
	if signs, _ := repo.Line(ctx, "config", "--type=bool", "commit.gpgSign"); signs == "true" {
		args = append(args, "-S")
	}
	repo.Input = strings.TrimSpace(message) + "\n"
	return repo.Line(ctx, "commit-tree", args...)
}

// summarize returns the subject, and then the messages of the unmerged commits, oldest first.
func (t Tree) summarize(ctx context.Context, repo git.Repo, tip, subject string) (string, error) {
	args := []string{"-z", "--reverse", "--no-merges", "--no-show-signature", "--format=%B", tip, "--not"}
	messages, err := repo.Fields(ctx, "log", append(args, t.mergedRevisions(ctx)...)...)
	paragraphs := []string{subject}
	for _, message := range messages {
		if message = strings.TrimSpace(message); !slices.Contains(paragraphs, message) {
			paragraphs = append(paragraphs, message)
		}
	}
	return cmp.Or(strings.TrimSpace(strings.Join(paragraphs, "\n\n")), "The work on "+t.Branch), err
}

// among returns those of the paths that are in the set.
func among(paths []string, set map[string]bool) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !set[path] })
}
