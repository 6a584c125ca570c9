package agent

import (
	"os"
	"slices"
	"strings"

	"conduit/internal/api"
)

// outerTerminal names what describes the caller's terminal, or the agent that the
// caller runs under, and would be a lie inside a pane.
var outerTerminal = []string{
	"TMUX=", "TMUX_PANE=", "STY=", "ZELLIJ=", "ZELLIJ_PANE_ID=", "ZELLIJ_SESSION_NAME=",
	"TERM_PROGRAM", "TERM_SESSION_ID=", "LC_TERMINAL", "TERMCAP=", "COLUMNS=", "LINES=", "WINDOWID=",
	"KITTY_", "WEZTERM_", "ITERM_", "GHOSTTY_", "ALACRITTY_", "KONSOLE_", "VTE_VERSION=", "WT_SESSION=",
	"CLAUDECODE=", "CLAUDE_CODE_ENTRYPOINT=",
}

// missingFrom returns those of the names that are not set.
func missingFrom(e api.Env, names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return e.Get(name) != "" })
}

// credentialsIn returns the names, not the values, of what looks as if an agent
// could need it to reach its model.
func credentialsIn(e api.Env) (names []string) {
	for _, entry := range e {
		name, _, _ := strings.Cut(entry, "=")
		for _, ending := range []string{"_KEY", "_TOKEN", "_BASE_URL", "_API_BASE", "AWS_PROFILE", "_USE_BEDROCK", "_USE_VERTEX"} {
			if strings.HasSuffix(name, ending) {
				names = append(names, name)
			}
		}
	}
	return names
}

// sshAgentLink stays the same while the socket behind it changes with each login.
const sshAgentLink = "ssh-agent.sock"

// FollowSSHAgent points every pane's SSH_AUTH_SOCK at the one in env, if it has one.
func (f *Fleet) FollowSSHAgent(env []string) (link string, ok bool) {
	socket, link := api.Env(env).Get("SSH_AUTH_SOCK"), f.Paths.In(sshAgentLink)
	if socket == "" || socket == link {
		return link, socket != ""
	}
	next := link + "." + newID()
	return link, os.Symlink(socket, next) == nil && os.Rename(next, link) == nil
}
