package rules

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// caches are directories and files that tools make again by themselves.
const caches = "node_modules __pycache__ .pytest_cache .mypy_cache .ruff_cache .tox .nox .hypothesis " +
	".ipynb_checkpoints .cache .parcel-cache .turbo .next .nuxt .svelte-kit .vite .angular .sass-cache " +
	".eslintcache .nyc_output .gradle .dart_tool .terragrunt-cache .zig-cache .pnpm-store _cacache " +
	"DerivedData .DS_Store .coverage package-lock.json yarn.lock pnpm-lock.yaml"

// isCache reports whether p is a well-known cache, or lies in one.
func isCache(p string) bool {
	p = path.Clean(p)
	if oneOf(path.Ext(p), ".pyc .pyo .egg-info .tsbuildinfo") || strings.HasSuffix(p, ".py[co]") ||
		strings.HasPrefix(p, "/var/lib/apt/lists") || strings.HasPrefix(p, "/var/cache/") ||
		strings.Contains(p+"/", "/.gradle/caches/") || strings.Contains("/"+p+"/", "/tmp/cache/") {
		return true
	}
	for name := range strings.SplitSeq(p, "/") {
		if oneOf(name, caches) {
			return true
		}
	}
	return false
}

// temporaryPath stands for whatever mktemp and its like would make.
const temporaryPath = "$TMPDIR/tmp.XXXXXXXXXX"

// IsTemporary reports whether p lies under a directory for temporary files.
func IsTemporary(p string) bool {
	p = strings.TrimPrefix(p, "/private")
	// Each user of macOS has /var/folders/XX/YYYY/T.
	if names := strings.SplitN(p, "/", 7); len(names) == 7 && strings.HasPrefix(p, "/var/folders/") {
		return names[5] == "T"
	}
	return strings.HasPrefix(p, "/tmp/") || strings.HasPrefix(p, "/var/tmp/") || strings.HasPrefix(p, "$TMPDIR/")
}

// isTemporaryTemplate reports whether mktemp would make its file in the temporary directory.
func isTemporaryTemplate(c *command) bool {
	if dir, ok := c.value("-p"); ok {
		return IsTemporary(dir.Value + "/")
	}
	template := c.operands("")
	return len(template) == 0 || c.has("-t") || IsTemporary(template[0].Value)
}

// disposable reports whether deleting the path loses nothing of worth: it is a
// cache, or is written as a temporary path, and has no part of the project in it.
func (c *command) disposable(word Word) bool {
	if word.origin == foundDisposable {
		return !strings.Contains(word.Value, "..")
	}
	p := word.Value
	if rest, ok := strings.CutPrefix(p, "$TMPDIR/"); ok {
		p = "/tmp/" + rest
	} else if c.dirIsCertain && !path.IsAbs(p) && !strings.HasPrefix(p, "$") {
		p = c.Dir + "/" + p
	}
	p = path.Clean(p)
	if c.Remote {
		return isCache(p) || IsTemporary(p)
	}
	// macOS's /tmp is a link to /private/tmp.
	p = strings.TrimPrefix(p, "/private")
	for _, kept := range c.at.keptFolders() {
		kept = strings.TrimPrefix(path.Clean(kept), "/private")
		if inner, ok := strings.CutPrefix(p, kept+"/"); ok {
			return isCache(inner)
		}
		if wild := strings.IndexAny(p, "*?[${"); wild >= 0 && strings.HasPrefix(kept, p[:wild]) && path.IsAbs(p) {
			return isCache(p[wild:])
		}
		if within(kept, p) {
			return false
		}
	}
	return isCache(p) || IsTemporary(p)
}

// keptFolders hold work, even where they lie in a temporary directory.
func (at *Place) keptFolders() (folders []string) {
	if project := cmp.Or(at.Project, at.Dir); len(project) > 1 {
		folders = append(folders, project, project+".worktrees")
	}
	if len(at.Home) > 1 && IsTemporary(at.Home) {
		folders = append(folders, at.Home)
	}
	return folders
}

// anyNotDisposable reports whether any of the paths is not disposable.
func (c *command) anyNotDisposable(paths []Word) bool {
	return slices.ContainsFunc(paths, func(p Word) bool { return p.Value != "" && !c.disposable(p) })
}

// sourceExtensions mark files that people write, and that builds seldom do.
const sourceExtensions = "go jsx ts tsx py rb rs java kt swift c h cc cpp hpp cs php ex exs sh sql md scss vue svelte tf ipynb proto"

// isBroadGlob reports whether a word matches all of a folder's files, or all its source
// files of one type, and those are not disposable.
func (c *command) isBroadGlob(word Word) bool {
	name := baseName(word.Value)
	extension, byKind := strings.CutPrefix(name, "*.")
	return word.Glob && (name == "*" || byKind && oneOf(extension, "* "+sourceExtensions)) && !c.disposable(word)
}

// within reports whether p is dir or lies under it. Both are clean.
func within(p, dir string) bool {
	rest, ok := strings.CutPrefix(p, dir)
	return ok && (rest == "" || rest[0] == '/' || dir == "/")
}

// isDisk reports whether p is a block device.
func isDisk(p string) bool {
	name, ok := strings.CutPrefix(path.Clean(p), "/dev/")
	if !ok {
		return false
	}
	for prefix := range strings.FieldsSeq("sd hd vd xvd nvme mmcblk disk rdisk md dm- mapper/ loop nbd zvol/ vg ada da0 mtd $") {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return false
}
