package worktree

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"conduit/internal/api"
	"conduit/internal/git"
	"conduit/store"
	"conduit/workspace/history"
	"conduit/workspace/project"
)

// Manager creates, merges and removes worktrees on behalf of one caller.
type Manager struct {
	Paths store.Paths
	// Env is the caller's. Whatever changes a repository runs with it.
	Env      api.Env
	Agents   Agents
	Projects *project.List
	History  *history.History

	// lockFile is the repository's lock, in the copy that lock returns.
	lockFile *os.File
}

// Agents gives access to the agents that were started in a worktree.
type Agents interface {
	AnyIn(t Tree) bool
	// ForgetIn is called once the worktree is sure to be removed.
	ForgetIn(ctx context.Context, t Tree) error
}

func (m Manager) doc() store.Doc[map[string]Tree] {
	return store.Doc[map[string]Tree](m.Paths.In("worktrees.json"))
}

func (m Manager) git(dir string) git.Repo { return git.Repo{Dir: dir, Env: m.Env, Lock: m.lockFile} }

// records returns every stored worktree, ordered by directory.
func (m Manager) records() ([]Tree, error) {
	known, err := m.doc().Load()
	trees := slices.SortedFunc(maps.Values(known), func(a, b Tree) int { return strings.Compare(a.Dir, b.Dir) })
	for i, t := range trees {
		if project.GitDir(t.Repo) == t.Repo {
			trees[i].Repo = project.Root(t.Repo) // it is stored by its git directory
		}
	}
	return trees, err
}

// All returns the worktrees that are still on the disk, ordered by directory.
func (m Manager) All() ([]Tree, error) {
	trees, err := m.records()
	return slices.DeleteFunc(trees, func(t Tree) bool { return project.CheckDir(t.Dir) != nil }), err
}

// At returns the worktree that holds dir, or nil.
func (m Manager) At(dir string) (*Tree, error) {
	trees, err := m.All()
	if i := slices.IndexFunc(trees, func(t Tree) bool { return t.Contains(dir) }); i >= 0 {
		return &trees[i], nil
	}
	return nil, err
}

// reload returns a worktree's record as it is now, if the worktree is free to be changed.
func (m Manager) reload(t Tree) (Tree, error) {
	now, err := m.At(t.Dir)
	switch {
	case err != nil:
		return t, err
	case now == nil:
		return t, fmt.Errorf("%s has just been removed", t.Dir)
	case now.Pending.Step == stepCreate:
		return t, fmt.Errorf("%s is still being set up", t.Dir)
	}
	return *now, nil
}

func (m Manager) save(t Tree) error {
	return m.doc().Update(func(known *map[string]Tree) error {
		if *known == nil {
			*known = map[string]Tree{}
		}
		t.Port = portFor(t, *known)
		(*known)[t.Dir] = t
		return nil
	})
}

// finish stores a worktree with no change under way.
func (m Manager) finish(t Tree) error {
	t.Pending = pending{}
	return m.save(t)
}

func (m Manager) forget(t Tree) error {
	return m.doc().Update(func(known *map[string]Tree) error {
		delete(*known, t.Dir)
		return nil
	})
}

func (m Manager) lockPath(repo string) string {
	return m.Paths.In("repository-" + project.IDOf(repo) + ".lock")
}

// lock waits until nothing else of Conduit's is changing the repository. The git
// commands of the manager that it returns hold the lock too, so the next server waits
// for one that has outlived this server.
func (m Manager) lock(repo string) (locked Manager, unlock func(), err error) {
	file, err := os.OpenFile(m.lockPath(repo), os.O_RDWR|os.O_CREATE, store.FileMode)
	if err != nil {
		return m, nil, err
	}
	err = unix.Flock(int(file.Fd()), unix.LOCK_EX)
	for errors.Is(err, unix.EINTR) {
		err = unix.Flock(int(file.Fd()), unix.LOCK_EX)
	}
	if err != nil {
		return m, nil, errors.Join(fmt.Errorf("lock %s: %w", file.Name(), err), file.Close())
	}
	m.lockFile = file
	return m, func() {
		// Closing is not enough, since a daemon that a hook started has the file too.
		_ = unix.Flock(int(file.Fd()), unix.LOCK_UN)
		_ = file.Close()
	}, nil
}
