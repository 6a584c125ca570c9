package preview

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"conduit/gate/rules"
	"conduit/internal/git"
	"conduit/internal/textfmt"
)

func (s *survey) branch(r repo, a arguments) error {
	names := a.operands
	renames := a.has("-M -C -m -c --move --copy")
	switch {
	case a.has("-D -d --delete"):
		return s.deleteBranches(r, a)
	case len(names) == 0:
		return errUnknownTool
	case len(names) == 1:
		return s.resetBranch(r, names[0], "HEAD")
	case renames:
		return s.resetBranch(r, names[1], names[0])
	}
	return s.resetBranch(r, names[0], names[1])
}

// resetBranch takes in the commits that are on no ref once a branch points at start.
func (s *survey) resetBranch(r repo, name, start string) error {
	tip, exists := r.git.Commit(r.ctx, git.Heads+name)
	if !exists {
		s.say("There is no branch %s now", clip(name))
		return r.ctx.Err()
	}
	s.doubtAfter(movesRefs)
	target, err := r.commit(start)
	if err != nil {
		return err
	}
	// --all would count HEAD, which may be on this branch.
	only, err := r.commits(tip, "--not", target, "--exclude="+git.Heads+name, "--glob=refs/*")
	switch {
	case err != nil:
		return err
	case len(only.titles) == 0:
		s.say("Branch %s has no commit that is not elsewhere too", clip(name))
		return nil
	}
	s.say("Drops %s from %s: %s", textfmt.Count(len(only.titles), "commit"), clip(name), examples(only.titles))
	// What is lost is what deleting the branch would lose.
	return s.loseBranch(r, name, tip, only)
}

// loseBranch notes a branch's tip, and the files that its own commits change.
func (s *survey) loseBranch(r repo, name, tip string, only span) (err error) {
	ref := Ref{Kind: DeletedBranch, Repo: r.top, Name: git.Heads + name, Commit: tip}
	if len(only.bases) > 0 {
		ref.Base = only.bases[0]
		ref.Changed, err = r.changedBetween(ref.Base, tip)
	}
	if err == nil {
		s.Refs = append(s.Refs, ref)
	}
	return err
}

func (s *survey) deleteBranches(r repo, a arguments) error {
	s.doubtAfter(movesRefs)
	var staying []string
	for _, name := range a.operands {
		staying = append(staying, "--exclude="+git.Heads+name)
	}
	for _, name := range a.operands {
		tip, err := r.commit(git.Heads + name)
		if err != nil && (name == "-" || strings.Contains(name, "@{")) {
			return fmt.Errorf("the branch %s is only known when it runs", clip(name))
		}
		if err != nil {
			s.say("There is no branch %s now", clip(name))
			continue
		}
		only, err := r.commits(slices.Concat([]string{tip, "--not"}, staying, []string{"--all"})...)
		if err != nil {
			return err
		}
		if len(only.titles) == 0 {
			s.say("Branch %s has no commit that is not elsewhere too", clip(name))
		} else {
			s.say("Branch %s has %s found nowhere else: %s", clip(name), textfmt.Count(len(only.titles), "commit"), examples(only.titles))
		}
		if err := s.loseBranch(r, name, tip, only); err != nil {
			return err
		}
	}
	return nil
}

func (s *survey) dropStashes(r repo, a arguments) error {
	// Each earlier push or drop renumbers the rest, so all that it might be are named.
	again := slices.ContainsFunc(s.earlier, func(c rules.Call) bool {
		args := rules.Values(c.Args)
		return c.Program() == "git" && slices.Contains(args, "stash") && !slices.ContainsFunc(args, func(arg string) bool { return arg == "list" || arg == "show" || arg == "apply" })
	})
	if again {
		s.doubt("an earlier git stash in this command changes which stash goes")
	}
	s.doubtAfter(nil)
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
	if len(stashes) == 0 {
		s.say("There is no such stash now")
	}
	for _, stash := range stashes {
		if err := s.dropStash(r, stash); err != nil {
			return err
		}
	}
	return nil
}

// dropStash takes a line of stashes.
func (s *survey) dropStash(r repo, stash string) error {
	commit, message, _ := strings.Cut(stash, " ")
	changed, err := r.changedBetween(commit+"^1", commit)
	if err != nil {
		return err
	}
	untracked, _ := r.fields("ls-tree", "-z", "-r", "--name-only", "--full-tree", commit+"^3") // only if it has any
	for _, name := range untracked {
		changed[name] = ""
	}
	s.say("Drops stash %q, with changes to %s: %s", clip(message), textfmt.Count(len(changed), "file"), examples(slices.Sorted(maps.Keys(changed))))
	s.Refs = append(s.Refs, Ref{Kind: DroppedStash, Repo: r.top, Name: commit, Commit: commit, Changed: changed})
	return nil
}

// stashes lists each stash's commit and message, newest first.
func (r repo) stashes() ([]string, error) {
	if _, exists := r.git.Commit(r.ctx, "refs/stash"); !exists {
		return nil, r.ctx.Err()
	}
	return r.fields("log", "-z", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", "refs/stash", "--")
}
