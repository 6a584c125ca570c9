// Package worker runs a card's worker as an ordinary pane of the server, so that
// it is watched and gated like any agent.
//
// It follows a worker through restarts of the server, and ends the whole tree of
// one that outruns its limits. Time at a gate is the person's, and does not count.
package worker

import (
	"errors"
	"fmt"
	"path/filepath"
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

func (c Choice) String() string {
	switch c.kind {
	case claude:
		return "claude -p"
	case codex:
		return "codex exec"
	}
	return "CONDUCTOR_WORKER_CMD" // its text may hold a secret
}

// maxArgument is well under the 128 KB that Linux allows one argument.
const maxArgument = 100 << 10

// args hand over the brief. A pane's standard input is its terminal, so an agent
// gets the brief as an argument. Nobody can answer a worker's own dialogs, so its
// everyday tools are allowed, and Conduit's gate does the holding.
func (c Choice) args(job Job, file string) []string {
	brief := job.Brief
	if len(brief) > maxArgument || strings.ContainsRune(brief, 0) {
		brief = fmt.Sprintf("Read your brief in the file %s, and follow it.", file)
	}
	switch c.kind {
	case claude:
		return []string{"--allowedTools", "Bash,Read,Edit,Write,WebFetch,WebSearch", "-p", brief}
	case codex:
		return []string{"exec", "--skip-git-repo-check", "--sandbox", "workspace-write", "--add-dir", filepath.Dir(job.Receipt), "--", brief}
	}
	return []string{"/bin/sh", "-c", `exec /bin/sh -c "$1" <"$2"`, "sh", c.command, file}
}
