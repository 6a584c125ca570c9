package history

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"conduit/internal/git"
	"conduit/internal/textfmt"
	"conduit/store"
	"conduit/workspace/project"
)

// RepoAt runs git without the repository's hooks, and without fetching what a
// partial clone lacks.
func RepoAt(dir string, env []string) git.Repo {
	offline := append(slices.Clip(env), "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none")
	return git.Repo{Dir: dir, Env: offline, Config: []string{"core.hooksPath=" + os.DevNull}}
}

// save packs the objects into a file. A ref would keep them too, but would show
// in `git log --all` and leave with `git push --mirror`.
func (h History) save(ctx context.Context, file string) (size int64, err error) {
	repo := RepoAt(h.Repo, os.Environ())
	revisions := append([]string{h.Hash}, h.Also...)
	for _, base := range h.Bases {
		revisions = append(revisions, "^"+base)
	}
	repo.Input = strings.Join(revisions, "\n") + "\n"
	repo.Limit = maxPack
	pack, err := repo.Run(ctx, "pack-objects", "--revs", "--stdout", "--quiet")
	if errors.Is(err, git.ErrTooLong) {
		err = fmt.Errorf("the git objects for %s are over the limit of %s", h, textfmt.ByteSize(maxPack))
	}
	if err != nil {
		return 0, err
	}
	return int64(len(pack)), store.WriteFile(file, []byte(pack))
}

// restore puts the objects back, and returns a sentence on what became of them.
// It moves no branch and leaves the index alone.
func (h History) restore(ctx context.Context, file, id string) (string, error) {
	pack, err := os.ReadFile(file)
	if err != nil {
		return "", err
	}
	repo := RepoAt(h.Repo, os.Environ())
	unpacking := repo
	unpacking.Input = string(pack)
	if err := unpacking.Do(ctx, "unpack-objects", "-q"); err != nil {
		return "", err
	}
	switch h.Kind {
	case Branch:
		return h.restoreBranch(ctx, repo, id)
	case Stash:
		return h.restoreStash(ctx, repo)
	case Objects:
		return "restored " + h.Name, nil
	case Staged:
		return fmt.Sprintf("%s had another version staged: `git show %.12s` prints it", h.Name, h.Hash), nil
	}
	head, _ := repo.Commit(ctx, "HEAD")
	branch, _ := repo.Branch(ctx)
	switch {
	case repo.Contains(ctx, "HEAD", h.Hash):
		return fmt.Sprintf("the commits of %s are in place", h.Name), nil
	case slices.Contains(h.Bases, head) && (branch == h.Name || branch == ""):
		return fmt.Sprintf("%s was at %.12s: `git reset %.12[2]s` gets its commits back, and leaves the files as they are", h.Name, h.Hash), nil
	}
	return fmt.Sprintf("%s was at %.12s, and has moved on: %s", h.Name, h.Hash, h.asNewBranch(id)), nil
}

// locks lists the files that git locks while it restores h.
func (h History) locks() []string {
	common := project.CommonDir(project.Checkout(h.Repo))
	switch {
	case common == "":
		return nil
	case h.Kind == Branch:
		return []string{filepath.Join(common, git.Heads+h.Name+".lock")}
	case h.Kind == Stash:
		return []string{filepath.Join(common, "refs/stash.lock")}
	}
	return nil
}

func (h History) asNewBranch(id string) string {
	return fmt.Sprintf("`git branch undo-%s %.12s` gets the old commits back", id, h.Hash)
}

func (h History) restoreBranch(ctx context.Context, repo git.Repo, id string) (string, error) {
	if _, exists := repo.Commit(ctx, git.Heads+h.Name); !exists {
		const mustBeNew = ""
		return fmt.Sprintf("restored %s, at %.12s", h, h.Hash), repo.Do(ctx, "update-ref", git.Heads+h.Name, h.Hash, mustBeNew)
	}
	if repo.Contains(ctx, git.Heads+h.Name, h.Hash) {
		return h.String() + " is in place", nil
	}
	return "", errors.New("a newer branch has its name; " + h.asNewBranch(id))
}

func (h History) restoreStash(ctx context.Context, repo git.Repo) (string, error) {
	// This fails where there is no stash at all.
	if stashes, _ := repo.Run(ctx, "rev-list", "--walk-reflogs", "refs/stash", "--"); strings.Contains(stashes, h.Hash) {
		return fmt.Sprintf("stash %q is in place", h.Name), nil
	}
	return fmt.Sprintf("restored stash %q", h.Name), repo.Do(ctx, "stash", "store", "--message", h.Name, h.Hash)
}
