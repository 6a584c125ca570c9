package worktree

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"conduit/internal/git"
	"conduit/internal/textfmt"
)

// branchSource says where a branch was before a worktree took it up. Such a branch is the
// person's, and outlives the worktree. The zero branchSource is for a new one.
type branchSource string

const (
	localBranch  branchSource = "local"
	remoteBranch branchSource = "remote"
)

// askRemoteWithin is how long a remote may take to say whether it has a branch.
const askRemoteWithin = 10 * time.Second

// namedBranch is one that the person has asked for.
type namedBranch struct {
	name   string
	source branchSource
	// tip is empty for a new branch.
	tip string
	// remote is the one that has it, if there is no local one.
	remote string
	// unasked says which remotes could not be asked for it.
	unasked []string
}

// findBranch looks for a branch here, then among those fetched from the remotes, and then
// on the remotes themselves. A name such as origin/fix is looked for on that remote alone.
func findBranch(ctx context.Context, repo git.Repo, name string) (namedBranch, error) {
	if err := checkBranchName(ctx, repo, name); err != nil {
		return namedBranch{}, err
	}
	if tip, found := repo.BranchTip(ctx, name); found {
		return namedBranch{name: name, source: localBranch, tip: tip}, nil
	}
	listed, err := repo.Run(ctx, "remote")
	if err != nil {
		return namedBranch{}, err
	}
	remotes := strings.Fields(listed)
	remote, rest, _ := strings.Cut(name, "/")
	if rest == "" || !slices.Contains(remotes, remote) {
		return findOnRemotes(ctx, repo, name, remotes)
	}
	if err := checkBranchName(ctx, repo, rest); err != nil {
		return namedBranch{}, err
	}
	if _, found := repo.BranchTip(ctx, rest); found {
		return namedBranch{}, fmt.Errorf("%s is here already; name that, or start a new branch with --base %s", rest, name)
	}
	branch, err := findOnRemotes(ctx, repo, rest, []string{remote})
	if err == nil && branch.source == "" {
		err = fmt.Errorf("no branch %s was found on the remote %s; see `git ls-remote %[2]s`", rest, remote)
	}
	return branch, err
}

func checkBranchName(ctx context.Context, repo git.Repo, name string) error {
	reserved := name == "HEAD" || name == "@" || strings.HasPrefix(name, "-") || strings.HasPrefix(name, "refs/")
	if reserved || repo.Do(ctx, "check-ref-format", git.Heads+name) != nil {
		return fmt.Errorf("%q is not a valid branch name; use one such as fix/login, or see `git help check-ref-format`", textfmt.Shorten(name, 80))
	}
	return nil
}

// checkNewBranchName refuses names that git allows, but that would run or mislead when the
// person or an agent types them into a shell.
func checkNewBranchName(name string) error {
	if strings.ContainsAny(name, "$`;|&<>'\"") || name != textfmt.Visible(name) {
		return fmt.Errorf("%q is not a valid branch name here: it has a character that is invisible, or that a shell would act on", name)
	}
	return nil
}

func findOnRemotes(ctx context.Context, repo git.Repo, name string, remotes []string) (namedBranch, error) {
	branch := namedBranch{name: name}
	fetched := func(remote string) string { return "refs/remotes/" + remote + "/" + name }
	having := slices.DeleteFunc(slices.Clone(remotes), func(remote string) bool {
		return repo.Do(ctx, "show-ref", "--verify", "--quiet", fetched(remote)) != nil
	})
	mustFetch := len(having) == 0
	if mustFetch {
		having, branch.unasked = askRemotes(ctx, repo, name, remotes)
	}
	if len(having) == 0 {
		return branch, checkNewBranchName(name)
	}
	if len(having) > 1 {
		return branch, fmt.Errorf("the remotes %s each have a branch %s; say which, as in %s/%[2]s", strings.Join(having, " and "), name, having[0])
	}
	branch.source = remoteBranch
	branch.remote = having[0]
	if mustFetch {
		if err := repo.Do(ctx, "fetch", "--quiet", "--no-tags", "--", branch.remote, git.Heads+name+":"+fetched(branch.remote)); err != nil {
			return branch, err
		}
	}
	tip, err := repo.Line(ctx, "show-ref", "--verify", "--hash", fetched(branch.remote))
	branch.tip = tip
	return branch, err
}

// askRemotes returns those that have a branch, and a warning for each that gave no answer.
func askRemotes(ctx context.Context, repo git.Repo, name string, remotes []string) (having, unasked []string) {
	const noSuchRef = 2
	for _, remote := range remotes {
		asking, cancel := context.WithTimeout(ctx, askRemoteWithin)
		err := repo.Do(asking, "ls-remote", "--exit-code", "--heads", "--", remote, git.Heads+name)
		cancel()
		switch {
		case err == nil:
			having = append(having, remote)
		case !git.Exited(err, noSuchRef):
			unasked = append(unasked, fmt.Sprintf("the remote %s could not be asked whether it has a branch %s", remote, name))
		}
	}
	return having, unasked
}

// track makes the remote's branch the upstream of the local one. Unlike `git branch
// --track`, this works in a clone of a single branch too.
func (b namedBranch) track(ctx context.Context, repo git.Repo) error {
	if err := repo.Do(ctx, "config", "--", "branch."+b.name+".remote", b.remote); err != nil {
		return err
	}
	return repo.Do(ctx, "config", "--", "branch."+b.name+".merge", git.Heads+b.name)
}

// ownsBranch reports whether the branch goes when the worktree does. The local copy of a
// remote's branch goes only with a start that has failed.
func (t Tree) ownsBranch() bool {
	return t.Source == "" || t.Source == remoteBranch && t.Pending.Step == stepAbandon
}
