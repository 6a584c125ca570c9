package harmless

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"conduit/gate/rules"
	"conduit/internal/git"
	"conduit/workspace/history/snapshot"
	"conduit/workspace/project"
)

// Throwaway knows the places where programs keep repositories and databases for their own
// purposes: test suites in temporary directories, and agents and package managers in their
// caches. What a script does there is neither held nor saved.
type Throwaway struct {
	Home, TempDir string
	// Kept is as in a Judge.
	Kept []string
}

// toolFolders are those of agents and package managers, under the home.
var toolFolders = strings.Fields(`.cache .local/share .local/state Library/Caches .claude .codex .gemini .copilot .qwen .config/opencode .pi
	.npm .yarn .pnpm-store .bun .deno .nvm .cargo .rustup go/pkg .pyenv .rbenv .asdf .gem .bundle .gradle .m2 .ivy2 .sbt
	.pub-cache .cocoapods .stack .cabal .opam .hex .mix .composer .conan2 .vcpkg .terraform.d .linuxbrew`)

var systemToolFolders = []string{"/opt/homebrew", "/usr/local/Homebrew", "/home/linuxbrew/.linuxbrew"}

// Has reports whether every match is a built-in one that acts only in such a place.
func (t Throwaway) Has(ctx context.Context, matches []rules.Match) bool {
	return !slices.ContainsFunc(matches, func(m rules.Match) bool { return m.Call.Remote || !t.has(ctx, m) })
}

func (t Throwaway) has(ctx context.Context, m rules.Match) bool {
	call, args := m.Call, rules.Values(m.Call.Args)
	operands := slices.DeleteFunc(slices.Clone(args[min(1, len(args)):]), func(arg string) bool { return strings.HasPrefix(arg, "-") })
	switch family, _, _ := strings.Cut(m.Rule, "."); {
	case family == "git" && call.Program() == "git":
		return t.hasRepository(ctx, m)
	case family == "database" && slices.Contains([]string{"sqlite3", "duckdb"}, call.Program()) && len(operands) > 0:
		return t.isTemporary(absolute(call.Dir, operands[0]))
	case m.Rule == "filesystem.rm-recursive":
		return !slices.ContainsFunc(operands, func(path string) bool { return !t.isTemporary(absolute(call.Dir, path)) })
	}
	return false
}

func (t Throwaway) hasRepository(ctx context.Context, m rules.Match) bool {
	args := rules.Values(m.Call.Args)[1:]
	dir, gitDir, workTree := m.Call.Dir, "", ""
	for _, word := range rules.Values(m.Call.Env) {
		if name, value, _ := strings.Cut(word, "="); name == "GIT_DIR" {
			gitDir = value
		} else if name == "GIT_WORK_TREE" {
			workTree = value
		}
	}
	for len(args) > 1 && strings.HasPrefix(args[0], "-") {
		name, value, joined := strings.Cut(args[0], "=")
		args = args[1:]
		if !joined && slices.Contains([]string{"-C", "-c", "--git-dir", "--work-tree"}, name) {
			value = args[0]
			args = args[1:]
		}
		switch name {
		case "-C":
			dir = absolute(dir, value)
		case "--git-dir":
			gitDir = value
		case "--work-tree":
			workTree = value
		}
	}
	places := []string{project.Checkout(dir), project.Root(dir)}
	if gitDir != "" {
		places = []string{absolute(dir, gitDir), absolute(dir, workTree)}
	}
	if gitDir != "" && m.Rule == "git.purge" {
		places = places[:1]
	}
	if strings.HasPrefix(m.Rule, "git.push") {
		places = append(places, pushedTo(ctx, dir, args))
	}
	return !slices.ContainsFunc(places, func(place string) bool { return !t.isTemporary(place) && !t.isCache(ctx, place) })
}

// pushedTo returns the folder of the remote that a push goes to, or "" if that is none.
func pushedTo(ctx context.Context, dir string, args []string) string {
	remote := "origin"
	if i := slices.IndexFunc(args, func(arg string) bool { return arg != "push" && !strings.HasPrefix(arg, "-") }); i >= 0 {
		remote = args[i]
	}
	if url, err := git.Offline(dir, nil).Line(ctx, "remote", "get-url", "--push", "--", remote); err == nil {
		remote = url
	}
	folder := absolute(dir, strings.TrimPrefix(remote, "file://"))
	if project.GitDir(folder) == "" {
		return ""
	}
	return folder
}

// absolute follows the links in as much of a path as exists.
func absolute(dir, path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

func (t Throwaway) isTemporary(path string) bool {
	inTempDir := len(t.TempDir) > 1 && snapshot.Name(filepath.Dir(path)).Within(absolute("/", t.TempDir))
	overlaps := func(kept string) bool {
		isAroundTempDir := inTempDir && snapshot.Name(absolute("/", t.TempDir)).Within(kept) && kept != absolute("/", t.TempDir)
		return !isAroundTempDir && snapshot.Name(path).Within(kept) || snapshot.Name(kept).Within(path)
	}
	return (inTempDir || rules.IsTemporary(path)) && !slices.ContainsFunc(t.Kept, overlaps)
}

// isCache counts a dependency that a build has cloned into its output too.
func (t Throwaway) isCache(ctx context.Context, path string) bool {
	if path == "" {
		return false
	}
	folders := slices.Clone(systemToolFolders)
	for _, name := range toolFolders {
		folders = append(folders, absolute(t.Home, name))
	}
	for _, folder := range folders {
		isProject := func(kept string) bool { return snapshot.Name(kept).Within(folder) && snapshot.Name(path).Within(kept) }
		// One that is a repository itself may be the person's settings.
		if snapshot.Name(filepath.Dir(path)).Within(folder) && !slices.ContainsFunc(t.Kept, isProject) || path == folder && slices.Contains(systemToolFolders, folder) {
			return true
		}
	}
	return snapshot.BuildFolders(ctx, []string{path})[path] != ""
}
