package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"conduit/internal/api"
	"conduit/internal/git"
	"conduit/workspace/project"
)

// branchPrefix keeps agents' branches apart from the person's.
const branchPrefix = "conduit/"

// Request describes a worktree to make.
type Request struct {
	Project api.Project
	// Dir is where the agent would have started without one.
	Dir string
	// Base defaults to what is checked out at Dir.
	Base string
	Name string
	// Taken, if set, allows a number to be added to Name, and rules out names.
	Taken func(name string) bool
}

// Created is a new worktree that is ready for its agent.
type Created struct {
	Tree
	Name string
	// Start is the place in it that matches Request.Dir.
	Start string
	// Skipped says what of the project's set-up was not done.
	Skipped []string
}

// Create makes a branch and a checkout, and sets them up as the project's trusted
// settings say. When it fails it leaves nothing behind. When it succeeds, the caller
// starts an agent there and calls Keep, or else calls Abandon.
func (m Manager) Create(ctx context.Context, r Request) (Created, error) {
	setup, skipped, err := m.readSetup(r.Project)
	if err != nil {
		return Created{}, err
	}
	made, err := m.checkOut(ctx, r)
	if err != nil {
		return Created{}, err
	}
	missed, err := setup.apply(ctx, made.Tree, m.Env)
	if err != nil {
		return Created{}, errors.Join(err, m.Abandon(ctx, made.Tree))
	}
	made.Skipped = slices.Concat(skipped, missed)
	return made, nil
}

// Keep marks a new worktree as complete, so that Recover leaves it alone.
func (m Manager) Keep(t Tree) error { return m.finish(t) }

// Abandon deletes a worktree that has just been made, and in which nobody has worked.
func (m Manager) Abandon(ctx context.Context, t Tree) error {
	m, unlock, err := m.lock(t.Repo)
	if err != nil {
		return err
	}
	defer unlock()
	return m.abandon(context.WithoutCancel(ctx), t)
}

func (m Manager) abandon(ctx context.Context, t Tree) error {
	tip, _ := m.git(t.repoDir()).BranchTip(ctx, t.Branch)
	t.Pending = pending{Step: stepAbandon, Since: time.Now(), GitDir: t.gitDir(), Tip: tip}
	if err := m.save(t); err != nil {
		return err
	}
	return m.erase(ctx, t, t.Dir)
}

func (m Manager) checkOut(ctx context.Context, r Request) (Created, error) {
	if r.Dir == project.Root(r.Dir) {
		r.Dir = project.MainCheckout(r.Dir) // they differ in a bare repository
	}
	repo := m.git(r.Dir)
	if project.Branch(r.Dir) == "" {
		return Created{}, fmt.Errorf("%s is not in a git repository, so it can have no worktree; run `git init` and commit, or start without one", r.Dir)
	}
	inside, err := repo.Line(ctx, "rev-parse", "--show-prefix")
	if err != nil {
		return Created{}, err
	}
	t := Tree{Repo: project.Root(r.Dir)}
	t.Base, t.Target, err = findBase(ctx, repo, r.Base)
	if err != nil {
		return Created{}, err
	}
	folder, err := m.folderFor(t.Repo)
	if err != nil {
		return Created{}, err
	}

	m, unlock, err := m.lock(t.Repo)
	if err != nil {
		return Created{}, err
	}
	defer unlock()
	repo = m.git(r.Dir)
	name, err := r.pickName(ctx, repo, folder)
	if err != nil {
		return Created{}, err
	}
	t.Dir = filepath.Join(folder, name)
	t.Branch = branchPrefix + name
	t.Pending = pending{Step: stepCreate, Since: time.Now()}
	if err := m.save(t); err != nil {
		return Created{}, err
	}
	uncancelled := context.WithoutCancel(ctx)
	if err := repo.Do(uncancelled, "branch", "--no-track", t.Branch, t.Base); err != nil {
		return Created{}, errors.Join(err, m.forget(t))
	}
	if err := repo.Do(ctx, "worktree", "add", "--quiet", t.Dir, t.Branch); err != nil {
		return Created{}, errors.Join(err, m.abandon(uncancelled, t))
	}
	made := Created{Tree: t, Name: name, Start: filepath.Join(t.Dir, inside)}
	if project.CheckDir(made.Start) != nil {
		made.Start = t.Dir
	}
	return made, nil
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
		if _, exists := repo.BranchTip(ctx, branchPrefix+name); exists {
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

// folderFor returns where a repository's worktrees go: beside it, or else in the
// XDG data directory. They stay out of Conduit's own directories, where the gate
// would hold every write.
func (m Manager) folderFor(repo string) (string, error) {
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
