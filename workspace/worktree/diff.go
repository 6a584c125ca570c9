package worktree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"conduit/internal/api"
	"conduit/internal/git"
	"conduit/workspace/project"
)

// Beyond these limits a diff only names or counts a file, without its lines.
const (
	maxFile      = 1 << 20
	maxPatch     = 4 << 20
	maxUntracked = 1000
)

// The notes of those files.
const (
	tooLarge     = "over 1 MB, not shown"
	pastMaxPatch = "not shown, as the diff is over 4 MB"
)

// Diff compares the checkout that contains dir, untracked files included, with the
// commit base. With no base every file is new. Each change has so many lines around it.
func Diff(ctx context.Context, dir, base string, around int) (api.Diff, error) {
	if err := project.CheckDir(dir); err != nil {
		return api.Diff{}, err
	}
	if project.Branch(dir) == "" {
		return api.Diff{}, fmt.Errorf("%s is not in a git repository, so there is nothing to compare it with", dir)
	}
	top, err := git.Repo{Dir: dir}.Top(ctx)
	if err != nil {
		return api.Diff{}, err
	}
	repo := git.Repo{Dir: top}
	status, err := repo.Status(ctx)
	if err != nil {
		return api.Diff{}, err
	}
	listed := status.Untracked[:min(len(status.Untracked), maxUntracked)]
	readable, unread := splitUntracked(top, listed)
	files, err := compare(ctx, repo, base, readable, around)
	if err != nil {
		return api.Diff{}, err
	}
	files = append(files, unread...)
	setStages(files, status)
	slices.SortStableFunc(files, func(a, b api.FileDiff) int { return strings.Compare(a.Path, b.Path) })
	return api.Diff{Dir: top, Base: base, Files: files, Unlisted: len(status.Untracked) - len(listed)}, nil
}

// splitUntracked separates the files that git should diff from those that are only
// listed.
func splitUntracked(top string, paths []string) (readable []string, unread []api.FileDiff) {
	for _, path := range paths {
		switch {
		case strings.HasSuffix(path, "/"):
			unread = append(unread, api.FileDiff{Path: path, Change: api.FileAdded, Note: "a repository of its own"})
		case isLarge(top, path):
			unread = append(unread, api.FileDiff{Path: path, Change: api.FileAdded, Note: tooLarge})
		default:
			readable = append(readable, path)
		}
	}
	return readable, unread
}

func isLarge(top, path string) bool {
	info, err := os.Lstat(filepath.Join(top, path))
	return err == nil && info.Size() > maxFile
}

func setStages(files []api.FileDiff, status git.Status) {
	stages := map[string]api.Stage{}
	for _, path := range status.Changed {
		stages[path] = api.Uncommitted
	}
	for _, path := range status.Untracked {
		stages[path] = api.Untracked
	}
	for i, f := range files {
		files[i].Stage = stages[f.Path]
		if files[i].Stage == "" {
			files[i].Stage = api.Committed
		}
	}
}

// compare runs one diff, on a copy of the index to which the untracked files are
// added, so that a file that was moved without git is seen as renamed.
func compare(ctx context.Context, repo git.Repo, base string, untracked []string, around int) ([]api.FileDiff, error) {
	scratch, err := os.MkdirTemp("", "conduit-diff-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	repo, err = withIndexCopy(ctx, repo, filepath.Join(scratch, "index"))
	if err != nil {
		return nil, err
	}
	if err := addToIndex(ctx, repo, untracked); err != nil {
		return nil, err
	}
	if base == "" {
		base, err = repo.Line(ctx, "hash-object", "-t", "tree", "--stdin")
		if err != nil {
			return nil, err
		}
	}
	repo.Limit = maxPatch
	out, err := repo.Run(ctx, "diff", "-z", "--raw", "--numstat", "--patch", fmt.Sprint("--unified=", around), "--find-renames", "--submodule=short", base, "--")
	cut := errors.Is(err, git.ErrTooLong)
	if err != nil && !cut {
		return nil, err
	}
	return parseDiff(out, cut, func(path string) bool { return isLarge(repo.Dir, path) })
}

func withIndexCopy(ctx context.Context, repo git.Repo, path string) (git.Repo, error) {
	gitDir, err := repo.Line(ctx, "rev-parse", "--absolute-git-dir")
	if err != nil {
		return repo, err
	}
	repo.Index = path
	repo.Config = []string{
		"core.splitIndex=false", "core.hooksPath=" + os.DevNull, fmt.Sprint("core.bigFileThreshold=", maxFile),
		"diff.autoRefreshIndex=true", "diff.suppressBlankEmpty=false",
	}
	original := filepath.Join(gitDir, "index")
	info, err := os.Stat(original)
	if errors.Is(err, fs.ErrNotExist) {
		return repo, nil // nothing was ever added
	} else if err != nil {
		return repo, err
	}
	index, err := os.ReadFile(original)
	if err != nil {
		return repo, err
	}
	// The index's own time tells git which entries are too recent to rely on.
	return repo, errors.Join(os.WriteFile(path, index, 0o600), os.Chtimes(path, info.ModTime(), info.ModTime()))
}

// addToIndex adds paths to the index as empty, stale entries, which makes git read them
// from the disk. Unlike `add -N` it stores no object, and tolerates a file that has been
// deleted meanwhile.
func addToIndex(ctx context.Context, repo git.Repo, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	empty, err := repo.Line(ctx, "hash-object", "--stdin")
	if err != nil {
		return err
	}
	var entries strings.Builder
	for _, path := range paths {
		fmt.Fprintf(&entries, "100644 %s\t%s\x00", empty, path)
	}
	repo.Input = entries.String()
	return repo.Do(ctx, "update-index", "-z", "--index-info")
}
