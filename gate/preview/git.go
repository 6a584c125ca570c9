package preview

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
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
	"reset":    {"", given("--hard"), (*survey).reset},
	"checkout": {"-b -B --orphan", func(a arguments) bool { return !a.has("-p --patch --ours --theirs") }, (*survey).checkout},
	"switch":   {"-c -C --create --force-create", func(a arguments) bool { return len(a.all("-f --force --discard-changes")) > 0 }, (*survey).forceSwitch},
	"restore":  {"-s --source", func(a arguments) bool { return a.has("-W --worktree") || !a.has("-S --staged") }, (*survey).restore},
	"clean":    {"-e --exclude", func(a arguments) bool { return !a.has("-n --dry-run") }, (*survey).clean},
	"rm":       {"", func(a arguments) bool { return a.has("-f --force") && !a.has("--cached -n --dry-run") }, (*survey).gitRm},
	"worktree": {"", func(a arguments) bool { return first(a, "remove") && a.has("-f --force") }, (*survey).removeWorktree},
	"stash":    {"-m --message", func(a arguments) bool { return first(a, "drop", "clear") }, (*survey).dropStashes},
	"branch":   {"", func(a arguments) bool { return a.has("-D -d --delete") && !a.has("-r --remotes") }, (*survey).deleteBranches},
	"push":     {"-o --push-option --repo --receive-pack", rewritesRemote, (*survey).push},
}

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
	case globals.has("--git-dir --work-tree") || strings.Contains(s.command, "GIT_DIR=") || strings.Contains(s.command, "GIT_WORK_TREE="):
		return errors.New("git is pointed at another repository")
	case a.has("--pathspec-from-file"):
		return errors.New("git reads its paths from a file")
	case a.has("--recurse-submodules") && words[at] != "push":
		s.unknown(errors.New("submodules are not looked into"))
	}
	r, err := s.open(dir)
	if err != nil {
		return err
	}
	return verb.survey(s, r, a)
}

func (s *survey) clean(r repo, a arguments) error {
	var options []string
	if !a.has("-x") {
		options = append(options, "--exclude-standard")
	}
	if a.has("-X") {
		options = append(options, "--ignored")
	}
	for _, exclude := range a.all("-e --exclude") {
		options = append(options, "--exclude="+exclude)
	}
	files, errFiles := r.others(options, a.operands)
	folders, errFolders := r.others(append(options, "--directory"), a.operands)
	if err := cmp.Or(errFiles, errFolders); err != nil {
		return err
	}
	folders = slices.DeleteFunc(folders, func(name string) bool { return !strings.HasSuffix(name, "/") })
	descends := a.has("-d") || len(a.operands) > 0
	s.deletes = true
	for _, name := range files {
		isRepository := strings.HasSuffix(name, "/")
		holdsIt := func(folder string) bool { return strings.HasPrefix(name, folder) }
		if isRepository && a.count("-f --force") < 2 || !descends && slices.ContainsFunc(folders, holdsIt) {
			continue
		}
		if err := s.deleteTree(filepath.Join(r.top, name)); err != nil {
			return err
		}
	}
	if !descends {
		return nil
	}
	return s.deleteFolders(r, folders)
}

// deleteFolders takes in trees' folders, for their modes and for the empty ones.
func (s *survey) deleteFolders(r repo, trees []string) error {
	for _, tree := range trees {
		err := s.walk(filepath.Join(r.top, tree), func(path string, info fs.FileInfo) error {
			if !info.IsDir() {
				return nil
			}
			return s.delete(path, info)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *survey) gitRm(r repo, a arguments) error {
	if len(a.operands) == 0 {
		return nil
	}
	files, err := r.tracked(a.operands)
	s.deletes = true
	for name := range files {
		err = cmp.Or(err, s.includeParents(r, name), s.deleteTree(filepath.Join(r.top, name)))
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
