package agent

import (
	"os"
	"slices"
	"strings"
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

// missing returns those of the names that are not set.
func (e environ) missing(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return e.get(name) != "" })
}

// credentials returns the names, not the values, of what looks as if an agent
// could need it to reach its model.
func (e environ) credentials() (names []string) {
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
	socket, link := environ(env).get("SSH_AUTH_SOCK"), f.Paths.In(sshAgentLink)
	if socket == "" || socket == link {
		return link, socket != ""
	}
	next := link + "." + newID()
	return link, os.Symlink(socket, next) == nil && os.Rename(next, link) == nil
}
