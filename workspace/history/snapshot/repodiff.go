package snapshot

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"conduit/internal/git"
	"conduit/workspace/history/content"
	"conduit/workspace/project"
)

// gitCannotRead is the gap of a repository whose refs and index are not known.
const gitCannotRead Skip = "git cannot read it"

// scanRepos returns what has changed in each repository, with packs of what that has
// dropped. It reports whether git had lost some of that already.
func (s *scan) scanRepos() (all Changes, objectsLost bool, err error) {
	t := s.tracker
	for _, top := range slices.Sorted(maps.Keys(t.repos)) {
		before := t.repos[top]
		after, changes, err := s.scanRepo(top, before)
		if err != nil {
			return all, false, err
		}
		t.repos[top] = after
		all.Git = append(all.Git, changes...)
		for _, revisions := range droppedObjects(changes, before.Refs.Commit) {
			pack, err := PackObjects(s.ctx, t.options.Store, top, revisions)
			switch _, gitFailed := errors.AsType[*git.Error](err); {
			case gitFailed, errors.Is(err, git.ErrTooLong):
				objectsLost = true
			case err != nil:
				return all, false, err
			case pack != (Pack{}):
				all.Packs = append(all.Packs, pack)
			}
		}
	}
	return all, objectsLost, nil
}

// scanRepo fails only if the store or the context does.
func (s *scan) scanRepo(top string, before repoState) (after repoState, changes []GitChange, err error) {
	after = before
	after.RefsStamp = refsStamp(top, s.started)
	after.IndexStamp = stampOf(s.started, filepath.Join(project.GitDir(top), "index"))
	after.ReadAt = s.started.Unix()
	readRefs := after.RefsStamp == "" || after.RefsStamp != before.RefsStamp
	readIndex := after.IndexStamp == "" || after.IndexStamp != before.IndexStamp
	if !readRefs && !readIndex {
		return after, nil, nil
	}
	s.reposChanged = true
	var listing string
	if readRefs {
		after.Refs, err = ReadRefs(s.ctx, top)
	}
	if err == nil && readIndex {
		listing, err = ListIndex(s.ctx, top)
	}
	if err != nil {
		s.tracker.gaps[filepath.Join(top, ".git")] = gitCannotRead
		before.RefsStamp = ""
		return before, nil, s.ctx.Err()
	}
	delete(s.tracker.gaps, filepath.Join(top, ".git"))
	after.Known = true
	if before.Known {
		changes = diffRefs(before.Refs, after.Refs)
	}
	store := s.tracker.options.Store
	if readIndex {
		after.Index, err = store.PutRecords([]byte(listing))
	}
	if after.Index != before.Index {
		if old, err := store.Bytes(before.Index); err == nil {
			changes = append(changes, diffIndex(string(old), listing)...)
		}
	}
	for i := range changes {
		changes[i].Repo = Name(top)
		changes[i].Base = before.Refs.Commit
		changes[i].Since = before.ReadAt
	}
	return after, changes, err
}

func diffRefs(before, after Refs) (changes []GitChange) {
	add := func(kind GitKind, name string, shared bool) {
		c := GitChange{Kind: kind, Name: Name(name), Old: before.Value(kind, Name(name)), New: after.Value(kind, Name(name)), Shared: shared}
		if c.Old != c.New {
			c.Existing = kind == Ref && slices.Contains(slices.Collect(maps.Values(before.Values)), c.New)
			changes = append(changes, c)
		}
	}
	sharesRefs := before.HasWorktrees || after.HasWorktrees
	names := slices.AppendSeq(slices.Collect(maps.Keys(before.Values)), maps.Keys(after.Values))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		checkedOutHere := before.Head == "ref: "+name || after.Head == "ref: "+name
		if checkedOutHere || !before.Elsewhere[name] && !after.Elsewhere[name] {
			add(Ref, name, sharesRefs && !checkedOutHere)
		}
	}
	add(Head, "", false)
	add(Operation, "", false)
	for _, commit := range slices.Concat(before.StashOrder, after.StashOrder) {
		add(Stash, commit, sharesRefs)
	}
	return changes
}

func diffIndex(before, after string) (changes []GitChange) {
	old, next := IndexValues(before), IndexValues(after)
	for path := range old {
		if _, stays := next[path]; !stays {
			next[path] = ""
		}
	}
	for path, value := range next {
		if value != old[path] {
			changes = append(changes, GitChange{Kind: Index, Name: path, Old: old[path], New: value})
		}
	}
	slices.SortFunc(changes, func(x, y GitChange) int { return strings.Compare(string(x.Name), string(y.Name)) })
	return changes
}

// droppedObjects returns up to two lists of revisions for PackObjects: the commits and
// tags that no ref may reach any more, and the staged files that base does not have.
func droppedObjects(changes []GitChange, base string) (lists [][]string) {
	var tips, blobs []string
	for _, c := range changes {
		switch {
		case c.Old == "", c.Kind == Operation, c.Kind == Head && strings.HasPrefix(c.Old, "ref: "):
		case c.Kind == Stash:
			tips = append(tips, string(c.Name))
		case c.Kind != Index:
			tips = append(tips, c.Old)
		default:
			for line := range strings.Lines(c.Old) {
				if fields := strings.Fields(line); fields[0] != git.Gitlink {
					blobs = append(blobs, fields[1])
				}
			}
		}
	}
	if len(tips) > 0 {
		lists = append(lists, append(tips, AllRefs))
	}
	if len(blobs) > 0 && base != "" {
		blobs = append(blobs, "^"+base+"^{tree}")
	}
	if len(blobs) > 0 {
		lists = append(lists, blobs)
	}
	return lists
}

// AllRefs is a revision for PackObjects that leaves out what any ref reaches.
const AllRefs = "^--all"

const (
	// maxPack bounds the git objects that one change keeps.
	maxPack = 200_000_000
	// emptyPack is the header of a pack of version 2 that has no objects.
	emptyPack = "PACK\x00\x00\x00\x02\x00\x00\x00\x00"
)

// PackObjects stores the objects that some revisions reach, less those of revisions that
// start with ^. A ref would keep them too, but would show in `git log --all` and leave
// with `git push --mirror`. With no such objects it returns the zero Pack.
func PackObjects(ctx context.Context, store *content.Store, top string, revisions []string) (Pack, error) {
	repo := git.Offline(top, nil)
	if i := slices.Index(revisions, AllRefs); i >= 0 {
		refs, err := repo.Run(ctx, "for-each-ref", "--format=^%(objectname)")
		if err != nil {
			return Pack{}, err
		}
		revisions = slices.Concat(revisions[:i], strings.Fields(refs))
	}
	repo.Input = strings.Join(revisions, "\n") + "\n"
	repo.Limit = maxPack
	pack, err := repo.Run(ctx, "pack-objects", "--revs", "--stdout", "--quiet")
	if err != nil || strings.HasPrefix(pack, emptyPack) {
		return Pack{}, err
	}
	id, _, err := store.Put(strings.NewReader(pack))
	return Pack{Repo: Name(top), Content: id}, err
}
