// Package worker runs a card's worker as an ordinary pane of the server, so that
// it is watched and gated like any agent.
//
// It follows a worker through restarts of the server. It ends an agent whose turn is
// over, and the whole tree of any worker that outruns its limits. Time at a gate is the
// person's, and does not count.
package worker

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"conduit/internal/api"
)

// Choice is the program that works on cards.
type Choice struct {
	kind string
	// command is the shell command of an exec worker.
	command string
}

const (
	claude = "claude"
	codex  = "codex"
	exec   = "exec"
)

// commandName is what the shell command is called. Its text may hold a secret.
const commandName = "CONDUCTOR_WORKER_CMD"

// Names lists the workers that could run, best first: the shell command if there is one,
// Claude Code and Codex. It fails if there are none.
func Names(command string, kinds []api.Kind) (names []string, err error) {
	if strings.TrimSpace(command) != "" {
		names = append(names, commandName)
	}
	for _, name := range []string{claude, codex} {
		if slices.ContainsFunc(kinds, func(k api.Kind) bool { return k.Name == name && k.Installed }) {
			names = append(names, name)
		}
	}
	if names == nil {
		return nil, errors.New("there is no worker to run the cards; install claude or codex, " +
			"or set CONDUCTOR_WORKER_CMD to a command that reads a brief on its standard input")
	}
	return names, nil
}

// Choose picks the worker with a name, or with none the first of [Names].
func Choose(name, command string, kinds func() ([]api.Kind, error)) (Choice, error) {
	if (name == "" || name == commandName) && strings.TrimSpace(command) != "" {
		return Choice{exec, command}, nil
	}
	known, err := kinds()
	if err != nil {
		return Choice{}, err
	}
	names, err := Names(command, known)
	switch {
	case err != nil:
		return Choice{}, err
	case name == "":
		name = names[0]
	case !slices.Contains(names, name):
		return Choice{}, fmt.Errorf("%q is not a worker that can run here; there is %s", name, strings.Join(names, " and "))
	}
	return Choice{kind: name}, nil
}

// IsAgent reports whether it is an agent CLI, which takes messages and does not exit by itself.
func (c Choice) IsAgent() bool { return c.kind != exec }

func (c Choice) String() string {
	if c.IsAgent() {
		return c.kind
	}
	return "CONDUCTOR_WORKER_CMD" // its text may hold a secret
}

// newAgent hands over the brief. An agent gets it as its first message: in its arguments,
// it would be on the screen before the hook has loaded, and a command that it names would
// be held. Nobody may be there for a worker's own dialogs, so its everyday tools are
// allowed, the others are denied, and Conduit's gate does the holding.
func (c Choice) newAgent(job Job, file string) api.NewAgent {
	n := api.NewAgent{Kind: c.kind, Name: job.Name, Dir: job.Dir, Prompt: job.Brief}
	if api.CheckText(job.Brief) != nil {
		n.Prompt = fmt.Sprintf("Read your brief in the file %s, and follow it.", file)
	}
	switch c.kind {
	case claude:
		n.Args = []string{"--permission-mode", "dontAsk", "--allowedTools", "Bash,Read,Edit,Write,WebFetch,WebSearch", "--add-dir", job.RootDir}
	case codex:
		n.Args = []string{"--sandbox", "workspace-write", "--ask-for-approval", "never", "--add-dir", job.RootDir}
		for _, dir := range job.GitDirs {
			n.Args = append(n.Args, "--add-dir", dir)
		}
	default:
		n.Prompt = ""
		n.Args = []string{"/bin/sh", "-c", `exec /bin/sh -c "$1" <"$2"`, "sh", c.command, file}
	}
	return n
}
