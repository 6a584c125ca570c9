package snapshot

import (
	"context"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"conduit/internal/git"
	"conduit/workspace/project"
)

var (
	// caches never hold anybody's work.
	caches = strings.Fields(`__pycache__ .pytest_cache .mypy_cache .ruff_cache .tox .nox .hypothesis .parcel-cache .turbo
		.svelte-kit .sass-cache .nyc_output .gradle .dart_tool .terragrunt-cache .zig-cache .pnpm-store`)
	// dependencies are build output outside a repository too.
	dependencies = strings.Fields(`node_modules .venv venv`)
	// buildNames are build output only where git ignores them.
	buildNames = strings.Fields(`dist build _build out target bin obj coverage htmlcov .next .nuxt .output .angular .vite
		.cache DerivedData Pods zig-out cmake-build-debug cmake-build-release storybook-static`)
)

// A .git folder is copied as files up to these limits, so that it survives being deleted.
const (
	maxRepositoryFiles = 4000
	maxRepositoryBytes = 100_000_000
)

// classify lists a folder that is new, unless it is one to leave out.
func (s *scan) classify(f folder) {
	options, name := s.tracker.options, filepath.Base(f.path)
	switch {
	case slices.Contains(options.Exclude, f.path):
		s.setSkipped(f, Separate)
	case f.path == options.Root || options.Rebuildable:
		s.list(f)
	case name == ".conductor", strings.HasSuffix(f.path, "/.git/worktrees"):
		s.setSkipped(f, Separate)
	case name == ".git" && isLargeRepository(f.path):
		s.setSkipped(f, LargeRepository)
	case strings.Contains(f.path, "/.git/"):
		s.list(f)
	case slices.Contains(caches, name):
		s.setSkipped(f, Rebuildable)
	case slices.Contains(dependencies, name), slices.Contains(buildNames, name):
		s.undecided = append(s.undecided, f)
	default:
		s.list(f)
	}
}

// decideBuildOutput asks git about all the undecided folders at once.
func (s *scan) decideBuildOutput() {
	folders := s.undecided
	s.undecided = nil
	var paths []string
	for _, f := range folders {
		paths = append(paths, f.path)
	}
	status := IgnoreStatus(s.ctx, paths)
	for _, f := range folders {
		if isBuildFolder(f.path, status[f.path]) {
			s.setSkipped(f, Rebuildable)
		} else {
			s.list(f)
		}
	}
}

func isBuildFolder(path string, status Ignoring) bool {
	name := filepath.Base(path)
	return slices.Contains(caches, name) || slices.Contains(dependencies, name) && status != NotIgnored ||
		slices.Contains(buildNames, name) && status == Ignored
}

// MayBeBuildOutput reports whether a path lies in a folder that is named as build output is.
func MayBeBuildOutput(path string) bool {
	return slices.ContainsFunc(strings.Split(filepath.Dir(path), "/"), func(name string) bool { return isBuildFolder(name, Ignored) })
}

// BuildFolders returns, for each path that is build output, the folder that makes it so.
// Only folders inside the path's own checkout count.
func BuildFolders(ctx context.Context, paths []string) map[string]string {
	checkouts, candidates := CheckoutFinder{}, map[string][]string{}
	var folders []string
	for _, path := range paths {
		top := checkouts.Of(filepath.Dir(path))
		for dir := path; dir != top && dir != "/"; dir = filepath.Dir(dir) {
			if isBuildFolder(dir, Ignored) && (dir != path || project.CheckDir(dir) == nil) {
				candidates[path] = append(candidates[path], dir)
				folders = append(folders, dir)
			}
		}
	}
	slices.Sort(folders)
	status := IgnoreStatus(ctx, slices.Compact(folders))
	found := map[string]string{}
	for path, dirs := range candidates {
		for _, dir := range dirs {
			if isBuildFolder(dir, status[dir]) {
				found[path] = dir
			}
		}
	}
	return found
}

// Ignoring is what git makes of a path.
type Ignoring int

// A folder that holds a tracked file is never ignored.
const (
	// NotInGit is also what a path is when git fails.
	NotInGit Ignoring = iota
	NotIgnored
	Ignored
)

// IgnoreStatus asks each repository once about all of its paths.
func IgnoreStatus(ctx context.Context, paths []string) map[string]Ignoring {
	checkouts, byRepo := CheckoutFinder{}, map[string][]string{}
	for _, path := range paths {
		if top := checkouts.Of(filepath.Dir(path)); top != "" {
			byRepo[top] = append(byRepo[top], path)
		}
	}
	status := map[string]Ignoring{}
	for top, paths := range byRepo {
		repo := git.Offline(top, nil)
		repo.Input = strings.Join(paths, "\x00") + "\x00"
		ignored, err := repo.Fields(ctx, "check-ignore", "--stdin", "-z")
		if err != nil && !git.Exited(err, 1) {
			continue
		}
		for _, path := range paths {
			status[path] = NotIgnored
		}
		for _, path := range ignored {
			status[path] = Ignored
		}
	}
	return status
}

// CheckoutFinder remembers the top of the checkout that each folder is in, or "" for none.
type CheckoutFinder map[string]string

// Of returns the top for a folder.
func (known CheckoutFinder) Of(dir string) string {
	top, found := known[dir]
	switch {
	case found:
	case project.GitDir(dir) != "" && filepath.Base(dir) != ".git":
		top = dir
	case dir != "/":
		top = known.Of(filepath.Dir(dir))
	}
	known[dir] = top
	return top
}

func isLinkedWorktree(dir string) bool { return project.GitDir(dir) != project.CommonDir(dir) }

func isLargeRepository(gitDir string) (large bool) {
	var files, bytes int64
	_ = filepath.Walk(gitDir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil {
			files++
			bytes += info.Size()
		}
		large = files > maxRepositoryFiles || bytes > maxRepositoryBytes
		if large {
			return fs.SkipAll
		}
		return nil // what cannot be read is found again by the scan
	})
	return large
}
