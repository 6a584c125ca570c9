package project

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
)

// These read git's files, as gitrepository-layout(5) describes them, since they
// are asked too often to start git each time.

// Conduit's worktrees are in a folder whose name is the repository's plus
// WorktreesSuffix, or else two levels below a folder named WorktreesHome.
const (
	WorktreesSuffix = ".worktrees"
	WorktreesHome   = "conduit-worktrees"
)

// Root returns the directory that stands for the repository that holds dir, and is
// the same from each of its worktrees. That is its main checkout, or for a bare
// repository its folder. Outside a repository it is dir itself.
func Root(dir string) string {
	dir = Checkout(dir)
	gitDir := GitDir(dir)
	if gitDir == "" {
		return dir
	}
	common := CommonDir(dir)
	if common == gitDir && common != dir {
		return dir
	}
	if checkout := coreSetting(common, "worktree"); checkout != "" { // as in a submodule
		return absolute(common, checkout)
	}
	parent := filepath.Dir(common)
	if GitDir(parent) == common {
		return parent
	}
	return common
}

// MainCheckout returns the person's checkout of the repository at root. A bare
// repository has only worktrees, so there it is the one that is named after the
// default branch, or else is on that branch, or else comes first. Conduit's own
// worktrees never count. With none it is root.
func MainCheckout(root string) string {
	common := CommonDir(root)
	if common == "" || common != root && coreSetting(common, "bare") != "true" {
		return root
	}
	defaultBranch := headOf(common)
	var onDefault, first string
	for _, linked := range Worktrees(common) {
		if CheckDir(linked.Dir) != nil || madeByConduit(linked.Dir) {
			continue
		}
		if filepath.Base(linked.Dir) == defaultBranch {
			return linked.Dir
		}
		if headOf(linked.GitDir) == defaultBranch {
			onDefault = linked.Dir
		}
		first = cmp.Or(first, linked.Dir)
	}
	return cmp.Or(onDefault, first, root)
}

func madeByConduit(checkout string) bool {
	folder := filepath.Dir(checkout)
	return strings.HasSuffix(folder, WorktreesSuffix) && filepath.Base(folder) != WorktreesSuffix ||
		filepath.Base(filepath.Dir(folder)) == WorktreesHome
}

// Worktree is a linked checkout, and the directory where git keeps its index and HEAD.
type Worktree struct {
	// Dir is empty if git has not recorded it.
	Dir, GitDir string
}

// Worktrees lists those of the repository whose common directory this is.
func Worktrees(common string) []Worktree {
	entries, _ := os.ReadDir(filepath.Join(common, "worktrees")) // it may have none
	var all []Worktree
	for _, entry := range entries {
		linked := Worktree{GitDir: filepath.Join(common, "worktrees", entry.Name())}
		if link, ok := readPath(linked.GitDir, "gitdir", ""); ok {
			linked.Dir = filepath.Dir(link)
		}
		all = append(all, linked)
	}
	return all
}

// Checkout returns the top of the checkout, worktree or git directory that holds
// dir, or else dir.
func Checkout(dir string) string {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	checkout, _ := findCheckout(dir)
	return cmp.Or(checkout, dir)
}

// Branch returns the branch checked out at dir, the start of a detached commit's
// hash, or "" outside a repository.
func Branch(dir string) string {
	_, gitDir := findCheckout(dir)
	if gitDir == "" {
		return ""
	}
	return headOf(gitDir)
}

func headOf(gitDir string) string {
	head, _ := os.ReadFile(filepath.Join(gitDir, "HEAD"))
	name, symbolic := strings.CutPrefix(strings.TrimSpace(string(head)), "ref: refs/heads/")
	if !symbolic {
		return truncate(name, 7)
	}
	return name
}

func findCheckout(dir string) (checkout, gitDir string) {
	for ; ; dir = filepath.Dir(dir) {
		if gitDir := GitDir(dir); gitDir != "" {
			return dir, gitDir
		}
		if dir == filepath.Dir(dir) {
			return "", ""
		}
	}
}

// GitDir returns the git directory of the checkout or bare repository whose top is
// dir, or "" if dir is neither.
func GitDir(dir string) string {
	gitDir, linked := readPath(dir, ".git", "gitdir: ")
	if !linked {
		gitDir = filepath.Join(dir, ".git")
	}
	if exists(filepath.Join(gitDir, "HEAD")) {
		return gitDir
	}
	for _, bare := range []string{filepath.Join(dir, ".bare"), dir} {
		if exists(filepath.Join(bare, "HEAD")) && exists(filepath.Join(bare, "objects")) {
			return bare
		}
	}
	return ""
}

// CommonDir is GitDir for the directory that all of a repository's worktrees share.
func CommonDir(dir string) string {
	gitDir := GitDir(dir)
	if gitDir == "" {
		return ""
	}
	if common, ok := readPath(gitDir, "commondir", ""); ok {
		return common
	}
	return gitDir
}

// coreSetting returns a value of the [core] section, in the form that git writes.
func coreSetting(gitDir, key string) (value string) {
	for _, file := range []string{"config", "config.worktree"} {
		text, _ := os.ReadFile(filepath.Join(gitDir, file)) // the second is optional
		inCore := false
		for line := range strings.Lines(string(text)) {
			line = strings.TrimSpace(line)
			if strings.HasPrefix(line, "[") {
				inCore = strings.EqualFold(line, "[core]")
			}
			name, rest, _ := strings.Cut(line, "=")
			if inCore && strings.EqualFold(strings.TrimSpace(name), key) {
				value = strings.Trim(strings.TrimSpace(rest), `"`)
			}
		}
	}
	return value
}

// readPath reads a file in dir that holds prefix and a path, perhaps relative to dir.
func readPath(dir, file, prefix string) (string, bool) {
	text, err := os.ReadFile(filepath.Join(dir, file))
	path, ok := strings.CutPrefix(strings.TrimSpace(string(text)), prefix)
	return absolute(dir, path), ok && err == nil && path != ""
}

func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
