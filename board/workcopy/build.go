package workcopy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"conduit/board"
	"conduit/internal/git"
	"conduit/internal/textfmt"
	"conduit/workspace/history/snapshot"
	"conduit/workspace/project"
)

// clockTick allows for the kernel's clock, by which a file may seem older than it is.
const clockTick = 20 * time.Millisecond

// limits bound a copy.
var limits = snapshot.Deep

// build makes the copy at r.Top, and takes its first snapshot. It returns how many
// landings the checkout had had.
func (s *Set) build(ctx context.Context, r *record) (landings int, err error) {
	s.changing.Lock()
	landings = s.landings
	err = s.copyCheckout(ctx, r)
	s.changing.Unlock()
	if err == nil && s.config.Setup != nil {
		err = s.config.Setup(ctx, r.Top)
	}
	if err != nil {
		return 0, err
	}
	_, err = s.snapshot(ctx, r.Top, func([]snapshot.FileChange) error { return nil })
	r.Began = time.Now()
	r.Since = r.Began.Add(-clockTick)
	return landings, err
}

func (s *Set) copyCheckout(ctx context.Context, r *record) error {
	files, err := listCheckout(ctx, s.checkout, filepath.Dir(r.Top))
	if err != nil {
		return err
	}
	if err := os.MkdirAll(r.Top, 0o777); err != nil {
		return err
	}
	if err := s.addWorktree(ctx, r); err != nil {
		return err
	}
	for _, name := range files {
		err := cmp.Or(ctx.Err(), copyEntry(filepath.Join(s.checkout, name), filepath.Join(r.Top, name)))
		if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
			return fmt.Errorf("copy the checkout: %w", err)
		}
	}
	return s.ignoreBoardFiles(r.Top)
}

// ignoreBoardFiles keeps `git add -A` in a copy from taking the run's own files, in which
// any two cards' commits would conflict.
func (s *Set) ignoreBoardFiles(top string) error {
	home := filepath.Join(s.dirIn(top), board.Home)
	if info, err := os.Lstat(home); err != nil || !info.IsDir() || holdsAny(home, ".gitignore") {
		return nil //nolint:nilerr // there is nothing to ignore
	}
	return os.WriteFile(filepath.Join(home, ".gitignore"), []byte("*\n"), 0o666)
}

// addWorktree gives an empty copy the checkout's commit and index, if it has a commit.
func (s *Set) addWorktree(ctx context.Context, r *record) error {
	gitDir, repo := project.GitDir(s.checkout), git.Offline(s.checkout, nil)
	if gitDir == "" {
		return nil
	}
	head, born := repo.Commit(ctx, "HEAD")
	if !born {
		return ctx.Err()
	}
	r.Base = head
	if err := repo.Do(ctx, "worktree", "add", "--quiet", "--detach", "--no-checkout", r.Top, head); err != nil {
		return err
	}
	parts, _ := fs.Glob(os.DirFS(gitDir), "sharedindex.*") // the pattern is valid
	for _, name := range append(parts, "index") {
		err := copyEntry(filepath.Join(gitDir, name), filepath.Join(project.GitDir(r.Top), name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// listing is some of a checkout's paths, from its top, with each folder before its files.
type listing struct {
	names []string
	bytes int64
}

func (l listing) fitsWith(other listing) bool {
	return len(l.names)+len(other.names) <= limits.ScanFiles && l.bytes+other.bytes <= limits.ScanBytes
}

// listCheckout returns what to copy. Build output is included as far as there is room,
// since tests often need it.
func listCheckout(ctx context.Context, top, copies string) ([]string, error) {
	var built []string
	all := listTree(top, top, func(dir string) bool {
		isBuilt := snapshot.MayBeBuildOutput(filepath.Join(filepath.Base(dir), "file")) && snapshot.BuildFolders(ctx, []string{dir})[dir] == dir
		if isBuilt && !holdsAny(dir, buildCacheMarkers...) {
			built = append(built, dir)
		}
		return isBuilt || dir == copies || isOtherWorktree(top, dir)
	})
	if !all.fitsWith(listing{}) {
		return nil, fmt.Errorf("%s has over %s, which is too much to copy for each card; use --cap 1, and the cards work in it one at a time",
			top, textfmt.FilesAndBytes(limits.ScanFiles, limits.ScanBytes))
	}
	for _, dir := range built {
		more := listTree(top, dir, func(dir string) bool { return holdsAny(dir, buildCacheMarkers...) })
		if all.fitsWith(more) {
			all.names = append(all.names, more.names...)
			all.bytes += more.bytes
		}
	}
	return all.names, nil
}

// buildCacheMarkers are in build folders that are only a cache, or that would go on
// building the sources at their old path.
var buildCacheMarkers = []string{"CACHEDIR.TAG", "CMakeCache.txt"}

func holdsAny(dir string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return err == nil
	})
}

func isOtherWorktree(top, dir string) bool {
	return holdsAny(dir, ".git") && project.CommonDir(dir) != "" && project.CommonDir(dir) == project.CommonDir(top)
}

// listTree stops once it is over the limits. It leaves out every .git, and what it cannot read.
func listTree(top, start string, skip func(dir string) bool) (l listing) {
	_ = filepath.Walk(start, func(path string, info fs.FileInfo, err error) error {
		switch {
		case err != nil, path == top, info.Name() == ".git" && !info.IsDir():
			return nil //nolint:nilerr // a worker could not read it either
		case info.IsDir() && (info.Name() == ".git" || skip(path)):
			return fs.SkipDir
		case !l.fitsWith(listing{}):
			return fs.SkipAll
		}
		l.names = append(l.names, path[len(top)+1:])
		l.bytes += info.Size()
		return nil
	})
	return l
}

// copyEntry copies a file with its mode and time, a link, or an empty folder. Anything
// else, such as a socket, is left out.
func copyEntry(from, to string) error {
	info, err := os.Lstat(from)
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return cmp.Or(os.Mkdir(to, 0o700), os.Chmod(to, info.Mode()|0o700))
	case info.Mode().Type() == fs.ModeSymlink:
		target, err := os.Readlink(from)
		if err != nil {
			return err
		}
		return os.Symlink(target, to)
	case !info.Mode().IsRegular():
		return nil
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return cmp.Or(err, target.Chmod(info.Mode()), target.Close(), os.Chtimes(to, time.Time{}, info.ModTime()))
}

// erase deletes a copy that may be half made or half deleted, with git's record of it.
func (s *Set) erase(top string) error {
	if top == "" {
		return nil
	}
	_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // or else the removal fails, and says why
		}
		return nil
	})
	err := errors.Join(os.RemoveAll(top), os.RemoveAll(s.snapshotFile(top)))

	s.changing.Lock()
	defer s.changing.Unlock()
	os.Remove(filepath.Dir(top)) // if it is empty
	common := project.CommonDir(s.checkout)
	if common == "" {
		return err
	}
	for _, linked := range project.Worktrees(common) {
		if linked.Dir == top || linked.Dir == "" && filepath.Base(linked.GitDir) == filepath.Base(top) {
			err = errors.Join(err, os.RemoveAll(linked.GitDir))
		}
	}
	return err
}
