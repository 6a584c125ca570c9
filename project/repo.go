package project

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
)

// These read git's files, as gitrepository-layout(5) describes them, since they
// are asked too often to start git each time.

// Root returns the main checkout of the repository that holds dir, also from one
// of its worktrees, or else dir itself.
func Root(dir string) string {
	dir = Checkout(dir)
	checkout, gitDir := findCheckout(dir)
	if checkout == "" {
		return dir
	}
	common, isWorktree := readPath(gitDir, "commondir", "")
	switch {
	case !isWorktree:
		return checkout
	case filepath.Base(common) == ".git":
		return filepath.Dir(common)
	}
	return common // a bare repository
}

// Checkout returns the top of the checkout or worktree that holds dir, or else dir.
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
	head, _ := os.ReadFile(filepath.Join(gitDir, "HEAD")) // found a moment ago
	name, symbolic := strings.CutPrefix(strings.TrimSpace(string(head)), "ref: refs/heads/")
	if !symbolic {
		return truncate(name, 7)
	}
	return name
}

func findCheckout(dir string) (checkout, gitDir string) {
	for ; ; dir = filepath.Dir(dir) {
		gitDir, linked := readPath(dir, ".git", "gitdir: ")
		if !linked {
			gitDir = filepath.Join(dir, ".git")
		}
		if _, err := os.Stat(filepath.Join(gitDir, "HEAD")); err == nil {
			return dir, gitDir
		}
		if dir == filepath.Dir(dir) {
			return "", ""
		}
	}
}

// readPath reads a file in dir that holds prefix and a path, perhaps relative to dir.
func readPath(dir, file, prefix string) (string, bool) {
	text, err := os.ReadFile(filepath.Join(dir, file))
	path, ok := strings.CutPrefix(strings.TrimSpace(string(text)), prefix)
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	return filepath.Clean(path), ok && err == nil
}
