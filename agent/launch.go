package agent

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"conduit/agent/hook"
	"conduit/internal/api"
	"conduit/store"
	"conduit/workspace/project"
)

// MCPCommand is what agents run as their MCP server.
const MCPCommand = "mcp"

// mcpName is what agents call that server.
const mcpName = "conduit"

// launch is a program about to be started.
type launch struct {
	path string
	args []string
	dir  string
	env  api.Env
	// conversation, if set, is to be resumed.
	conversation string
	// again means that this agent has run before.
	again bool

	// verified means that the hook is known to load, before it has been heard from.
	verified bool
	// noMCP means that the agent refuses MCP servers from its command line.
	noMCP bool
	// prompted means that the arguments start a turn, and replays that they only
	// open an earlier conversation.
	prompted, replays bool
	// warning is what the person should know about this launch.
	warning string

	// hook is the command that reaches this server, without its mode.
	hook []string
	// mcp is the command that serves the team's tools.
	mcp []string
	// briefing tells the agent of its team. Most are told by their hook instead.
	briefing func(hasMCP bool) string
	// scratch is a private directory for injected files.
	scratch string
}

// preflight checks that the agent can start, and finds its program.
func (f *Fleet) preflight(r record, kind Kind, env api.Env) (*launch, error) {
	if err := project.CheckDir(r.Dir); err != nil {
		return nil, err
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	env = f.environOf(kind, env)
	l := &launch{
		args: slices.Concat(kind.Args, r.Args), dir: r.Dir, conversation: r.Conversation, again: r.Run.PID != 0,
		env:      f.paneEnviron(env).With("PWD", r.Dir),
		hook:     []string{self, hook.Command, kind.Name, "--socket", f.Paths.Socket()},
		mcp:      []string{self, MCPCommand, "--socket", f.Paths.Socket()},
		briefing: func(hasMCP bool) string { return f.Briefing(r.ProjectID, hasMCP) },
		scratch:  f.scratchDir(r.ID),
	}
	if (r.Prompted || r.Conversation != "") && !hasAny(l.args, kind.syntax.oneShots) {
		l.args = kind.syntax.withoutPrompt(l.args)
	}
	l.prompted = kind.syntax.hasPrompt(l.args)
	l.replays = r.Conversation != "" && !l.prompted || kind.syntax.onlyResumes(l.args)
	if kind.Model != "" {
		l.prepend("--model", cmp.Or(l.takeFlag("--model"), kind.Model))
	}
	if err := l.findProgram(kind, self); err != nil {
		return nil, err
	}
	if missing := missingFrom(env, kind.Requires); len(missing) > 0 {
		return nil, fmt.Errorf("%s needs %s, which is not set here; run `export %s=…` and try again", kind.Title, strings.Join(missing, " and "), missing[0])
	}
	if missing := missingFrom(env, r.Credentials); len(missing) > 0 {
		l.warning = "resumed without " + strings.Join(missing, ", ") + ", which it first had"
	}
	return l, nil
}

// prepare works out how to start the agent. It may run the agent's program, so no
// lock is held around it.
func (f *Fleet) prepare(r record, kind Kind, env api.Env) (*launch, error) {
	l, err := f.preflight(r, kind, env)
	switch {
	case err != nil:
		return nil, err
	case kind.Name == Shell:
		err = f.addShims(l)
	case kind.protocol != nil:
		err = kind.protocol.inject(l)
	case kind.adjust != nil:
		err = kind.adjust(l)
	}
	if err != nil {
		return nil, fmt.Errorf("set up %s: %w", kind.Title, err)
	}
	return l, nil
}

func (f *Fleet) scratchDir(id string) string { return f.Paths.In("launch", id) }

// environOf lays the person's variables for a kind over the caller's.
func (f *Fleet) environOf(kind Kind, caller api.Env) api.Env {
	for _, entry := range f.ExtraEnv(kind.Name) {
		name, value, _ := strings.Cut(entry, "=")
		caller = caller.With(name, value)
	}
	return caller
}

func (f *Fleet) paneEnviron(caller api.Env) api.Env {
	env := f.withoutShims(caller).Without(outerTerminal...).With("TERM", "xterm-256color").With("COLORTERM", "truecolor")
	if link, ok := f.FollowSSHAgent(caller); ok {
		env = env.With("SSH_AUTH_SOCK", link)
	}
	if self, err := os.Executable(); err == nil && lookPath("conduit", env.Get("PATH"), "/") == "" {
		env = env.With("PATH", env.Get("PATH")+":"+filepath.Dir(self)) // agents are told to run it
	}
	if env.Get("CONDUIT_HOME") != "" {
		env = env.With("CONDUIT_HOME", f.Paths.Config) // it may have been relative
	}
	return env
}

func (l *launch) findProgram(kind Kind, self string) error {
	name := kind.Binary
	switch kind.Name {
	case Shell:
		name = cmp.Or(l.env.Get("SHELL"), "/bin/sh")
	case Scripted, Dispatcher:
		name = self
	case Exec:
		if len(l.args) == 0 {
			return errors.New("exec needs a command: conduit new exec -- COMMAND [ARGS…]")
		}
		name, l.args = l.args[0], l.args[1:]
	}
	search := newSearch(l.env, l.dir)
	switch l.path = search.find(name); {
	case l.path != "":
		l.env = search.environFor(name, l.path)
		return nil
	case kind.Install != "":
		return fmt.Errorf("%s is not installed: there is no %q on your PATH; install it with `%s`", kind.Title, name, kind.Install)
	}
	return fmt.Errorf("there is no program %q that can be run; check its name, its mode and your PATH", name)
}

// reportCommand tells the server of an event, and never gets in the agent's way.
func (l *launch) reportCommand() string { return shellCommand(l.hook...) + " || true" }

// questionCommand waits for the person's answer. If it fails, the agent's own dialog remains.
func (l *launch) questionCommand() string { return shellCommand(l.hook...) + " --gate || true" }

// gateCommand asks the server about a tool call. Agents take status 2 with a
// message as a refusal, and most other failures as leave to go on.
func (l *launch) gateCommand() string {
	return shellCommand(l.hook...) + " --gate || { echo 'Conduit could not check this call, so it was not run.' >&2; exit 2; }"
}

// mcpServer is an entry under mcpServers, as most agents write it.
type mcpServer struct {
	Command string   `json:"command"`
	Args    []string `json:"args"`
	Trust   bool     `json:"trust,omitempty"`
}

// addMCPServer puts the team's tools beside any servers that the settings have.
func (l *launch) addMCPServer(settings *jsonObject, trust bool) error {
	return within(settings, "mcpServers", func(servers *jsonObject) error {
		set(servers, mcpName, mcpServer{l.mcp[0], l.mcp[1:], trust})
		return nil
	})
}

func (l *launch) write(name string, content []byte) (path string, err error) {
	path = filepath.Join(l.scratch, name)
	return path, store.WriteFile(path, content)
}

func (l *launch) prepend(args ...string) { l.args = append(args, l.args...) }

// takeFlag removes a flag, under any of its names, and returns its last value.
func (l *launch) takeFlag(names ...string) (value string) {
	var rest []string
	for i := 0; i < len(l.args); i++ {
		name, joined, hasValue := strings.Cut(l.args[i], "=")
		switch {
		case !slices.Contains(names, name):
			rest = append(rest, l.args[i])
		case hasValue:
			value = joined
		case i+1 < len(l.args) && !strings.HasPrefix(l.args[i+1], "-"):
			i++
			value = l.args[i]
		}
	}
	l.args = rest
	return value
}

// dropSwitch removes flags that take no value.
func (l *launch) dropSwitch(names ...string) {
	l.args = slices.DeleteFunc(l.args, func(arg string) bool { return slices.Contains(names, arg) })
}
