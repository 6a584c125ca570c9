package worktree

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"conduit/internal/api"
	"conduit/workspace/carry"
	"conduit/workspace/project"
)

// Request describes worktrees to make, which all start from one commit.
type Request struct {
	Project api.Project
	// Dir is where the agents would have started without them.
	Dir string
	// Base defaults to what is checked out at Dir. For a Branch that exists, it only says
	// what to merge into.
	Base string
	// Branch, if set, is made, or taken up if it is here or on a remote.
	Branch string
	Name   string
	// Taken, if set, allows a number to be added to Name, and rules out names.
	Taken func(name string) bool
	// Sent is set for a project that came from another machine.
	Sent *api.Sent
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
	made, err := m.CreateEach(ctx, r, []string{""})
	if err != nil {
		return Created{}, err
	}
	return made[0], nil
}

// CreateEach is Create for a worktree with each suffix after its name and its branch. It
// makes all of them or none. If the request's Branch exists, theirs start from it.
func (m Manager) CreateEach(ctx context.Context, r Request, suffixes []string) (_ []Created, err error) {
	setup, skipped, err := m.readSetup(r.Project)
	if err != nil {
		return nil, err
	}
	from, err := m.findStart(ctx, r)
	if err != nil {
		return nil, err
	}
	var made []Created
	defer func() {
		if err != nil {
			err = errors.Join(err, m.AbandonEach(ctx, made))
		}
	}()
	for _, suffix := range suffixes {
		one, err := m.checkOut(ctx, r, from, suffix)
		if err != nil {
			return nil, err
		}
		made = append(made, one)
	}
	// One at a time, since set-up commands often share a cache or a database.
	for i := range made {
		if r.Sent != nil {
			if err := carry.WriteNamed(made[i].Dir, r.Sent.Files); err != nil {
				return nil, err
			}
		}
		missed, err := setup.apply(ctx, made[i].Tree, m.Env)
		if err != nil {
			return nil, err
		}
		made[i].Skipped = slices.Concat(from.branch.unasked, skipped, missed)
	}
	return made, nil
}

// AbandonEach is Abandon for all that CreateEach has made.
func (m Manager) AbandonEach(ctx context.Context, made []Created) (err error) {
	for _, one := range made {
		err = errors.Join(err, m.Abandon(ctx, one.Tree))
	}
	return err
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
	gitDir := t.gitDir()
	if gitDir == "" {
		// It was never checked out here, so any other commit on it is the person's.
		tip = cmp.Or(t.Pending.Tip, t.Base)
	}
	t.Pending = pending{Step: stepAbandon, Since: time.Now(), GitDir: gitDir, Tip: tip}
	if err := m.save(t); err != nil {
		return err
	}
	return m.erase(ctx, t, t.Dir)
}

func (m Manager) checkOut(ctx context.Context, r Request, from start, suffix string) (Created, error) {
	m, unlock, err := m.lock(from.repo)
	if err != nil {
		return Created{}, err
	}
	defer unlock()
	repo := m.git(from.dir)
	t, err := m.plan(ctx, r, from, suffix)
	if err != nil {
		return Created{}, err
	}
	t.Pending = pending{Step: stepCreate, Since: time.Now(), Tip: from.commit}
	if err := m.save(t); err != nil {
		return Created{}, err
	}
	uncancelled := context.WithoutCancel(ctx)
	if t.Source != localBranch {
		if err := repo.Do(uncancelled, "branch", "--no-track", t.Branch, from.commit); err != nil {
			return Created{}, errors.Join(err, m.forget(t))
		}
	}
	if t.Source == remoteBranch {
		err = from.branch.track(uncancelled, repo)
	}
	if err == nil {
		err = repo.Do(ctx, "worktree", "add", "--quiet", t.Dir, t.Branch)
	}
	if err == nil {
		t.Port, err = m.PortAt(t.Dir)
	}
	if err != nil {
		return Created{}, errors.Join(err, m.abandon(uncancelled, t))
	}
	made := Created{Tree: t, Name: filepath.Base(t.Dir), Start: filepath.Join(t.Dir, from.inside)}
	if project.CheckDir(made.Start) != nil {
		made.Start = t.Dir
	}
	return made, nil
}
