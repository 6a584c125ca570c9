package worktree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"conduit/internal/api"
	"conduit/internal/git"
	"conduit/workspace/history"
)

// maxOriginal bounds a file that is put back, as it passes through memory.
const maxOriginal = 100 << 20

// Originals returns what takes back all of the change to one file of a diff. Git runs with
// env, since a filter may make the file's content, as in any checkout.
func Originals(ctx context.Context, env api.Env, d api.Diff, f api.FileDiff) (originals []history.Replacement, err error) {
	repo := git.Repo{Dir: d.Dir, Env: env, Limit: maxOriginal}
	for _, path := range []string{f.From, f.Path} {
		if path == "" {
			continue
		}
		r, err := original(ctx, repo, d.Base, path)
		if err != nil {
			return nil, fmt.Errorf("%s cannot be reverted: %w", path, err)
		}
		originals = append(originals, r)
	}
	return originals, nil
}

func original(ctx context.Context, repo git.Repo, base, path string) (history.Replacement, error) {
	r := history.Replacement{Path: path}
	now, err := os.Lstat(filepath.Join(repo.Dir, path))
	if err == nil && now.IsDir() {
		return r, errors.New("a folder, a submodule or a repository is there; use git for that")
	}
	if base == "" {
		return r, nil
	}
	listed, err := repo.Run(ctx, "ls-tree", "-z", base, "--", ":(literal)"+path)
	entry := strings.Fields(listed) // mode, type, hash, path
	switch {
	case err != nil, len(entry) == 0, entry[1] == "tree":
		return r, err
	case entry[0] == git.Gitlink:
		return r, errors.New("it was a submodule; use git for that")
	}
	mode, hash := entry[0], entry[2]
	data, err := repo.Run(ctx, "cat-file", "--filters", base+":"+path)
	if errors.Is(err, git.ErrTooLong) {
		return r, fmt.Errorf("it was over %d MB; use git for that", maxOriginal>>20)
	}
	r.Staged = mode + " " + hash + " 0"
	r.Mode = modeOnDisk(mode, now)
	r.Data = []byte(data)
	return r, err
}

// modeOnDisk keeps those permissions of the present file, if any, that git does not record.
func modeOnDisk(gitMode string, now fs.FileInfo) fs.FileMode {
	mode := fs.FileMode(0o644)
	if now != nil && now.Mode().IsRegular() {
		mode = now.Mode().Perm() &^ 0o111
	}
	switch gitMode {
	case linkMode:
		return fs.ModeSymlink | fs.ModePerm
	case executableMode:
		return mode | mode&0o444>>2 // whoever may read it may run it
	}
	return mode
}
