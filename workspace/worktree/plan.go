package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"conduit/internal/git"
	"conduit/workspace/project"
)

// branchPrefix keeps agents' branches apart from the person's.
const branchPrefix = "conduit/"

// start is what new worktrees start from.
type start struct {
	// repo is the repository's root, and dir the directory in which to run git.
	repo, dir string
	// inside is the path from the root of its checkout to dir.
	inside string
	// folder is where the worktrees go.
	folder string
	// commit is to be checked out. Its work since base is to be merged into target.
	commit, base, target string
	// branch has no name unless the person gave one.
	branch namedBranch
}

// StartingBranch returns what a worktree would start from at dir by default: a branch, or
// the start of a commit's hash. It is empty if none can be made there.
func StartingBranch(ctx context.Context, dir string) string {
	dir = workDir(dir)
	branch := project.Branch(dir)
	if branch == "" {
		return ""
	}
	if _, found := (git.Repo{Dir: dir}).Commit(ctx, "HEAD"); !found {
		return ""
	}
	return branch
}

// workDir is dir, but for the folder of a bare repository it is the main checkout.
func workDir(dir string) string {
	if dir == project.Root(dir) {
		return project.MainCheckout(dir)
	}
	return dir
}

func (m Manager) findStart(ctx context.Context, r Request) (s start, err error) {
	s.dir = workDir(r.Dir)
	s.repo = project.Root(s.dir)
	repo := m.git(s.dir)
	if project.Branch(s.dir) == "" {
		return s, fmt.Errorf("%s is not in a git repository, so it can have no worktree; run `git init` and commit, or start without one", s.dir)
	}
	s.inside, err = repo.Line(ctx, "rev-parse", "--show-prefix")
	if err != nil {
		return s, err
	}
	s.base, s.target, err = findBase(ctx, repo, r.Base)
	if err != nil {
		return s, err
	}
	s.commit = s.base
	s.folder, err = m.FolderFor(s.repo)
	if err != nil || r.Branch == "" {
		return s, err
	}
	s.branch, err = findBranch(ctx, repo, r.Branch)
	if err != nil || s.branch.source == "" {
		return s, err
	}
	// What the branch has already is part of the work that a merge would land.
	s.commit = s.branch.tip
	s.base, err = repo.Line(ctx, "merge-base", s.base, s.commit)
	if git.Exited(err, 1) {
		s.base = s.commit // they have nothing in common
		return s, nil
	}
	return s, err
}

// plan picks a worktree's directory and its branch. The repository is locked.
func (m Manager) plan(ctx context.Context, r Request, from start, suffix string) (Tree, error) {
	repo := m.git(from.dir)
	r.Name += suffix
	name, err := r.pickName(ctx, repo, from.folder)
	if err != nil {
		return Tree{}, err
	}
	t := Tree{Dir: filepath.Join(from.folder, name), Repo: from.repo, Branch: branchPrefix + name, Base: from.base, Target: from.target, SentFrom: originOf(r.Sent)}
	if r.Branch == "" {
		return t, nil
	}
	if suffix != "" {
		t.Branch = freeBranch(ctx, repo, from.branch.name+suffix)
		if from.branch.source == localBranch && r.Base == "" {
			t.Base = from.commit
			t.Target = from.branch.name
		}
		return t, nil
	}
	t.Branch = from.branch.name
	t.Source = from.branch.source
	checkout, err := m.checkoutOf(ctx, t, t.Branch)
	switch {
	case err != nil:
		return t, err
	case checkout != "" && t.Source == localBranch:
		return t, fmt.Errorf("the branch %s is checked out in %s, and git allows it one checkout; start the agent there, or make that branch the base of a new one", t.Branch, checkout)
	case t.Target == t.Branch:
		return t, fmt.Errorf("the branch %s cannot be its own base; name the one that it is to be merged into", t.Branch)
	}
	return t, nil
}

// freeBranch returns the first of base, base-2, base-3 that is no branch.
func freeBranch(ctx context.Context, repo git.Repo, base string) string {
	name := base
	for n := 2; ; n++ {
		if _, exists := repo.BranchTip(ctx, name); !exists {
			return name
		}
		name = fmt.Sprint(base, "-", n)
	}
}

// findBase returns the commit to start from and the branch to merge into: base
// itself if it is a local branch, and else the one that is checked out.
func findBase(ctx context.Context, repo git.Repo, base string) (commit, target string, err error) {
	if tip, isBranch := repo.BranchTip(ctx, base); isBranch {
		return tip, base, nil
	}
	commit, found := repo.Commit(ctx, cmp.Or(base, "HEAD"))
	switch {
	case !found && base == "":
		return "", "", errors.New("the repository has no commit yet, and a worktree starts from one; commit something first")
	case !found:
		return "", "", fmt.Errorf("there is no branch or commit %q to start from; see `git branch --all`", base)
	}
	target, err = repo.Branch(ctx)
	return commit, target, err
}

func (r Request) pickName(ctx context.Context, repo git.Repo, folder string) (string, error) {
	checkFree := func(name string) error {
		if _, exists := repo.BranchTip(ctx, branchPrefix+name); exists && r.Branch == "" {
			return fmt.Errorf("the branch %s already exists; choose another name, or see `conduit worktree ls`", branchPrefix+name)
		}
		if _, err := os.Lstat(filepath.Join(folder, name)); err == nil {
			return fmt.Errorf("%s already exists; move it, or choose another name", filepath.Join(folder, name))
		}
		return nil
	}
	if r.Taken == nil {
		return r.Name, checkFree(r.Name)
	}
	return project.FreeName(r.Name, func(name string) bool { return r.Taken(name) || checkFree(name) != nil }), nil
}

// FolderFor returns where a repository's worktrees go: beside it, or else in the
// XDG data directory. They stay out of Conduit's own directories, where the gate
// would hold every write.
func (m Manager) FolderFor(repo string) (string, error) {
	allowed := func(folder string) bool {
		return filepath.IsAbs(folder) && !within(folder, m.Paths.Config) && !within(folder, m.Paths.State)
	}
	parent := filepath.Dir(repo)
	beside := repo + project.WorktreesSuffix
	if allowed(beside) && unix.Access(parent, unix.W_OK) == nil && project.Branch(parent) == "" {
		return beside, nil
	}
	data := cmp.Or(m.Env.Get("XDG_DATA_HOME"), filepath.Join(m.Env.Get("HOME"), ".local", "share"))
	if folder := filepath.Join(data, project.WorktreesHome, filepath.Base(repo)+"-"+project.IDOf(repo)); allowed(folder) {
		return resolved(folder), nil
	}
	return "", fmt.Errorf("there is no place for a worktree beside %s; set XDG_DATA_HOME to a directory outside %s", repo, m.Paths.Config)
}
