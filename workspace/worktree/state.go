package worktree

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"conduit/internal/api"
	"conduit/internal/git"
	"conduit/store"
	"conduit/workspace/project"
)

// State is a worktree at one moment, with its uncommitted and untracked files.
type State struct {
	Tree Tree
	// Head is what is checked out, and Commit is a child of it that has all the files.
	// With nothing uncommitted they are the same.
	Head, Commit string
	// Fork is where its outstanding work starts from.
	Fork string
	// Content is the hash of those files.
	Content string
	// Untracked are the files that git does not know.
	Untracked []string
	// Changes and Paths are what it has and its target lacks.
	Changes api.Changes
	Paths   []string
	// TargetConflicts are the files that cannot be merged into the target.
	TargetConflicts []string
	// Unsettled means that it has unresolved conflicts, or a rebase under way.
	Unsettled bool
}

// Scratch is a folder for the git objects of states, which keeps them out of the person's
// repositories. Deleting it makes those states useless, and does no other harm.
type Scratch string

func (s Scratch) repo(t Tree) git.Repo {
	repo := git.Offline(t.Dir, nil).AsConduit()
	repo.Objects = string(s)
	repo.Borrowed = filepath.Join(project.CommonDir(t.Dir), "objects")
	return repo
}

// StateOf reads a worktree. Untracked files that a Diff would not show are left out.
func (s Scratch) StateOf(ctx context.Context, t Tree) (State, error) {
	if err := os.MkdirAll(string(s), store.DirMode); err != nil {
		return State{}, err
	}
	repo := s.repo(t)
	head, found := repo.Commit(ctx, "HEAD")
	if !found {
		return State{}, fmt.Errorf("%s has no commit checked out", t.Dir)
	}
	status, err := repo.Status(ctx)
	if err != nil {
		return State{}, err
	}
	state := State{
		Tree: t, Head: head, Commit: head, Untracked: status.Untracked,
		Unsettled: len(status.Conflicted) > 0 || git.Unfinished(project.GitDir(t.Dir)) != "",
	}
	if status.Count() > 0 {
		state.Commit, err = s.commitFiles(ctx, repo, head, status)
		if err != nil {
			return State{}, err
		}
	}
	state.Content, err = repo.Line(ctx, "rev-parse", state.Commit+"^{tree}")
	if err != nil {
		return State{}, err
	}
	state.Fork = t.Fork(ctx)
	if err := state.countChanges(ctx, repo); err != nil {
		return State{}, err
	}
	if target, found := repo.BranchTip(ctx, t.Target); found && target != state.Fork && len(state.Paths) > 0 {
		_, state.TargetConflicts, _ = mergeTrees(ctx, repo, target, state.Commit) // an old git shows none
	}
	return state, nil
}

func (s Scratch) commitFiles(ctx context.Context, repo git.Repo, head string, status git.Status) (string, error) {
	folder, err := os.MkdirTemp(string(s), "index-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(folder)
	repo, err = withIndexCopy(ctx, repo, filepath.Join(folder, "index"))
	if err != nil {
		return "", err
	}
	untracked, _ := splitUntracked(repo.Dir, status.Untracked[:min(len(status.Untracked), maxUntracked)])
	repo.Input = string(listOf(slices.Concat(status.Changed, untracked)))
	if err := repo.Do(ctx, "update-index", "--add", "--remove", "--replace", "-z", "--stdin"); err != nil {
		return "", err
	}
	tree, err := repo.Line(ctx, "write-tree")
	if err != nil {
		return "", err
	}
	args := []string{"--no-gpg-sign", "-m", "state", "-p", head, tree}
	if len(status.Conflicted) == 0 && exists(filepath.Join(project.GitDir(repo.Dir), "MERGE_HEAD")) {
		args = append(args, "-p", "MERGE_HEAD") // as a commit would have
	}
	return repo.Line(ctx, "commit-tree", args...)
}

func (s *State) countChanges(ctx context.Context, repo git.Repo) error {
	fields, err := repo.Fields(ctx, "diff-tree", "-r", "-z", "--numstat", "--find-renames", s.Fork, s.Commit)
	for len(fields) > 0 {
		var added, removed int
		_, _ = fmt.Sscanf(fields[0], "%d\t%d", &added, &removed) // a binary file has dashes
		s.Changes = api.Changes{Files: s.Changes.Files + 1, Added: s.Changes.Added + added, Removed: s.Changes.Removed + removed}
		path := strings.SplitN(fields[0], "\t", 3)[2]
		fields = fields[1:]
		if path != "" {
			s.Paths = append(s.Paths, path)
			continue
		}
		s.Paths = append(s.Paths, fields[:2]...) // a rename has its two names after it
		fields = fields[2:]
	}
	return err
}

// Conflicts returns the files that both have changed, in ways that cannot be merged.
func (s Scratch) Conflicts(ctx context.Context, a, b State) ([]string, error) {
	both := among(a.Paths, setOf(b.Paths))
	if a.Tree.Repo != b.Tree.Repo || a.Tree.Dir == b.Tree.Dir || len(both) == 0 {
		return nil, nil
	}
	_, conflicts, err := mergeTrees(ctx, s.repo(a.Tree), a.Commit, b.Commit)
	return among(conflicts, setOf(both)), err
}

// OnlyUntrackedDiffer reports whether two states of a worktree agree in all that git tracks.
func (s Scratch) OnlyUntrackedDiffer(ctx context.Context, before, after State) bool {
	paths, err := s.repo(after.Tree).Fields(ctx, "diff-tree", "-r", "-z", "--name-only", before.Content, after.Content)
	return err == nil && len(among(paths, setOf(after.Untracked))) == len(paths)
}

// TargetHas reports whether a commit has been merged or squashed into the worktree's target.
func (t Tree) TargetHas(ctx context.Context, commit string) bool {
	repo := git.Repo{Dir: t.Dir}
	return slices.ContainsFunc(t.mergedRevisions(ctx)[1:], func(merged string) bool { return repo.Contains(ctx, merged, commit) })
}

// RefFiles are where git stores the worktree's branch and its target, in either format.
func (t Tree) RefFiles() []string {
	common := project.CommonDir(t.Dir)
	return []string{filepath.Join(common, git.Heads+t.Branch), filepath.Join(common, git.Heads+t.Target), filepath.Join(common, "reftable", "tables.list")}
}
