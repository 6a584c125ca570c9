package snapshot

import (
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// This file turns a scan's updates into the changes that it reports.

// noteGapsAndRepos keeps the tracker's lists in step with its nodes.
func (s *scan) noteGapsAndRepos() {
	t := s.tracker
	for _, u := range s.updates {
		t.noteGap(u.path, u.after)
		top := filepath.Dir(u.path)
		_, known := t.repos[top]
		switch name := filepath.Base(u.path); {
		case name == ".gitignore":
			t.reclassifyNext = t.reclassifyNext || t.known
		case name != ".git" || u.path == t.options.Root:
		case u.after == nil:
			delete(t.repos, top)
			s.reposChanged = true
		case !known:
			// Of a repository that has just been made, every ref is news.
			t.repos[top] = repoState{Known: t.known && !u.adopted && u.after.entry.Mode.IsDir()}
		}
	}
}

func (t *Tracker) noteGap(path string, n *node) {
	if n != nil && n.entry.Skipped.IsGap() {
		t.gaps[path] = n.entry.Skipped
	} else {
		delete(t.gaps, path)
	}
}

// fileChanges leaves out the workings of git, which GitChanges describe. But a
// repository that is deleted is reported file by file, and so are its objects if
// objectsLost says that git no longer has what a change has dropped.
func (s *scan) fileChanges(objectsLost bool) (changes []FileChange) {
	var deletedRepos []string
	for _, u := range s.updates {
		if u.after == nil && filepath.Base(u.path) == "objects" && strings.Contains(u.path, "/.git/") {
			deletedRepos = append(deletedRepos, filepath.Dir(u.path))
		}
	}
	for _, u := range s.updates {
		c := FileChange{Path: Name(u.path), Before: u.before.reported(), After: u.after.reported(), Rebuildable: s.tracker.options.Rebuildable}
		if u.after != nil {
			c.Copied = s.copied[u.after]
			c.At = time.Unix(0, u.after.stamp.Changed)
			c.MovedIn = c.After.IsRegular() && c.After.Modified < s.tracker.scannedAt.Add(-20*time.Millisecond).UnixNano()
		}
		if u.unread && u.after.stamp.isRacy(s.started) {
			u.after.stamp.Changed = 0
		}
		_, inner, inGit := strings.Cut(u.path, "/.git/")
		isSetting := c.Before != nil && (inner == "config" || strings.HasPrefix(inner, "hooks/"))
		isLostObject := objectsLost && c.After == nil && strings.HasPrefix(inner, "objects/")
		wanted := !inGit || isSetting || isLostObject || slices.ContainsFunc(deletedRepos, c.Path.Within)
		if wanted && !u.adopted && !c.Before.Same(c.After) {
			changes = append(changes, c)
		}
	}
	slices.SortStableFunc(changes, func(a, b FileChange) int { return strings.Compare(string(a.Path), string(b.Path)) })
	return changes
}

// reported returns a copy of a node's entry. What is left out on purpose counts as nothing.
func (n *node) reported() *Entry {
	if n == nil || n.entry.Skipped == Rebuildable || n.entry.Skipped == Separate {
		return nil
	}
	return new(n.entry)
}
