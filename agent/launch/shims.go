package launch

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"conduit/agent/adapter"
	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/store"
)

// ShellAgentCommand is the hidden command that an agent's name runs in a shell pane.
const ShellAgentCommand = "guest"

func (l *Launcher) shimDir() string { return l.Paths.In("shims") }

// addShims makes each agent's name, typed in this shell, start it with its hook.
// Start-up files often put their own directories first on the PATH, so the common
// shells get functions too. None of the person's files is changed.
func (l *Launcher) addShims(launch *adapter.Launch) error {
	var bash []string
	var zsh, fish strings.Builder
	for _, kind := range adapter.Builtin() {
		// A kind with another name, such as gpt-oss, is only one way to run its program.
		if kind.Adapter == nil || kind.Binary != kind.Name {
			continue
		}
		shim := filepath.Join(l.shimDir(), kind.Binary)
		script := "#!/bin/sh\nexec " + textfmt.ShellCommand(launch.Hook[0], ShellAgentCommand, kind.Name, "--socket", l.Paths.Socket(), "--") + ` "$@"` + "\n"
		if old, _ := os.ReadFile(shim); string(old) != script {
			if err := errors.Join(store.WriteFile(shim, []byte(script)), os.Chmod(shim, store.DirMode)); err != nil {
				return err
			}
		}
		bash = append(bash, fmt.Sprintf(`BASH_FUNC_%s%%%%=() { %s "$@"; }`, kind.Binary, textfmt.ShellCommand(shim)))
		fmt.Fprintf(&zsh, "function %s { %s \"$@\" }\n", kind.Binary, textfmt.ShellCommand(shim))
		fmt.Fprintf(&fish, "functions -q %s; or function %[1]s; %s $argv; end\n", kind.Binary, textfmt.ShellCommand(shim))
	}
	launch.Env = launch.Env.With("PATH", l.shimDir()+":"+launch.Env.Get("PATH"))

	switch filepath.Base(launch.Path) {
	case "bash":
		launch.Env = append(launch.Env, bash...)
	case "fish":
		launch.Prepend("--init-command", fish.String())
	case "zsh":
		restore := "unset ZDOTDIR\n"
		if own := launch.Env.Get("ZDOTDIR"); own != "" {
			restore = "ZDOTDIR=" + textfmt.ShellCommand(own) + "\n"
		}
		const own = `[[ -r ${ZDOTDIR:-$HOME}/.zshenv ]] && source ${ZDOTDIR:-$HOME}/.zshenv` + "\n"
		launch.Env = launch.Env.With("ZDOTDIR", launch.Scratch)
		_, err := launch.Write(".zshenv", []byte(restore+zsh.String()+own))
		return err
	}
	return nil
}

// withoutShims undoes addShims, for the agent itself and all that it starts.
func (l *Launcher) withoutShims(env api.Env) api.Env {
	dirs := slices.DeleteFunc(filepath.SplitList(env.Get("PATH")), func(dir string) bool { return dir == l.shimDir() })
	return slices.DeleteFunc(env.With("PATH", strings.Join(dirs, ":")), func(entry string) bool {
		return strings.HasPrefix(entry, "BASH_FUNC_") && strings.Contains(entry, l.shimDir())
	})
}
