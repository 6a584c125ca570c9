package preview

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"conduit/internal/git"
	"conduit/internal/textfmt"
	"conduit/workspace/history"
)

func (s *survey) deleteBranches(r repo, a arguments) error {
	var staying []string
	for _, name := range a.operands {
		staying = append(staying, "--exclude="+git.Heads+name)
	}
	for _, name := range a.operands {
		tip, err := r.commit(git.Heads + name)
		if err != nil {
			s.say("There is no branch %s", clip(name))
			continue
		}
		only, err := r.commits(slices.Concat([]string{tip, "--not"}, staying, []string{"--all"})...)
		if err != nil {
			return err
		}
		if len(only.titles) == 0 {
			only.bases = []string{tip}
			s.say("Branch %s has no commit that is not elsewhere too", clip(name))
		} else {
			s.say("Branch %s has %s found nowhere else: %s", clip(name), textfmt.Count(len(only.titles), "commit"), examples(only.titles))
		}
		s.plan.History = append(s.plan.History, history.History{Kind: history.Branch, Repo: r.top, Name: name, Hash: tip, Bases: only.bases})
	}
	return nil
}

func (s *survey) dropStashes(r repo, a arguments) error {
	// Each earlier drop renumbers the rest, so all that it might be are saved.
	again := s.ranEarlier("git stash")
	if again {
		s.say("Partial: an earlier git stash in this command changes which stash goes")
	}
	stashes, err := r.stashes()
	if err != nil {
		return err
	}
	if first(a, "drop") && !again {
		which := "0"
		if len(a.operands) > 1 {
			which = strings.TrimSuffix(strings.TrimPrefix(a.operands[1], "stash@{"), "}")
		}
		n, err := strconv.ParseUint(which, 10, 16)
		if err != nil {
			return fmt.Errorf("%s is not a stash's number", clip(a.operands[1]))
		}
		stashes = stashes[min(int(n), len(stashes)):min(int(n)+1, len(stashes))]
	}
	if again {
		s.gap("not what the command itself stashes")
	} else if len(stashes) == 0 {
		s.say("There is no such stash")
	}
	for _, stash := range stashes {
		files, err := r.fields("diff-tree", "-z", "-r", "--name-only", stash.Bases[0], stash.Hash)
		if err != nil {
			return err
		}
		others, _ := r.fields("ls-tree", "-z", "-r", "--name-only", "--full-tree", stash.Hash+"^3") // only if it has untracked files
		files = append(files, others...)
		s.say("Drops stash %q, with changes to %s: %s", clip(stash.Name), textfmt.Count(len(files), "file"), examples(files))
	}
	slices.Reverse(stashes) // to be put back oldest first
	s.plan.History = append(s.plan.History, stashes...)
	return nil
}

// stashes lists the stash, newest first.
func (r repo) stashes() (stashes []history.History, err error) {
	if _, exists := r.git.Commit(r.ctx, "refs/stash"); !exists {
		return nil, r.ctx.Err()
	}
	entries, err := r.fields("log", "-z", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", "refs/stash", "--")
	for _, entry := range entries {
		hash, message, _ := strings.Cut(entry, " ")
		stashes = append(stashes, history.History{Kind: history.Stash, Repo: r.top, Name: message, Hash: hash, Bases: []string{hash + "^1"}})
	}
	return stashes, err
}

func rewritesRemote(a arguments) bool {
	return !a.has("-n --dry-run") && (a.has("-f --force --force-with-lease --mirror -d --delete --prune") ||
		slices.ContainsFunc(a.operands, func(refspec string) bool { return strings.IndexAny(refspec, "+:") == 0 }))
}

func (s *survey) push(r repo, a arguments) error {
	s.gap("changes to a remote are not saved")
	if a.has("--mirror --all --branches --tags --prune") {
		s.say("Unknown: it pushes many branches or tags at once")
		return nil
	}
	branch, err := r.git.Branch(s.ctx)
	if err != nil {
		return err
	}
	setting := func(key string) string {
		value, _ := r.line("config", "--get", key) // unset is a failure
		return value
	}
	remote := cmp.Or(setting("branch."+branch+".pushRemote"), setting("remote.pushDefault"), setting("branch."+branch+".remote"), "origin")
	var refspecs []string
	if len(a.operands) > 0 {
		remote, refspecs = a.operands[0], a.operands[1:]
	}
	switch mode := setting("push.default"); {
	case setting("remote."+remote+".url") == "":
		return errors.New("it pushes to something other than a named remote") // a URL may hold a password
	case len(refspecs) > 0:
	case mode == "matching" || setting("remote."+remote+".push") != "":
		return errors.New("git's configuration chooses what is pushed")
	case mode == "upstream":
		refspecs = []string{"HEAD:" + cmp.Or(setting("branch."+branch+".merge"), branch)}
	default:
		refspecs = []string{"HEAD"}
	}
	for _, refspec := range refspecs {
		from, to, _ := strings.Cut(strings.TrimPrefix(refspec, "+"), ":")
		if to = cmp.Or(to, from); to == "HEAD" || to == "@" {
			to = branch
		}
		if a.has("-d --delete") {
			from = ""
		}
		if err := s.pushOne(r, from, remote+"/"+strings.TrimPrefix(to, git.Heads)); err != nil {
			return err
		}
	}
	return nil
}

// pushOne describes replacing a remote's branch, or with no source deleting it.
func (s *survey) pushOne(r repo, source, branch string) error {
	const caveat = "as of the last fetch"
	theirs, fetched := r.git.Commit(s.ctx, "refs/remotes/"+branch)
	if !fetched {
		s.say("Unknown: there is no branch %s, %s", clip(branch), caveat)
		return nil
	}
	what, staying := "Deletes the branch, dropping", []string{"--exclude=" + branch, "--exclude=*/HEAD", "--remotes"}
	if source != "" {
		ours, err := r.commit(source)
		if err != nil {
			return err
		}
		what, staying = "Drops", []string{ours}
	}
	dropped, err := r.commits(append([]string{theirs, "--not"}, staying...)...)
	switch {
	case err != nil:
		return err
	case len(dropped.titles) == 0:
		s.say("%s no commits from %s, %s", what, clip(branch), caveat)
	default:
		s.say("%s %s from %s, %s: %s", what, textfmt.Count(len(dropped.titles), "commit"), clip(branch), caveat, examples(dropped.titles))
	}
	if s.ranEarlier("git commit") || s.ranEarlier("git rebase") || s.ranEarlier("git reset") {
		s.say("Partial: counted before this command changes the branch")
	}
	return nil
}
