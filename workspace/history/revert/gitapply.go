package revert

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"conduit/internal/git"
	"conduit/workspace/history/content"
	"conduit/workspace/history/snapshot"
	"conduit/workspace/project"
)

const reflogMessage = "conduit: take back"

func applyGit(ctx context.Context, contents *content.Store, plan snapshot.Changes) (skipped []Skipped) {
	for _, pack := range plan.Packs {
		if err := unpack(ctx, contents, pack); err != nil {
			skipped = append(skipped, Skipped{Name: "the git objects of " + string(pack.Repo), Reason: err.Error()})
		}
	}
	staged := map[snapshot.Name][]snapshot.GitChange{}
	for _, step := range plan.Git {
		if step.Kind == snapshot.Index {
			staged[step.Repo] = append(staged[step.Repo], step)
		} else if err := takeStep(ctx, step); err != nil {
			skipped = append(skipped, Skipped{Name: Describe(step), Reason: err.Error()})
		}
	}
	for top, steps := range staged {
		if err := updateIndex(ctx, string(top), steps); err != nil {
			skipped = append(skipped, Skipped{Name: "the index of " + string(top), Reason: err.Error()})
		}
	}
	return skipped
}

func unpack(ctx context.Context, contents *content.Store, pack snapshot.Pack) error {
	if project.GitDir(string(pack.Repo)) == "" {
		return nil // the plan has removed it, or else its steps fail and say so
	}
	data, err := contents.Bytes(pack.Content)
	if err != nil {
		return err
	}
	repo := git.Offline(string(pack.Repo), nil)
	repo.Input = string(data)
	return repo.Do(ctx, "unpack-objects", "-q")
}

func takeStep(ctx context.Context, step snapshot.GitChange) error {
	refs, err := snapshot.ReadRefs(ctx, string(step.Repo))
	switch now := refs.Value(step.Kind, step.Name); {
	case err != nil, now == step.New:
		return err
	case now != step.Old:
		return errors.New("someone has changed it since")
	}
	repo, name := git.Offline(string(step.Repo), nil), string(step.Name)
	switch branch, symbolic := strings.CutPrefix(step.New, "ref: "); {
	case step.Kind == snapshot.Operation:
		return repo.Do(ctx, step.Old, "--quit")
	case step.Kind == snapshot.Head && symbolic:
		return repo.Do(ctx, "symbolic-ref", "-m", reflogMessage, "HEAD", branch)
	case step.Kind == snapshot.Head:
		return repo.Do(ctx, "update-ref", "-m", reflogMessage, "--no-deref", "HEAD", step.New)
	case step.Kind == snapshot.Stash && step.New == "":
		return repo.Do(ctx, "stash", "drop", "--quiet", fmt.Sprint(len(refs.StashOrder)-1-slices.Index(refs.StashOrder, name)))
	case step.Kind == snapshot.Stash:
		return repo.Do(ctx, "stash", "store", "--message", strings.TrimSpace(step.New), name)
	case step.New == "":
		return repo.Do(ctx, "update-ref", "-d", name, step.Old)
	}
	return repo.Do(ctx, "update-ref", "-m", reflogMessage, name, step.New, step.Old)
}

func updateIndex(ctx context.Context, top string, steps []snapshot.GitChange) error {
	listing, err := snapshot.ListIndex(ctx, top)
	if err != nil {
		return err
	}
	values := snapshot.IndexValues(listing)
	var removals, additions strings.Builder
	for _, step := range steps {
		if values[step.Name] != step.Old {
			continue
		}
		if step.Old != "" {
			fmt.Fprintf(&removals, "0 %s\t%s\x00", strings.Fields(step.Old)[1], step.Name)
		}
		for line := range strings.Lines(step.New) {
			fmt.Fprintf(&additions, "%s\t%s\x00", strings.TrimSpace(line), step.Name)
		}
	}
	repo := git.Offline(top, nil)
	repo.Input = removals.String() + additions.String()
	return repo.Do(ctx, "update-index", "-z", "--index-info")
}

// Locks lists the files that git locks while it takes a plan's steps, and may leave if it is killed.
func Locks(plan snapshot.Changes) (locks []string) {
	for _, step := range plan.Git {
		gitDir, common := project.GitDir(string(step.Repo)), project.CommonDir(string(step.Repo))
		switch {
		case gitDir == "":
		case step.Kind == snapshot.Index:
			locks = append(locks, filepath.Join(gitDir, "index.lock"))
		case step.Kind == snapshot.Stash:
			locks = append(locks, filepath.Join(common, "refs/stash.lock"))
		default:
			locks = append(locks, filepath.Join(gitDir, "HEAD.lock"), filepath.Join(common, string(step.Name)+".lock"), filepath.Join(common, "packed-refs.lock"))
		}
	}
	slices.Sort(locks)
	return slices.Compact(locks)
}
