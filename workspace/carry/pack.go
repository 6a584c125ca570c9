package carry

import (
	"context"
	"io"
	"strings"

	"conduit/internal/api"
	"conduit/internal/git"
)

// Pack writes the objects that a commit needs, less those that the other side has.
func Pack(ctx context.Context, repo git.Repo, commit string, has api.Inventory, to io.Writer) error {
	repo.Input = commit + "\n"
	for _, known := range has.Commits {
		repo.Input += "^" + known + "\n"
	}
	needed, err := repo.Run(ctx, "rev-list", "--objects", "--ignore-missing", "--stdin")
	if err != nil {
		return err
	}
	skipped := map[string]bool{}
	for _, object := range has.Objects {
		skipped[object] = true
	}
	var list strings.Builder
	for line := range strings.Lines(needed) {
		if object, _, _ := strings.Cut(strings.TrimSpace(line), " "); !skipped[object] {
			list.WriteString(line)
		}
	}
	repo.Input = list.String()
	repo.Stdout = to
	return repo.Do(ctx, "pack-objects", "--stdout", "--quiet", "--delta-base-offset")
}

// Unpack adds all of a pack's objects to a repository, or none.
func Unpack(ctx context.Context, repo git.Repo, pack io.Reader) error {
	repo.Stdin = pack
	return repo.Do(ctx, "index-pack", "--stdin")
}

// Has returns the inventory of the repository that a worktree was sent from.
func Has(ctx context.Context, repo git.Repo, origin api.Origin) (has api.Inventory) {
	for _, revision := range []string{origin.Head, git.Heads + origin.Branch, "HEAD"} {
		if commit, found := repo.Commit(ctx, revision); found {
			has.Commits = append(has.Commits, commit)
		}
	}
	return has
}
