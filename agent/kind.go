package agent

import (
	"fmt"
	"strings"

	"conduit/wire"
)

// Kinds that are no particular agent.
const (
	// Shell is the person's own shell, which raises no gates.
	Shell = "shell"
	// Exec is any command, guarded by reading its screen.
	Exec = "exec"
	// Scripted is the demo's stand-in.
	Scripted = "scripted"
)

// Kind is one entry of the registry: all that Conduit knows of a CLI.
type Kind struct {
	Name, Title string
	Binary      string
	// Install is the command that a person without the binary is shown.
	Install string

	// protocol is nil for a program that has no hook.
	protocol protocol
	// interrupt are the keys that end its turn; nil is Ctrl-C.
	interrupt []string
	// pastes means that it turns bracketed paste on once it can take input.
	pastes bool
	// quickEnter means that it takes Enter right behind a paste.
	quickEnter bool
	unlisted   bool
}

var builtin = []Kind{
	claudeKind,
	{Name: Shell, Title: "Your shell"},
	{Name: Exec, Title: "Any command"},
	{Name: Scripted, Title: "Scripted stand-in", protocol: scripted{}, unlisted: true},
}

func findKind(name string) (Kind, error) {
	var names []string
	for _, kind := range builtin {
		if kind.Name == name {
			return kind, nil
		}
		if !kind.unlisted {
			names = append(names, kind.Name)
		}
	}
	return Kind{}, fmt.Errorf("there is no kind of agent named %q; the kinds are %s", name, strings.Join(names, ", "))
}

// Kinds lists the registry, and what of it a caller with this environment has.
func (f *Fleet) Kinds(env []string) []wire.Kind {
	var kinds []wire.Kind
	for _, kind := range builtin {
		if !kind.unlisted {
			_, found := environ(env).lookPath(kind.Binary, "")
			kinds = append(kinds, wire.Kind{Name: kind.Name, Title: kind.Title, Installed: found || kind.Binary == "", Install: kind.Install})
		}
	}
	return kinds
}
