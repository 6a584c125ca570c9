package preview

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"conduit/gate/rules"
)

// gitVerb is a git command that can destroy something.
type gitVerb struct {
	// valued are its options that take a value.
	valued   string
	destroys func(arguments) bool
	survey   func(*survey, repo, arguments) error
}

func given(options string) func(arguments) bool {
	return func(a arguments) bool { return a.has(options) }
}

func first(a arguments, words ...string) bool {
	return len(a.operands) > 0 && slices.Contains(words, a.operands[0])
}

var gitVerbs = map[string]gitVerb{
	"reset":     {"", given("--hard"), (*survey).reset},
	"checkout":  {"-b -B --orphan", func(a arguments) bool { return !a.has("-p --patch --ours --theirs") }, (*survey).checkout},
	"switch":    {"-c -C --create --force-create", func(a arguments) bool { return len(a.all(switchForces+" -C --force-create")) > 0 }, (*survey).gitSwitch},
	"restore":   {"-s --source", func(a arguments) bool { return a.has("-W --worktree") || !a.has("-S --staged") }, (*survey).restore},
	"clean":     {"-e --exclude", func(a arguments) bool { return !a.has("-n --dry-run") }, (*survey).clean},
	"rm":        {"", func(a arguments) bool { return a.has("-f --force") && !a.has("--cached -n --dry-run") }, (*survey).gitRm},
	"worktree":  {"", func(a arguments) bool { return first(a, "remove") && a.has("-f --force") }, (*survey).removeWorktree},
	"stash":     {"-m --message", func(a arguments) bool { return first(a, "drop", "clear") }, (*survey).dropStashes},
	"branch":    {"", func(a arguments) bool { return a.has("-D -d --delete -f --force -M -C") && !a.has("-r --remotes") }, (*survey).branch},
	"submodule": {"-j --jobs --depth --reference --filter", func(a arguments) bool { return first(a, "update") && a.has("-f --force") }, (*survey).updateSubmodules},
	"push":      {"-o --push-option --repo --receive-pack", rewritesRemote, (*survey).push},
}

var errSubmodules = errors.New("submodules are not looked into")

func (s *survey) git(call rules.Call) error {
	words, at := rules.Values(call.Args), 1
	const valuedGlobals = "-C -c --git-dir --work-tree --namespace"
	for at < len(words) && strings.HasPrefix(words[at], "-") {
		if slices.Contains(strings.Fields(valuedGlobals), words[at]) {
			at++
		}
		at++
	}
	if at >= len(words) {
		return errUnknownTool
	}
	verb, ok := gitVerbs[words[at]]
	if !ok || !verb.destroys(parse(words[at+1:], verb.valued)) {
		return errUnknownTool
	}
	args, err := s.expand(call)
	if err != nil {
		return err
	}
	globals, a, dir := parse(words[1:at], valuedGlobals), parse(args[at:], verb.valued), call.Dir
	for _, to := range globals.all("-C") {
		dir = under(dir, to)
	}
	switch {
	case call.Dir == "":
		return errNoDir
	case globals.has("--git-dir --work-tree") || s.maySet(call, "GIT_DIR") || s.maySet(call, "GIT_WORK_TREE"):
		return errors.New("git is pointed at another repository")
	case globals.has("-c") && words[at] != "push":
		s.doubt("git is given settings, which may change what it does")
	case a.has("--pathspec-from-file"):
		return errors.New("git reads its paths from a file")
	case a.has("--recurse-submodules") && words[at] != "push":
		s.unknown(errSubmodules)
	}
	if path := resolveParent(dir + "/"); !exists(path) && s.ranEarlier("mkdir") && s.ranEarlier("git init") {
		s.say("It works in %s, a repository that the command makes", clip(s.short(path)))
		return s.include(File{Path: path})
	}
	r, err := s.open(dir)
	if err != nil {
		return err
	}
	if !slices.Contains(s.Scope.Repos, r.top) && words[at] != "push" {
		s.Scope.Repos = append(s.Scope.Repos, r.top)
	}
	return verb.survey(s, r, a)
}

// clean asks git itself, whose choice of files is hard to foresee.
func (s *survey) clean(r repo, a arguments) error {
	s.doubtAfter(changesIndex)
	if slices.ContainsFunc(s.Files, func(f File) bool { return filepath.Base(f.Path) == ".gitignore" }) {
		s.doubt("the command first changes a .gitignore, so ignored files may go too")
	}
	args := []string{"--dry-run"}
	for _, option := range []string{"-d", "-x", "-X"} {
		if a.has(option) {
			args = append(args, option)
		}
	}
	args = append(args, slices.Repeat([]string{"-f"}, a.count("-f --force"))...)
	for _, exclude := range a.all("-e --exclude") {
		args = append(args, "--exclude="+exclude)
	}
	r.git.Env = append(r.git.Env, "LC_ALL=C")
	r.git.Config = append(r.git.Config, "core.quotePath=true")
	listing, err := r.line("clean", slices.Concat(args, []string{"--"}, a.operands)...)
	s.deletes = true
	for line := range strings.SplitSeq(listing, "\n") {
		name, removes := strings.CutPrefix(line, "Would remove ")
		if !removes {
			continue
		}
		if strings.HasPrefix(name, `"`) {
			name, _ = strconv.Unquote(name)
		}
		if path, info := locate(under(r.git.Dir, name)); info != nil {
			err = cmp.Or(err, s.deleteTree(path))
		}
	}
	return err
}

// gitRm counts a submodule with all that is in it.
func (s *survey) gitRm(r repo, a arguments) error {
	if len(a.operands) == 0 {
		return nil
	}
	s.doubtAfter(changesIndex)
	names, err := r.fields("ls-files", append([]string{"-z", "--full-name", "--"}, a.operands...)...)
	s.deletes = true
	for _, name := range names {
		err = cmp.Or(err, s.deleteTree(filepath.Join(r.top, name)))
	}
	return err
}

func (s *survey) removeWorktree(r repo, a arguments) error {
	path, info := locate(under(r.git.Dir, a.operands[len(a.operands)-1]+"/"))
	if info == nil {
		return errors.New("the worktree is not given by its path")
	}
	s.deletes = true
	s.gap("git will no longer know the folder as a worktree")
	return s.deleteTree(path)
}
