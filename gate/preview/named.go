package preview

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"conduit/gate"
	"conduit/gate/rules"
	"conduit/workspace/history"
)

// Named is what a call says that it will change.
type Named struct {
	history.Scope
	// Replaced are those of the Paths whose content may be lost.
	Replaced []string
}

// NamedBy lists that for a tool call of an agent that is in at.Dir. It runs no program.
func NamedBy(ctx context.Context, call gate.ToolCall, at rules.Place) (named Named) {
	at.Dir = call.WorkDir(at.Dir)
	switch {
	case call.Unreadable:
	case call.Command != "":
		return namedIn(ctx, call.Command, at)
	default:
		named.Only = call.WritesNothing || len(call.Writes) > 0
		for _, path := range call.Writes {
			if rest, inHome := strings.CutPrefix(path, "~/"); inHome {
				named.add(filepath.Join(at.Home, rest), rules.NamedFile{}) // some tools expand this
			}
			named.add(under(at.Dir, path), rules.NamedFile{})
		}
	}
	return named
}

func namedIn(ctx context.Context, command string, at rules.Place) (named Named) {
	files, only := rules.NamedFiles(command, at)
	named.Only = only
	for _, file := range files {
		if !file.Known || file.Dir == "" && !filepath.IsAbs(file.Value) {
			named.Only = false
			continue
		}
		dirs := []string{file.Dir}
		if file.DirIfCdFails != "" && !exists(file.Dir) {
			dirs = append(dirs, file.DirIfCdFails)
		}
		for _, dir := range dirs {
			names := []string{file.Value}
			if file.Glob {
				names = glob(ctx, dir, file.Value)
			}
			for _, name := range names {
				named.add(under(dir, name), file)
			}
		}
	}
	return named
}

// add takes in a path, and for a link that is written through what it leads to.
func (n *Named) add(path string, file rules.NamedFile) {
	paths := []string{resolveParent(path)}
	if target, err := filepath.EvalSymlinks(path); err == nil && target != paths[0] && !file.Tree {
		paths = append(paths, target)
	}
	for _, path := range paths {
		info, err := os.Lstat(path)
		if isSystemFile(path) || err == nil && info.IsDir() && !file.Tree {
			continue
		}
		n.Paths = append(n.Paths, path)
		if err == nil && !file.Appends {
			n.Replaced = append(n.Replaced, path)
		}
	}
}

func isSystemFile(path string) bool {
	return slices.ContainsFunc([]string{"/dev/", "/proc/", "/sys/"}, func(dir string) bool { return strings.HasPrefix(path, dir) }) &&
		!strings.HasPrefix(path, "/dev/shm/")
}

// resolveParent follows the links above a path, as far as that exists.
func resolveParent(path string) string {
	if located, _ := locate(path); located != "" || !filepath.IsAbs(path) {
		return located
	}
	path = filepath.Clean(path)
	return filepath.Join(resolveParent(filepath.Dir(path)+"/"), filepath.Base(path))
}

// addNamedFiles completes the scope with what the command names, and the tops of what was counted.
func (s *survey) addNamedFiles() {
	named := namedIn(s.ctx, s.command, s.at)
	paths := named.Paths
	for _, f := range s.Files {
		if _, underAnother := s.listed[filepath.Dir(f.Path)]; !underAnother {
			paths = append(paths, f.Path)
		}
	}
	slices.Sort(paths)
	s.Scope.Paths = slices.Compact(paths)
	s.Scope.Only = named.Only
}

// OfWrite is the damage of a file tool's write.
func OfWrite(path string) Damage {
	info, _ := os.Lstat(path) // it may have gone since
	return Damage{Text: joinLines([]string{"Overwrites " + path}), Files: []File{{Path: path, Info: info}}, Scope: history.Scope{Paths: []string{path}}}
}
