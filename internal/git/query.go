package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// Heads is the prefix of a local branch's full name.
const Heads = "refs/heads/"

// Top returns the root of the checkout that holds Dir.
func (r Repo) Top(ctx context.Context) (string, error) {
	return r.Line(ctx, "rev-parse", "--show-toplevel")
}

// Commit returns the hash of the commit that a revision names, if it names one.
func (r Repo) Commit(ctx context.Context, revision string) (hash string, ok bool) {
	hash, err := r.Line(ctx, "rev-parse", "--quiet", "--verify", "--end-of-options", revision+"^{commit}")
	return hash, err == nil && !strings.HasPrefix(hash, "^")
}

// Branch returns the branch that is checked out, or "" if HEAD is detached.
func (r Repo) Branch(ctx context.Context) (string, error) {
	return r.Line(ctx, "branch", "--show-current")
}

// BranchTip is Commit for a local branch. A name such as main~1 is no branch.
func (r Repo) BranchTip(ctx context.Context, branch string) (hash string, ok bool) {
	hash, err := r.Line(ctx, "show-ref", "--verify", "--hash", Heads+branch)
	return hash, err == nil
}

// Contains reports whether ancestor is known to be in the history of revision.
func (r Repo) Contains(ctx context.Context, revision, ancestor string) bool {
	return r.Do(ctx, "merge-base", "--is-ancestor", ancestor, revision) == nil
}

// CheckoutOf returns the directory in which a branch is checked out, or "".
func (r Repo) CheckoutOf(ctx context.Context, branch string) (string, error) {
	return r.Line(ctx, "for-each-ref", "--format=%(worktreepath)", Heads+branch)
}

// Status is how a checkout differs from its last commit. Paths start at its root.
type Status struct {
	// Changed are tracked files, staged or not. Conflicted are among them.
	Changed, Conflicted []string
	// Untracked leaves out what is ignored. A nested repository ends in a slash.
	Untracked []string
}

// Count is how many files are not as they were committed.
func (s Status) Count() int { return len(s.Changed) + len(s.Untracked) }

// Status reads the checkout's status, whatever the person's settings would hide.
func (r Repo) Status(ctx context.Context) (s Status, err error) {
	entries, err := r.Fields(ctx, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=none")
	if err != nil {
		return s, err
	}
	for _, entry := range entries {
		switch code, path := entry[:2], entry[3:]; code {
		case "??":
			s.Untracked = append(s.Untracked, path)
		case "DD", "AU", "UD", "UA", "DU", "AA", "UU":
			s.Conflicted = append(s.Conflicted, path)
			fallthrough
		default:
			s.Changed = append(s.Changed, path)
		}
	}
	return s, nil
}

// Gitlink is the mode of a pointer to a commit of another repository.
const Gitlink = "160000"

// Entry is a path in the index.
type Entry struct {
	Mode, Hash, Path string
	// Unwatched is set if git was told to overlook edits to the file, with
	// skip-worktree or assume-unchanged.
	Unwatched bool
}

// Entries lists the index. A path in conflict comes once for each side.
func (r Repo) Entries(ctx context.Context) ([]Entry, error) {
	lines, err := r.Fields(ctx, "ls-files", "-z", "--stage", "-v")
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, 0, len(lines))
	for _, line := range lines {
		about, path, _ := strings.Cut(line, "\t")
		words := strings.Fields(about) // tag, mode, hash, stage
		unwatched := words[0] != "H" && words[0] != "M"
		entries = append(entries, Entry{Mode: words[1], Hash: words[2], Path: path, Unwatched: unwatched})
	}
	return entries, nil
}

// Unfinished names the operation of several commits that has stopped partway in the
// checkout with this git directory, or returns "".
func Unfinished(gitDir string) string {
	for _, operation := range []struct{ marker, name string }{
		{"rebase-merge", "rebase"},
		{"rebase-apply/applying", "git am"},
		{"rebase-apply", "rebase"},
		{"CHERRY_PICK_HEAD", "cherry-pick"},
		{"REVERT_HEAD", "revert"},
		{"sequencer", "cherry-pick or revert"},
		{"BISECT_LOG", "bisect"},
	} {
		if _, err := os.Lstat(filepath.Join(gitDir, operation.marker)); err == nil {
			return operation.name
		}
	}
	return ""
}
