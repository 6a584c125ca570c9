package adapter

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"conduit/agent/hook"
	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/store"
)

// mcpName is what agents call Conduit's MCP server.
const mcpName = "conduit"

// ScreenIsRead is in each warning that a hook has not loaded.
const ScreenIsRead = "so its screen is read"

// Launch is a program about to be started.
type Launch struct {
	Path string
	Args []string
	Dir  string
	Env  api.Env
	// Port is that of the worktree that holds Dir, and is in Env too.
	Port api.Port
	// Version is that of the program at Path.
	Version Version

	// Conversation, if set, is to be resumed.
	Conversation string
	// Again means that this agent has run before.
	Again bool
	// Hook is the command that reaches this server. With --gate it waits for a ruling.
	Hook []string
	// MCP is the command that serves the team's tools.
	MCP []string
	// Briefing tells the agent of its team. Most are told by their hook instead.
	Briefing func(hasMCP bool) string
	// Scratch is a private directory for injected files.
	Scratch string

	// HookVerified means that the hook is known to load, before it has been heard from.
	HookVerified bool
	// NoMCP means that the agent refuses MCP servers from its command line.
	NoMCP bool
	// GuardFolder holds the shims on its PATH, if it has any.
	GuardFolder string
	// Sandboxed means that its commands run where no shim can reach the server.
	Sandboxed bool
	// Prompted means that the arguments start a turn.
	Prompted bool
	// Replays means that the arguments only open an earlier conversation.
	Replays bool
	// Warning is what the person should know about this launch.
	Warning string
	// GuardWarning says why its guard is weaker than it could be, for as long as it runs.
	GuardWarning string
	// StateFromHook means that this version does not report its state as later ones do.
	StateFromHook bool
}

// reportCommand tells the server of an event, and never gets in the agent's way.
func (l *Launch) reportCommand() string { return textfmt.ShellCommand(l.Hook...) + " || true" }

// resultCommand tells the server of a tool's result. It prints nothing, since agents
// add a hook's output to the result or show it. What the hook leaves unread of a
// result that is too large is drained, so that the agent's write does not fail.
func (l *Launch) resultCommand() string {
	return textfmt.ShellCommand(l.Hook...) + " >/dev/null 2>&1 || cat >/dev/null || true"
}

// questionCommand waits for the person's answer. If it fails, the agent's own dialog remains.
func (l *Launch) questionCommand() string { return textfmt.ShellCommand(l.Hook...) + " --gate || true" }

// gateCommand asks the server about a tool call. Agents take status 2 with a
// message as a refusal, and most other failures as leave to go on.
func (l *Launch) gateCommand() string {
	return textfmt.ShellCommand(l.Hook...) + " --gate || { echo 'Conduit could not check this call, so it was not run.' >&2; exit 2; }"
}

// hookFor returns the command for an event, and how long the agent is to wait for it.
func (l *Launch) hookFor(event EventKind) (command string, timeout time.Duration) {
	switch event {
	case ToolCall:
		return l.gateCommand(), hook.AgentTimeout
	case ToolResult:
		return l.resultCommand(), 2 * hook.ReportTimeout
	}
	return l.reportCommand(), 2 * hook.ReportTimeout
}

// mcpServer is an entry under mcpServers, as most agents write it.
type mcpServer struct {
	Command string   `json:"command"`
	Args    []string `json:"args"`
	Trust   bool     `json:"trust,omitempty"`
	// DirectTools has Elyra offer each tool by its name, and not through a proxy tool.
	DirectTools bool `json:"directTools,omitempty"`
}

// addMCPServer puts the team's tools beside any servers that the settings have. It fills
// in the server's command.
func (l *Launch) addMCPServer(settings *jsonObject, server mcpServer) error {
	server.Command = l.MCP[0]
	server.Args = l.MCP[1:]
	return within(settings, "mcpServers", func(servers *jsonObject) error {
		set(servers, mcpName, server)
		return nil
	})
}

// Write puts a private file beside the launch's others.
func (l *Launch) Write(name string, content []byte) (path string, err error) {
	path = filepath.Join(l.Scratch, name)
	return path, store.WriteFile(path, content)
}

// Prepend puts arguments in front of the others.
func (l *Launch) Prepend(args ...string) { l.Args = append(args, l.Args...) }

// TakeFlag removes a flag, under any of its names, and returns its last value.
func (l *Launch) TakeFlag(names ...string) (value string) {
	var rest []string
	for i := 0; i < len(l.Args); i++ {
		name, joined, hasValue := strings.Cut(l.Args[i], "=")
		switch {
		case !slices.Contains(names, name):
			rest = append(rest, l.Args[i])
		case hasValue:
			value = joined
		case i+1 < len(l.Args) && !strings.HasPrefix(l.Args[i+1], "-"):
			i++
			value = l.Args[i]
		}
	}
	l.Args = rest
	return value
}

// dropSwitch removes flags that take no value.
func (l *Launch) dropSwitch(names ...string) {
	l.Args = slices.DeleteFunc(l.Args, func(arg string) bool { return slices.Contains(names, arg) })
}
