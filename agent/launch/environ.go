package launch

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"conduit/agent/adapter"
	"conduit/agent/guard"
	"conduit/internal/api"
)

// outerTerminal names what describes the caller's terminal, or the agent that the
// caller runs under, and would be a lie inside a pane.
var outerTerminal = []string{
	"TMUX=", "TMUX_PANE=", "STY=", "ZELLIJ=", "ZELLIJ_PANE_ID=", "ZELLIJ_SESSION_NAME=",
	"TERM_PROGRAM", "TERM_SESSION_ID=", "LC_TERMINAL", "TERMCAP=", "COLUMNS=", "LINES=", "WINDOWID=",
	"KITTY_", "WEZTERM_", "ITERM_", "GHOSTTY_", "ALACRITTY_", "KONSOLE_", "VTE_VERSION=", "WT_SESSION=",
	"CONDUIT_SHIM=", "CLAUDECODE=", "CLAUDE_CODE_ENTRYPOINT=",
}

// missingFrom returns those of the names that are not set.
func missingFrom(e api.Env, names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return e.Get(name) != "" })
}

// CredentialsIn returns the names, not the values, of what looks as if an agent
// could need it to reach its model.
func CredentialsIn(e api.Env) (names []string) {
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
func (l *Launcher) FollowSSHAgent(env []string) (link string, ok bool) {
	socket := api.Env(env).Get("SSH_AUTH_SOCK")
	link = l.Paths.In(sshAgentLink)
	if socket == "" || socket == link {
		return link, socket != ""
	}
	next := link + "." + rand.Text()
	return link, os.Symlink(socket, next) == nil && os.Rename(next, link) == nil
}

// environOf lays the person's variables for a kind over the caller's.
func (l *Launcher) environOf(kind adapter.Kind, caller api.Env) api.Env {
	for _, entry := range l.ExtraEnv(kind.Name) {
		name, value, _ := strings.Cut(entry, "=")
		caller = caller.With(name, value)
	}
	return caller
}

func (l *Launcher) paneEnviron(caller api.Env) api.Env {
	env := guard.Without(l.withoutShims(caller)).Without(outerTerminal...).With("TERM", "xterm-256color").With("COLORTERM", "truecolor")
	if link, ok := l.FollowSSHAgent(caller); ok {
		env = env.With("SSH_AUTH_SOCK", link)
	}
	if self, err := os.Executable(); err == nil && lookPath("conduit", env.Get("PATH"), "/") == "" {
		env = env.With("PATH", env.Get("PATH")+":"+filepath.Dir(self)) // agents are told to run it
	}
	if env.Get("CONDUIT_HOME") != "" {
		env = env.With("CONDUIT_HOME", l.Paths.Config) // it may have been relative
	}
	return env
}
