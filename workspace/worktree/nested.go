package worktree

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"conduit/internal/git"
	"conduit/workspace/project"
)

// nestedWork names the repositories inside a checkout that hold work which exists
// nowhere else. A commit of the checkout has only a pointer to each of them.
//
// The checkout started at the commit base, and main is the person's copy of it.
func nestedWork(ctx context.Context, checkout, main, base string, status git.Status) (names []string, err error) {
	for _, untracked := range status.Untracked {
		if name, isRepository := strings.CutSuffix(untracked, "/"); isRepository {
			names = append(names, name)
		}
	}
	repo := git.Repo{Dir: checkout}
	entries, err := repo.Entries(ctx)
	if err != nil {
		return nil, err
	}
	entries = slices.DeleteFunc(entries, func(e git.Entry) bool { return e.Mode != git.Gitlink })
	if len(entries) == 0 {
		return names, nil
	}
	submodules := submoduleNames(ctx, repo)
	for _, e := range entries {
		inner := nestedRepo{dir: filepath.Join(checkout, e.Path), main: filepath.Join(main, e.Path), pointer: e.Hash}
		if base != "" {
			inner.base, _ = repo.Line(ctx, "rev-parse", "--quiet", "--verify", base+":"+e.Path) // it may be new
		}
		if name, listed := submodules[e.Path]; listed {
			inner.moduleDir = filepath.Join(project.GitDir(checkout), "modules", name)
		}
		found, err := inner.work(ctx)
		if err != nil {
			return nil, err
		}
		for _, name := range found {
			names = append(names, path.Join(e.Path, name))
		}
	}
	return slices.Compact(names), nil
}

// submoduleNames maps each path in .gitmodules to its submodule's name.
func submoduleNames(ctx context.Context, repo git.Repo) map[string]string {
	names := map[string]string{}
	settings, _ := repo.Fields(ctx, "config", "-z", "--file", ".gitmodules", "--get-regexp", `^submodule\..*\.path$`) // there may be none
	for _, setting := range settings {
		key, path, _ := strings.Cut(setting, "\n")
		names[path] = strings.TrimSuffix(strings.TrimPrefix(key, "submodule."), ".path")
	}
	return names
}

// nestedRepo is a repository that a checkout points to.
type nestedRepo struct {
	// dir is its checkout, and main the same place in the person's.
	dir, main string
	// pointer is the commit that is pointed to now, and base the one at first, if any.
	pointer, base string
	// moduleDir is where git keeps it as a submodule. It is empty if .gitmodules lacks it.
	moduleDir string
}

// work is nestedWork for the repository itself, named ".", and those inside it.
func (n nestedRepo) work(ctx context.Context) ([]string, error) {
	repo := git.Repo{Dir: n.dir}
	checkedOut := project.GitDir(n.dir) != ""
	if !checkedOut {
		if n.moduleDir == "" || project.GitDir(n.moduleDir) == "" {
			return nil, nil
		}
		repo = git.Repo{Dir: n.moduleDir, GitDir: n.moduleDir}
	}
	unreferenced, err := n.hasUnreferencedCommits(ctx, repo)
	if err != nil || unreferenced {
		return []string{"."}, err
	}
	if !checkedOut {
		return nil, nil
	}
	status, err := repo.Status(ctx)
	if err != nil || status.Count() > 0 {
		return []string{"."}, err
	}
	return nestedWork(ctx, n.dir, n.main, n.base, status)
}

func (n nestedRepo) hasUnreferencedCommits(ctx context.Context, repo git.Repo) (bool, error) {
	args := []string{"--ignore-missing", n.pointer, "HEAD", "--branches", "--not"}
	if n.base != "" {
		args = append(args, n.base)
	}
	// Pushed commits count as safe only if the target can find the remote: the repository
	// was there at the base, or .gitmodules lists it.
	if n.base != "" || n.moduleDir != "" {
		args = append(args, "--remotes")
	}
	unreferenced, err := repo.Run(ctx, "rev-list", append(args, "--")...)
	if err != nil || unreferenced == "" {
		return false, err
	}
	if project.GitDir(n.main) == "" {
		return true, nil
	}
	// This fails if the person's copy does not have one of the commits at all.
	missingInMain, err := git.Repo{Dir: n.main, Input: unreferenced}.Run(ctx, "rev-list", "--stdin", "--not", "--all")
	return err != nil || missingInMain != "", nil //nolint:nilerr // the failure is the answer
}
