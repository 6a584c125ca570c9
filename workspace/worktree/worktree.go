// Package worktree gives an agent a branch and a checkout of its own, shows what
// has changed in a checkout, and brings the work back.
//
// Reading changes nothing in a repository. A merge is worked out away from the
// target, which then moves in one fast-forward or not at all. A removal first saves
// whatever git does not have, and can be undone.
//
// Each change of several steps is written into the worktree's record before it
// starts. After a kill, [Manager.Recover] finishes it or takes it back.
package worktree

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"conduit/internal/api"
	"conduit/workspace/project"
)

// Tree is the stored record of a worktree that Conduit made.
type Tree struct {
	Dir string `json:"dir"`
	// Repo is the repository's [project.Root].
	Repo   string `json:"repo"`
	Branch string `json:"branch"`
	// Source says where the branch was found, if Conduit did not make it up.
	Source branchSource `json:"source,omitempty"`
	// Port is the first of its ports. See Manager.PortAt.
	Port api.Port `json:"port,omitempty"`
	// Base is the commit that it started from.
	Base string `json:"base"`
	// Target is the branch that it merges into, if any.
	Target string `json:"target,omitempty"`
	// SentFrom is set if its project came from another machine. See sent.go.
	SentFrom origin `json:"sent_from,omitzero"`
	// Squash is its latest squash merge, of which git keeps no record.
	Squash squash `json:"squash,omitzero"`
	// Pending is the change that is under way, if any.
	Pending pending `json:"pending,omitzero"`
}

// squash says that the history up to Tip went into the one commit As.
type squash struct {
	Tip string `json:"tip"`
	As  string `json:"as"`
}

// Contains reports whether dir lies in the worktree.
func (t Tree) Contains(dir string) bool { return within(dir, t.Dir) }

func within(path, dir string) bool {
	rest, err := filepath.Rel(resolved(dir), resolved(path))
	return err == nil && filepath.IsLocal(rest)
}

// resolved follows the links in a path whose last parts may not exist.
func resolved(path string) string {
	actual, err := filepath.EvalSymlinks(path)
	if parent := filepath.Dir(path); err != nil && parent != path {
		return filepath.Join(resolved(parent), filepath.Base(path))
	}
	return actual
}

// repoDir is where to run git for the repository as a whole.
func (t Tree) repoDir() string {
	if exists(filepath.Join(t.Repo, ".git")) {
		return t.Repo
	}
	return cmp.Or(project.CommonDir(t.Repo), t.Repo)
}

// gitDir returns where git keeps the worktree's index and HEAD, or "". It asks the
// repository, so it works for a checkout that is half made or half deleted.
func (t Tree) gitDir() string {
	common := project.CommonDir(t.Repo)
	if common == "" {
		return ""
	}
	halfMade := ""
	for _, linked := range project.Worktrees(common) {
		if linked.Dir != "" && resolved(linked.Dir) == resolved(t.Dir) {
			return resolved(linked.GitDir)
		}
		if linked.Dir == "" && filepath.Base(linked.GitDir) == filepath.Base(t.Dir) {
			halfMade = resolved(linked.GitDir)
		}
	}
	return halfMade
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// pathList is paths that each end in a NUL, as git reads them. Stored as bytes, a name
// that is not UTF-8 survives JSON.
type pathList []byte

func listOf(paths []string) (list pathList) {
	for _, path := range paths {
		list = append(list, path+"\x00"...)
	}
	return list
}

func (l pathList) set() map[string]bool {
	return setOf(strings.Split(string(l), "\x00"))
}

func setOf(paths []string) map[string]bool {
	set := make(map[string]bool, len(paths))
	for _, path := range paths {
		set[path] = true
	}
	return set
}
