// Package carry takes a project to another machine with no git remote between them.
//
// The uncommitted work becomes one commit that no branch of the person's has. It travels
// with the history behind it as a pack, less what the other side has. Nothing else of the
// repository does: no settings, hooks, stashes or other branches.
package carry

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"conduit/internal/api"
	"conduit/internal/git"
	"conduit/internal/textfmt"
)

const (
	// maxFile is the size past which an uncommitted file stays where it is.
	maxFile = 100 << 20
	// maxUncommitted bounds the rest together.
	maxUncommitted = 1 << 30
)

// Left is an uncommitted file that a snapshot lacks.
type Left struct {
	Path   string
	Reason Reason
}

// Reason says why a file is left out.
type Reason string

// The reasons.
const (
	MayBeKey   Reason = "may hold a key"
	TooLarge   Reason = "over 100 MB"
	Repository Reason = "a repository of its own"
)

// Snapshot commits the files of the checkout whose root is repo.Dir, and changes neither its
// index nor any ref. Edits to a tracked key are in it only if that is among named.
func Snapshot(ctx context.Context, repo git.Repo, head string, named []string) (api.Snapshot, []Left, error) {
	snapshot := api.Snapshot{Head: head, Commit: head}
	changes, err := listUncommitted(ctx, repo, named)
	if err != nil || len(changes.written)+len(changes.removed) == 0 {
		return snapshot, changes.left, err
	}
	repo, discard, err := repo.WithEmptyIndex()
	if err != nil {
		return snapshot, nil, err
	}
	defer discard()
	if err := repo.Do(ctx, "read-tree", head); err != nil {
		return snapshot, nil, err
	}
	if err := updateIndex(ctx, repo, changes.removed, "--force-remove"); err != nil {
		return snapshot, nil, err
	}
	if err := updateIndex(ctx, repo, changes.written, "--add", "--remove", "--replace"); err != nil {
		return snapshot, nil, err
	}
	tree, err := repo.Line(ctx, "write-tree")
	if err != nil {
		return snapshot, nil, err
	}
	snapshot.Commit, err = repo.AsConduit().Line(ctx, "commit-tree", "-m", "Uncommitted work, as it was sent", "-p", head, tree)
	return snapshot, changes.left, err
}

func updateIndex(ctx context.Context, repo git.Repo, paths []string, flags ...string) error {
	if len(paths) == 0 {
		return nil
	}
	repo.Input = strings.Join(paths, "\x00") + "\x00"
	return repo.Do(ctx, "update-index", append(flags, "-z", "--stdin")...)
}

// uncommitted sorts the paths in which a checkout differs from its last commit.
type uncommitted struct {
	written, removed []string
	left             []Left
}

func listUncommitted(ctx context.Context, repo git.Repo, named []string) (u uncommitted, err error) {
	status, err := repo.Status(ctx)
	if err != nil {
		return u, err
	}
	if len(status.Conflicted) > 0 {
		return u, fmt.Errorf("%s has conflicts in %s; resolve them first", repo.Dir, textfmt.Some(status.Conflicted, 5))
	}
	entries, err := repo.Entries(ctx)
	if err != nil {
		return u, err
	}
	tracked := map[string]bool{}
	for _, entry := range entries {
		tracked[entry.Path] = true
	}
	paths := status.Untracked
	for _, path := range status.Changed {
		if tracked[path] {
			paths = append(paths, path)
		} else {
			u.removed = append(u.removed, path) // a file that is still there is untracked too, or ignored
		}
	}
	var total int64
	for _, path := range paths {
		info, err := os.Lstat(filepath.Join(repo.Dir, path))
		switch {
		case strings.HasSuffix(path, "/"):
			u.left = append(u.left, Left{path, Repository})
		case err != nil || info.IsDir():
			u.removed = append(u.removed, path)
		case info.Size() > maxFile:
			u.left = append(u.left, Left{path, TooLarge})
		case info.Mode().IsRegular() && mayBeKey(repo.Dir, path) && (!tracked[path] || !slices.Contains(named, path)):
			u.left = append(u.left, Left{path, MayBeKey})
		default:
			u.written = append(u.written, path)
			total += info.Size()
		}
	}
	if total > maxUncommitted {
		return u, fmt.Errorf("%s has %d MB of uncommitted files, and the limit is %d MB; have git ignore what is not source", repo.Dir, total>>20, maxUncommitted>>20)
	}
	return u, nil
}
