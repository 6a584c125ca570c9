// Package launch works out the command that starts an agent: its kind, its program,
// its environment and its hook. It starts no pane.
package launch

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"conduit/agent/adapter"
	"conduit/agent/hook"
	"conduit/gate/rules"
	"conduit/internal/api"
	"conduit/store"
	"conduit/store/config"
	"conduit/workspace/project"
)

// MCPCommand is what agents run as their MCP server.
const MCPCommand = "mcp"

// Launcher prepares launches. It is safe for concurrent use.
type Launcher struct {
	Paths    store.Paths
	Settings *config.Loader
	// ExtraEnv is the variables that the person has set for a kind of agent.
	ExtraEnv func(kind string) []string
	// Hints are those of a project's policy.
	Hints func(projectID string) map[string][]rules.Hint
	// Briefing is what a new agent of a project is told.
	Briefing func(projectID string, hasMCP bool) string
	// PortAt is the port of the worktree that holds a directory, or zero.
	PortAt func(dir string) api.Port

	versions versionCache
}

// Request is an agent to be started, for the first time or again.
type Request struct {
	AgentID, ProjectID string
	Kind               adapter.Kind
	Dir                string
	Args               []string
	// Env is the caller's environment.
	Env api.Env

	// Again means that the agent has run before.
	Again bool
	// Conversation, if set, is to be resumed.
	Conversation string
	// PromptTaken means that any prompt among Args has been taken already.
	PromptTaken bool
	// Credentials names the variables that the first launch had.
	Credentials []string
}

// ScratchDir holds the files that are injected into an agent's launches.
func (l *Launcher) ScratchDir(agentID string) string { return l.Paths.In("launch", agentID) }

// Check refuses a request that lacks its directory, its program or a key.
func (l *Launcher) Check(r Request) error {
	_, err := l.plain(r)
	return err
}

// Prepare returns the launch with its hook. It may run the agent's program to ask it something.
func (l *Launcher) Prepare(r Request) (*adapter.Launch, error) {
	launch, err := l.plain(r)
	if err != nil {
		return nil, err
	}
	launch.Version = l.versions.of(r.Kind, launch.Path, launch.Env)
	launch.GuardWarning = r.Kind.UpdateAdvice(launch.Version)
	launch.StateFromHook = launch.Version.Before(r.Kind.Versions.ReportsState)
	switch {
	case r.Kind.Name == adapter.Shell:
		err = errors.Join(l.addShims(launch), l.addLogin(launch))
	case r.Kind.Adapter != nil:
		err = r.Kind.Adapter.Inject(launch)
	}
	if err == nil && !r.Kind.Personal() && r.Kind.Name != "" {
		err = l.addCommandGuard(launch, r.ProjectID)
	}
	if err != nil {
		return nil, fmt.Errorf("set up %s: %w", r.Kind.Title, err)
	}
	return launch, nil
}

// plain returns the launch before anything is injected.
func (l *Launcher) plain(r Request) (*adapter.Launch, error) {
	if err := project.CheckDir(r.Dir); err != nil {
		return nil, err
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	kind := r.Kind
	env := l.environOf(kind, r.Env)
	port := l.PortAt(r.Dir)
	launch := &adapter.Launch{
		Args:         slices.Concat(kind.Args, r.Args),
		Dir:          r.Dir,
		Env:          port.In(l.paneEnviron(env)).With("PWD", r.Dir),
		Port:         port,
		Conversation: r.Conversation,
		Again:        r.Again,
		Hook:         []string{self, hook.Command, kind.Name, "--socket", l.Paths.Socket()},
		MCP:          []string{self, MCPCommand, "--socket", l.Paths.Socket()},
		Briefing:     func(hasMCP bool) string { return l.Briefing(r.ProjectID, hasMCP) },
		Scratch:      l.ScratchDir(r.AgentID),
	}
	if (r.PromptTaken || r.Conversation != "") && !kind.Syntax.RunsOnce(launch.Args) {
		launch.Args = kind.Syntax.WithoutPrompt(launch.Args)
	}
	launch.Prompted = kind.Syntax.HasPrompt(launch.Args)
	launch.Replays = r.Conversation != "" && !launch.Prompted || kind.Syntax.OnlyResumes(launch.Args)
	if kind.Model != "" {
		model := launch.TakeFlag("--model")
		launch.Prepend("--model", cmp.Or(model, kind.Model))
	}
	if err := findProgram(launch, kind, self); err != nil {
		return nil, err
	}
	if missing := missingFrom(env, kind.Requires); len(missing) > 0 {
		return nil, fmt.Errorf("%s needs %s, which is not set here; run `export %s=…` and try again", kind.Title, strings.Join(missing, " and "), missing[0])
	}
	if missing := missingFrom(env, r.Credentials); len(missing) > 0 {
		launch.Warning = "resumed without " + strings.Join(missing, ", ") + ", which it first had"
	}
	return launch, nil
}

func findProgram(launch *adapter.Launch, kind adapter.Kind, self string) error {
	name := kind.Binary
	switch kind.Name {
	case adapter.Shell:
		name = cmp.Or(launch.Env.Get("SHELL"), "/bin/sh")
	case adapter.Scripted, adapter.Dispatcher:
		name = self
	case adapter.Exec:
		if len(launch.Args) == 0 {
			return errors.New("exec needs a command: conduit new exec -- COMMAND [ARGS…]")
		}
		name = launch.Args[0]
		launch.Args = launch.Args[1:]
	}
	search := newSearch(launch.Env, launch.Dir)
	launch.Path = search.find(name)
	switch {
	case launch.Path != "":
		launch.Env = search.environFor(name, launch.Path)
		return nil
	case kind.Install != "":
		return fmt.Errorf("%s is not installed: there is no %q on your PATH; install it with `%s`", kind.Title, name, kind.Install)
	}
	return fmt.Errorf("there is no program %q that can be run; check its name, its mode and your PATH", name)
}
