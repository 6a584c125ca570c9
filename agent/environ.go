package agent

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// environ is an environment, as "NAME=value" entries.
type environ []string

func (e environ) get(name string) string {
	for _, entry := range slices.Backward(e) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

func (e environ) with(name, value string) environ {
	return append(e.without(name+"="), name+"="+value)
}

// without drops the entries that start with any of the prefixes.
func (e environ) without(prefixes ...string) environ {
	return slices.DeleteFunc(slices.Clone(e), func(entry string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(entry, prefix) })
	})
}

// outerTerminal names what describes the caller's terminal, or the agent that the
// caller runs under, and would be a lie inside a pane.
var outerTerminal = []string{
	"TMUX=", "TMUX_PANE=", "STY=", "ZELLIJ=", "ZELLIJ_PANE_ID=", "ZELLIJ_SESSION_NAME=",
	"TERM_PROGRAM", "TERM_SESSION_ID=", "LC_TERMINAL", "TERMCAP=", "COLUMNS=", "LINES=", "WINDOWID=",
	"KITTY_", "WEZTERM_", "ITERM_", "GHOSTTY_", "ALACRITTY_", "KONSOLE_", "VTE_VERSION=", "WT_SESSION=",
	"CLAUDECODE=", "CLAUDE_CODE_ENTRYPOINT=",
}

// lookPath finds a program as a shell in dir would.
func (e environ) lookPath(name, dir string) (string, bool) {
	places := filepath.SplitList(e.get("PATH"))
	if strings.Contains(name, "/") {
		places = []string{""}
	}
	for _, place := range places {
		path := filepath.Join(place, name)
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && unix.Access(path, unix.X_OK) == nil {
			return path, true
		}
	}
	return "", false
}

// sshAgentLink stays the same while the socket behind it changes with each login.
const sshAgentLink = "ssh-agent.sock"

// FollowSSHAgent points every pane's SSH_AUTH_SOCK at the one in env, if it has one.
func (f *Fleet) FollowSSHAgent(env []string) (link string, ok bool) {
	socket, link := environ(env).get("SSH_AUTH_SOCK"), f.paths.In(sshAgentLink)
	if socket == "" || socket == link {
		return link, socket != ""
	}
	next := link + "." + newID()
	return link, os.Symlink(socket, next) == nil && os.Rename(next, link) == nil
}
