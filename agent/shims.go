package agent

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"conduit/internal/api"
	"conduit/store"
)

// GuestCommand is the hidden command that an agent's name runs in a shell pane.
const GuestCommand = "guest"

func (f *Fleet) shimDir() string { return f.Paths.In("shims") }

// addShims makes each agent's name, typed in this shell, start it with its hook.
// Start-up files often put their own directories first on the PATH, so the common
// shells get functions too. None of the person's files is changed.
func (f *Fleet) addShims(l *launch) error {
	var bash []string
	var zsh, fish strings.Builder
	for _, kind := range builtin {
		if kind.protocol == nil || kind.Binary == "" {
			continue
		}
		shim := filepath.Join(f.shimDir(), kind.Binary)
		script := "#!/bin/sh\nexec " + shellCommand(l.hook[0], GuestCommand, kind.Name, "--socket", f.Paths.Socket(), "--") + ` "$@"` + "\n"
		if old, _ := os.ReadFile(shim); string(old) != script {
			if err := errors.Join(store.WriteFile(shim, []byte(script)), os.Chmod(shim, store.DirMode)); err != nil {
				return err
			}
		}
		bash = append(bash, fmt.Sprintf(`BASH_FUNC_%s%%%%=() { %s "$@"; }`, kind.Binary, shellCommand(shim)))
		fmt.Fprintf(&zsh, "function %s { %s \"$@\" }\n", kind.Binary, shellCommand(shim))
		fmt.Fprintf(&fish, "functions -q %s; or function %[1]s; %s $argv; end\n", kind.Binary, shellCommand(shim))
	}
	l.env = l.env.With("PATH", f.shimDir()+":"+l.env.Get("PATH"))

	switch filepath.Base(l.path) {
	case "bash":
		l.env = append(l.env, bash...)
	case "fish":
		l.prepend("--init-command", fish.String())
	case "zsh":
		restore := "unset ZDOTDIR\n"
		if own := l.env.Get("ZDOTDIR"); own != "" {
			restore = "ZDOTDIR=" + shellCommand(own) + "\n"
		}
		const own = `[[ -r ${ZDOTDIR:-$HOME}/.zshenv ]] && source ${ZDOTDIR:-$HOME}/.zshenv` + "\n"
		l.env = l.env.With("ZDOTDIR", l.scratch)
		_, err := l.write(".zshenv", []byte(restore+zsh.String()+own))
		return err
	}
	return nil
}

// withoutShims undoes addShims, for the agent itself and all that it starts.
func (f *Fleet) withoutShims(env api.Env) api.Env {
	dirs := slices.DeleteFunc(filepath.SplitList(env.Get("PATH")), func(dir string) bool { return dir == f.shimDir() })
	return slices.DeleteFunc(env.With("PATH", strings.Join(dirs, ":")), func(entry string) bool {
		return strings.HasPrefix(entry, "BASH_FUNC_") && strings.Contains(entry, f.shimDir())
	})
}
