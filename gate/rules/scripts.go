package rules

import (
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"conduit/gate/rules/packagejson"
)

// Script is a script of a package.json.
type Script struct {
	Name   string
	File   string // from the agent's directory, if it lies under that
	Source string
	Caller *Script // the script that runs this one, if any does
	RunBy  []Word  // the command line that runs it
}

// packageScripts walks the scripts that c runs, if it is a package manager or a script runner.
func (w *walker) packageScripts(c *command) {
	a := newArgv(c.Args)
	if launched := launchedRunner(a); launched.tool != "" {
		a = launched
	}
	if a.tool == "concurrently" {
		w.concurrently(c, a)
		return
	}
	r := scriptsRunBy(a)
	if len(r.names) == 0 {
		return
	}
	for _, p := range w.packagesFor(r) {
		hooks := r.hooks && (!r.yarn || !w.packages.UsesModernYarn(p))
		for _, name := range r.namesIn(p) {
			if hooks {
				w.packageScript(c, p, "pre"+name, nil)
			}
			w.packageScript(c, p, name, r.args)
			if hooks {
				w.packageScript(c, p, "post"+name, nil)
			}
		}
	}
}

// launchedRunner returns the script runner that a package manager starts, as in "pnpm turbo build".
func launchedRunner(a argv) argv {
	inner := newArgv(a.args)
	if oneOf(a.tool, "pnpm yarn bun") && oneOf(inner.tool, "turbo lerna npm-run-all run-s run-p concurrently") {
		return inner
	}
	return argv{}
}

// namesIn returns the scripts of p that are asked for.
func (r scriptRequest) namesIn(p *packagejson.Package) (names []string) {
	for _, wanted := range r.names {
		if _, ok := p.Scripts[wanted]; ok {
			names = append(names, wanted)
		} else if r.patterns {
			names = append(names, slices.DeleteFunc(slices.Sorted(maps.Keys(p.Scripts)), func(name string) bool { return !matchesTask(wanted, name) })...)
		}
	}
	return names
}

// matchesTask matches as npm-run-all does: * stops at a colon, and ** does not.
func matchesTask(pattern, name string) bool {
	if strings.Contains(pattern, "**") {
		return matchWord(strings.Replace(pattern, "**", "*", 1), name)
	}
	ok, _ := path.Match(strings.ReplaceAll(pattern, ":", "/"), strings.ReplaceAll(name, ":", "/"))
	return ok
}

// packagesFor returns the packages in which the scripts would run.
func (w *walker) packagesFor(r scriptRequest) []*packagejson.Package {
	dir := w.startingDir(r.dirs)
	if dir == "" {
		return nil
	}
	var packages []*packagejson.Package
	if r.members || r.root {
		workspace := w.packages.WorkspaceOf(dir)
		if r.root && workspace.Root != nil {
			packages = append(packages, workspace.Root)
		}
		if r.members {
			packages = append(packages, workspace.Select(r.filters, dir)...)
		}
		if workspace.Root != nil || len(r.filters) > 0 {
			return packages
		}
	}
	if written, ok := w.files[path.Join(dir, packagejson.FileName)]; ok && written.Value != "" {
		return append(packages, packagejson.Parse(dir, []byte(written.Value)))
	}
	if _, err := os.Stat(dir); err != nil {
		return nil
	}
	if p := w.packages.Nearest(dir); p != nil {
		packages = append(packages, p)
	}
	return packages
}

// startingDir returns the folder on this machine in which a manager looks for its package, or "".
func (w *walker) startingDir(changes []Word) (dir string) {
	if w.at.TextOnly || w.remote {
		return ""
	}
	w.subshell(func() {
		_, writesManifest := w.file(literal(packagejson.FileName))
		if _, err := os.Stat(w.dir); err != nil && w.dirIfCdFails != "" && w.dir != "" && !writesManifest {
			w.dir = w.dirIfCdFails
		}
		for _, to := range changes {
			w.chdir(to)
		}
		dir = w.dir
	})
	return dir
}

// packageScript walks one script, in its package's folder.
func (w *walker) packageScript(c *command, p *packagejson.Package, name string, args []Word) {
	s := &Script{
		Name: name, Source: p.Scripts[name], Caller: w.inScript, RunBy: c.Args,
		File: strings.TrimPrefix(path.Join(p.Dir, packagejson.FileName), w.at.Dir+"/"),
	}
	if s.Source == "" || s.isCalledByItself() {
		return
	}
	w.subshell(func() {
		w.inherit()
		w.funcs = nil
		w.params = []Word{}
		w.via = append(slices.Clip(w.via), c.Args)
		w.inScript = s
		w.dir = p.Dir
		w.dirIfCdFails = ""
		w.script(s.Source+quoteWords(args), Word{})
	})
}

func (s *Script) isCalledByItself() bool {
	for caller := s.Caller; caller != nil; caller = caller.Caller {
		if caller.Name == s.Name && caller.File == s.File {
			return true
		}
	}
	return false
}

// quoteWords writes words as shell source, with a space before each.
func quoteWords(words []Word) string {
	var source strings.Builder
	for _, word := range words {
		quoted, err := syntax.Quote(word.Value, syntax.LangBash)
		if err != nil || !word.Known || word.Glob {
			quoted = `"$argument"`
		}
		source.WriteString(" " + quoted)
	}
	return source.String()
}

// concurrently walks each of its commands. One such as npm:build:* names scripts.
func (w *walker) concurrently(c *command, a argv) {
	const valueFlags = "-n --names -c --prefix-colors -p --prefix -m --max-processes -s --success -t --timestamp-format --restart-tries --restart-after"
	for _, code := range a.operands(valueFlags) {
		w.subshell(func() {
			w.via = append(slices.Clip(w.via), c.Args)
			manager, script, _ := strings.Cut(code.Value, ":")
			switch {
			case !oneOf(manager, "npm pnpm yarn bun"):
				w.script(code.Value, Word{})
			case strings.Contains(script, "*"):
				w.run(c.Text, literals([]string{"run-p", strings.Replace(script, "*", "**", 1)}), Word{})
			default:
				w.script(manager+" run "+script, Word{})
			}
		})
	}
}
