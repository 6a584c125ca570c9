package rules

import (
	"bufio"
	"os"
	"path"
	"slices"
	"strings"

	"conduit/workspace/project"
)

// gitDir returns the folder in which a git command would work, if that is in a checkout
// that can be looked at. Otherwise it returns "".
func (c *command) gitDir() string {
	if c.at.TextOnly || c.Remote || c.Dir == "" {
		return ""
	}
	dir := c.Dir
	options, _ := readOptions(c.args, gitValueFlags)
	for _, opt := range options {
		switch {
		case oneOf(opt.name, "--git-dir --work-tree"), opt.name == "-C" && !opt.value.Known:
			return ""
		case opt.name == "-C" && path.IsAbs(opt.value.Value):
			dir = opt.value.Value
		case opt.name == "-C":
			dir = path.Join(dir, opt.value.Value)
		}
	}
	if _, err := os.Stat(dir); err != nil || project.GitDir(project.Checkout(dir)) == "" {
		return ""
	}
	return dir
}

// hasRef reports whether the repository of dir has any of the refs, loose or packed.
func hasRef(dir string, refs ...string) bool {
	common := project.CommonDir(project.Checkout(dir))
	isFile := func(name string) bool {
		info, err := os.Stat(path.Join(common, name))
		return err == nil && info.Mode().IsRegular()
	}
	// Without this check, "refs/heads/../../HEAD" would be found.
	refs = slices.DeleteFunc(refs, func(ref string) bool { return ref != path.Clean(ref) })
	if slices.ContainsFunc(refs, isFile) {
		return true
	}
	if !isFile("packed-refs") {
		return false
	}
	packed, err := os.Open(path.Join(common, "packed-refs"))
	if err != nil {
		return false
	}
	defer packed.Close()
	for lines := bufio.NewScanner(packed); lines.Scan(); {
		if _, ref, _ := strings.Cut(lines.Text(), " "); slices.Contains(refs, ref) {
			return true
		}
	}
	return false
}

func checkoutDiscards(c *command) bool {
	verb, a := c.gitVerb()
	if verb != "checkout" || c.has("-f", "--force", "--pathspec-from-file") || len(a.after("--").args) > 0 {
		return true
	}
	if c.has("-b", "-B", "--orphan", "-t", "--track", "--detach") {
		return false
	}
	operands := a.operands("--conflict")
	return len(operands) > 1 || len(operands) == 1 && !a.contains("--") && c.checksOutPath(operands[0])
}

// checksOutPath reports whether git checkout would take its one operand as a path. Git
// prefers a branch or a tag, and a path that is not there has no content to lose.
func (c *command) checksOutPath(name Word) bool {
	dir := c.gitDir()
	if dir == "" || !name.Known {
		return looksLikeFile(name)
	}
	if strings.ContainsAny(name.Value, "*?[") || strings.HasPrefix(name.Value, ":") {
		return true // no ref has these in its name
	}
	file := name.Value
	if !path.IsAbs(file) {
		file = dir + "/" + file
	}
	_, err := os.Lstat(file)
	return err == nil && !hasRef(dir, "refs/heads/"+name.Value, "refs/tags/"+name.Value, "refs/remotes/"+name.Value)
}

// looksLikeFile guesses from its spelling whether a word is a path and not a branch.
func looksLikeFile(w Word) bool {
	name := baseName(w.Value)
	if strings.HasPrefix(w.Value, ".") || strings.HasPrefix(w.Value, ":/") || name == "" || strings.Contains(name, "*") ||
		oneOf(name, "Makefile Dockerfile Gemfile LICENSE") || w.origin == found {
		return true
	}
	top, _, _ := strings.Cut(w.Value, "/")
	if oneOf(top, "feature feat fix bugfix hotfix chore release dependabot renovate origin upstream") {
		return false
	}
	if oneOf(top, "src app lib internal pkg cmd packages apps tests spec public assets scripts config vendor") {
		return true
	}
	dot := strings.LastIndexByte(name, '.')
	return dot >= 0 && oneOf(name[dot+1:], sourceExtensions+" mod sum js mjs cjs json lock txt yml yaml toml xml html css ini cfg env csv gitignore")
}

// resetsBranch reports whether git would point a branch that exists at another commit.
// With no disk to look at, it reports only a move back, as to HEAD~2.
func resetsBranch(c *command) bool {
	verb, a := c.gitVerb()
	operands := a.operands("-B -C --force-create --conflict")
	name, _ := a.value("-B -C --force-create")
	renames := verb == "branch" && c.has("-M", "-C", "-m", "-c", "--move", "--copy")
	if verb == "branch" {
		operands = a.operands("")
		if len(operands) == 0 {
			return false
		}
		name = operands[0]
		if renames {
			name = operands[len(operands)-1]
		}
		operands = operands[1:]
	}
	dir := c.gitDir()
	if dir == "" || !name.Known {
		return len(operands) > 0 && strings.ContainsAny(operands[0].Value, "~^")
	}
	staysPut := len(operands) == 0 && project.Branch(dir) == name.Value
	return !staysPut && hasRef(dir, "refs/heads/"+name.Value)
}
