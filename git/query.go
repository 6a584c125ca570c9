package git

import (
	"context"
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
