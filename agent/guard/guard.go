// Package guard is the command guard: a shim on an agent's PATH for each installed program
// that a rule names, so that what a script starts is judged too.
//
// A shim is a few lines of sh. It starts Conduit only if the arguments could match, and
// then execs the real program, so input, signals and the exit status are the program's own.
// Builds record the paths of programs, so a folder of shims is never deleted, and a shim
// that is not on the PATH only execs.
package guard

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"conduit/gate/rules"
	"conduit/internal/api"
	"conduit/store"
)

// binSuffix ends the path of every folder of shims, whichever Conduit has made it.
const binSuffix = "/guarded-bin"

// Folder holds the shims for one project and one set of installed programs.
type Folder string

// FolderFor names the folder for agents with this PATH.
func FolderFor(paths store.Paths, projectID, path string) Folder {
	programs := slices.Sorted(maps.Keys(installed(path, rules.Hints())))
	sum := sha256.Sum256([]byte(strings.Join(programs, " ")))
	return Folder(paths.In("guard", fmt.Sprintf("%s-%x", projectID, sum[:4])))
}

func (f Folder) bin() string { return string(f) + binSuffix }

// neverShimmed run every script, and the shims themselves.
var neverShimmed = []string{"sh", "bash", "dash", "zsh", "env", "conduit"}

// installed returns where each of some programs is on a PATH.
func installed(path string, programs map[string][]rules.Hint) map[string]string {
	found := map[string]string{}
	for _, dir := range searchPath(path) {
		folder, err := os.Open(dir)
		if err != nil {
			continue
		}
		names, _ := folder.Readdirnames(-1) // what it could read is all that a shell would find
		folder.Close()
		for _, name := range names {
			if programs[name] != nil && found[name] == "" && !slices.Contains(neverShimmed, name) && isProgram(filepath.Join(dir, name)) {
				found[name] = dir
			}
		}
	}
	return found
}

func isProgram(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && unix.Access(path, unix.X_OK) == nil
}

// searchPath leaves out shims, and folders that depend on where a program stands.
func searchPath(path string) []string {
	return slices.DeleteFunc(filepath.SplitList(path), func(dir string) bool { return strings.HasSuffix(dir, binSuffix) || !filepath.IsAbs(dir) })
}

// Stamp changes when a program is added to a PATH.
func Stamp(path string) (stamp string) {
	for _, dir := range searchPath(path) {
		if info, err := os.Stat(dir); err == nil {
			stamp += fmt.Sprint(info.ModTime().UnixNano(), " ")
		}
	}
	return stamp
}

// Write brings the shims up to date. Ask is the command that gives a verdict on the words after it.
func (f Folder) Write(path string, hints map[string][]rules.Hint, ask []string) error {
	if strings.Contains(string(f), ":") {
		return fmt.Errorf("%s cannot be on a PATH, since it has a colon", f)
	}
	var err error
	for program, dir := range installed(path, hints) {
		err = errors.Join(err, writeIfChanged(filepath.Join(f.bin(), program), shim{f.bin(), program, dir, hints[program], ask}.script()))
	}
	for name, script := range f.startUpFiles() {
		err = errors.Join(err, writeIfChanged(filepath.Join(string(f), name), script))
	}
	return err
}

// writeIfChanged replaces a script in one step. It does not sync, since each launch checks it again.
func writeIfChanged(path, script string) error {
	if old, _ := os.ReadFile(path); string(old) == script {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), store.DirMode); err != nil {
		return err
	}
	next, err := os.CreateTemp(filepath.Dir(path), ".new")
	if err != nil {
		return err
	}
	defer os.Remove(next.Name())
	_, err = next.WriteString(script)
	if err := errors.Join(err, next.Chmod(store.DirMode), next.Close()); err != nil {
		return err
	}
	return os.Rename(next.Name(), path)
}

// The person's own values of BASH_ENV and ZDOTDIR are passed on in these.
const (
	ownBashEnv = "CONDUIT_BASH_ENV"
	ownZdotdir = "CONDUIT_ZDOTDIR"
)

// Environ puts the shims first on the PATH. A login shell resets that, and start-up files
// put their own folders first, so bash and zsh are made to put them there again.
func (f Folder) Environ(env api.Env) api.Env {
	env = Without(env)
	env = env.With("PATH", f.bin()+":"+env.Get("PATH"))
	env = env.With(ownBashEnv, env.Get("BASH_ENV")).With("BASH_ENV", escapeExpansions(string(f))+"/bash_env")
	if filepath.Base(env.Get("SHELL")) == "zsh" {
		env = env.With(ownZdotdir, env.Get("ZDOTDIR")).With("ZDOTDIR", string(f))
	}
	return env
}

// escapeExpansions is for the value of BASH_ENV, which bash expands.
func escapeExpansions(path string) string {
	return strings.NewReplacer(`\`, `\\`, "$", `\$`, "`", "\\`").Replace(path)
}

// Without undoes Environ.
func Without(env api.Env) api.Env {
	dirs := slices.DeleteFunc(filepath.SplitList(env.Get("PATH")), func(dir string) bool { return strings.HasSuffix(dir, binSuffix) })
	env = env.With("PATH", strings.Join(dirs, ":"))
	for name, own := range map[string]string{"BASH_ENV": ownBashEnv, "ZDOTDIR": ownZdotdir} {
		if !slices.ContainsFunc(env, func(entry string) bool { return strings.HasPrefix(entry, own+"=") }) {
			continue
		}
		value := env.Get(own)
		env = env.Without(own+"=", name+"=")
		if value != "" {
			env = env.With(name, value)
		}
	}
	return env
}
