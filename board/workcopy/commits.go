package workcopy

import (
	"context"
	"fmt"
	"strings"

	"conduit/internal/git"
	"conduit/workspace/history/snapshot"
)

// headMove takes a checkout's HEAD from one commit to another. The zero one does nothing.
type headMove struct {
	repo     git.Repo
	from, to string
}

// planCommits works out how a copy's commits join those of the checkout at top: as they are
// if that has not moved on, and else by a merge commit.
func planCommits(ctx context.Context, r record, top string) (headMove, error) {
	if r.Tip == "" {
		return headMove{}, nil
	}
	refs, err := snapshot.ReadRefs(ctx, top)
	move := headMove{repo: git.Offline(top, nil), from: refs.Commit, to: r.Tip}
	switch {
	case err != nil, move.repo.Contains(ctx, move.from, r.Tip):
		return headMove{}, err
	case refs.Operation != "":
		return headMove{}, &Conflict{Places: []string{"its commits (a " + refs.Operation + " is under way)"}}
	case !move.repo.Contains(ctx, move.from, r.Base):
		return headMove{}, &Conflict{Places: []string{"its commits (the checkout has left the commit that they follow)"}}
	case move.repo.Contains(ctx, r.Tip, move.from):
		return move, nil
	}
	move.to, err = mergeCommit(ctx, move.repo, move.from, r)
	return move, err
}

func mergeCommit(ctx context.Context, repo git.Repo, head string, r record) (string, error) {
	const conflicted, badUsage = 1, 129
	out, err := repo.Fields(ctx, "merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", head, r.Tip)
	switch {
	case git.Exited(err, conflicted) && len(out) > 0:
		return "", &Conflict{Places: []string{"its commits (newer ones change " + strings.Join(out[1:], ", ") + ")"}}
	case git.Exited(err, badUsage):
		return "", &Conflict{Places: []string{"its commits (merging them needs git 2.38 or later)"}}
	case err != nil:
		return "", err
	}
	args := []string{out[0], "-p", head, "-p", r.Tip, "-m", fmt.Sprintf("Merge card %d", r.Card)}
	// Unlike commit, commit-tree does not read this setting.
	if signs, _ := repo.Line(ctx, "config", "--type=bool", "commit.gpgSign"); signs == "true" {
		args = append(args, "-S")
	}
	return repo.Line(ctx, "commit-tree", args...)
}

// apply sets the index for the paths that the move changes, and then HEAD. The files are
// in place already.
func (m headMove) apply(ctx context.Context) error {
	if m.to == "" {
		return nil
	}
	paths, err := m.repo.Fields(ctx, "diff-tree", "-r", "-z", "--name-only", "--no-renames", m.from, m.to)
	if err != nil {
		return err
	}
	if len(paths) > 0 {
		index := m.repo
		index.Input = ":(literal)" + strings.Join(paths, "\x00:(literal)") + "\x00"
		if err := index.Do(ctx, "reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul", m.to); err != nil {
			return err
		}
	}
	return m.repo.Do(ctx, "update-ref", "-m", "conduit: land a card", "HEAD", m.to, m.from)
}
