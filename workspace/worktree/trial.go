package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"conduit/internal/git"
)

// trial is the checkout in which the result of a merge is checked. Merges go one at a
// time, so each repository needs only one.
func (t Tree) trial() Tree {
	trial := t
	trial.Dir = filepath.Join(filepath.Dir(t.Dir), ".conduit-merge")
	return trial
}

// inTrial checks a commit out beside the worktree, for as long as use takes. What the
// check needs installed is copied from the checkout installed.
func (m Manager) inTrial(ctx context.Context, t Tree, installed, commit string, use func(dir string) error) (err error) {
	trial := t.trial()
	if err := trial.removeTrial(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, trial.removeTrial()) }()
	if err := m.git(t.repoDir()).Do(ctx, "worktree", "add", "--quiet", "--detach", trial.Dir, commit); err != nil {
		return err
	}
	home, _ := m.Projects.At(t.Repo)
	setup, _, err := m.readSetup(home)
	if err != nil {
		return err
	}
	if _, err := setup.copyIgnored(ctx, trial, m.Env); err != nil {
		return err
	}
	if setup.Setup == "" {
		if err := m.copyInstalled(ctx, installed, trial.Dir); err != nil {
			return err
		}
	}
	return use(trial.Dir)
}

func (t Tree) removeTrial() error {
	var err error
	if gitDir := t.gitDir(); gitDir != "" {
		err = removeAll(gitDir)
	}
	return errors.Join(err, removeAll(t.Dir))
}

// copyInstalled gives a trial the ignored files that the agent has needed, such as
// node_modules. They keep their times, so build tools see them as older than the sources.
// It leaves out caches, and Python's environments, which would run the agent's own sources.
func (m Manager) copyInstalled(ctx context.Context, from, to string) error {
	ignored, err := m.git(from).Fields(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	if err != nil {
		return err
	}
	for _, name := range ignored {
		source, target := filepath.Join(from, name), filepath.Join(to, name)
		isPlaceBound := exists(filepath.Join(source, "pyvenv.cfg")) || exists(filepath.Join(source, "CACHEDIR.TAG")) || exists(filepath.Join(source, "CMakeCache.txt"))
		if isPlaceBound || exists(target) || !within(filepath.Dir(target), to) {
			continue
		}
		if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
			return err
		}
		out, err := git.Detached(ctx, "/bin/cp", "-RPp", source, target).CombinedOutput()
		if err != nil && exists(source) {
			return fmt.Errorf("copy %s for the check: %w: %s", name, err, strings.TrimSpace(string(out)))
		}
	}
	return nil
}
