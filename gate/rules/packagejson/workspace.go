package packagejson

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// maxFolders is how many folders are looked at for the members of a workspace.
const maxFolders = 500

// Workspace is a root package and its members.
type Workspace struct {
	Root    *Package
	Members []*Package
}

// WorkspaceOf returns the workspace that dir lies in. Its Root is nil if there is none.
func (r *Reader) WorkspaceOf(dir string) Workspace {
	for _, dir := range upward(dir) {
		root := r.In(dir)
		var pnpm struct{ Packages []string }
		text, _ := readFile(filepath.Join(dir, "pnpm-workspace.yaml"))
		_ = yaml.Unmarshal(text, &pnpm) // pnpm runs nothing if this is broken
		switch {
		case len(pnpm.Packages) > 0 && root == nil:
			return r.workspace(&Package{Dir: dir}, pnpm.Packages)
		case len(pnpm.Packages) > 0:
			return r.workspace(root, pnpm.Packages)
		case root != nil && len(root.workspaces) > 0:
			return r.workspace(root, root.workspaces)
		}
	}
	return Workspace{}
}

func (r *Reader) workspace(root *Package, patterns []string) Workspace {
	var search folderSearch
	var excluded []string
	for _, pattern := range patterns {
		if rest, negated := strings.CutPrefix(pattern, "!"); negated {
			excluded = append(excluded, path.Join(root.Dir, rest))
		} else {
			search.find(root.Dir, strings.Split(path.Clean(pattern), "/"))
		}
	}
	w := Workspace{Root: root}
	for _, dir := range search.found {
		if slices.ContainsFunc(excluded, func(pattern string) bool { return matches(pattern, dir) }) {
			continue
		}
		if p := r.In(dir); p != nil && !slices.Contains(w.Members, p) {
			w.Members = append(w.Members, p)
		}
	}
	return w
}

// folderSearch expands patterns of folders.
type folderSearch struct {
	found   []string
	visited int
}

func (s *folderSearch) find(dir string, pattern []string) {
	s.visited++
	switch {
	case s.visited > maxFolders:
		return
	case len(pattern) == 0:
		s.found = append(s.found, dir)
		return
	case !strings.Contains(pattern[0], "*"):
		s.find(filepath.Join(dir, pattern[0]), pattern[1:])
		return
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		name := entry.Name()
		if !entry.IsDir() || name == "node_modules" || name[0] == '.' || !matches(pattern[0], name) {
			continue
		}
		child := filepath.Join(dir, name)
		s.find(child, pattern[1:])
		// Below a package there is only its source, which would use up the search.
		if _, err := os.Stat(filepath.Join(child, FileName)); err != nil && pattern[0] == "**" {
			s.find(child, pattern)
		}
	}
}

// Select returns the members that filters choose, or all for no filter. A filter is a
// pattern for a name, or for a folder from dir, and "!" before it leaves those out.
// The packages that "..." adds by their dependencies are not followed.
func (w Workspace) Select(filters []string, dir string) []*Package {
	var wanted, unwanted []string
	for _, filter := range filters {
		if rest, negated := strings.CutPrefix(filter, "!"); negated {
			unwanted = append(unwanted, rest)
		} else {
			wanted = append(wanted, filter)
		}
	}
	return slices.DeleteFunc(slices.Clone(w.Members), func(p *Package) bool {
		chooses := func(filter string) bool { return p.isChosenBy(filter, dir) }
		return len(wanted) > 0 && !slices.ContainsFunc(wanted, chooses) || slices.ContainsFunc(unwanted, chooses)
	})
}

func (p *Package) isChosenBy(filter, dir string) bool {
	filter = strings.Trim(strings.ReplaceAll(filter, "...", ""), "{}^")
	folder := filter
	if !path.IsAbs(folder) {
		folder = path.Join(dir, filter)
	}
	// pnpm lets a name go without its scope, and npm takes a folder for the packages in it.
	return matches(filter, p.Name) || filter == path.Base(p.Name) || matches(folder, p.Dir) || folder == path.Dir(p.Dir)
}

// matches reports whether text fits a pattern in which * stands for any text.
func matches(pattern, text string) bool {
	const slash = "\x00" // path.Match would not let * cross a slash
	ok, _ := path.Match(strings.ReplaceAll(pattern, "/", slash), strings.ReplaceAll(text, "/", slash))
	return ok
}
