package agent

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"conduit/agent/adapter"

	"conduit/internal/api"
	"conduit/store/config"
)

// Kinds that are no particular agent.
const (
	// Shell is the person's own shell, which raises no gates until an agent runs in it.
	Shell = "shell"
	// Exec is any command, guarded by reading its screen.
	Exec = "exec"
	// Dispatcher is Conduit itself, running a workflow for the person.
	Dispatcher = "board"
	// Scripted is the demo's stand-in.
	Scripted = "scripted"
)

// Kind is one entry of the registry: all that Conduit knows of a CLI.
type Kind struct {
	Name, Title string
	Binary      string
	// Install is the command that a person without the binary is shown.
	Install string
	// Requires names the variables without which it cannot work.
	Requires []string
	// Args come before the person's own, after any --model.
	Args  []string
	Model string

	// protocol is nil for a program that has no hook.
	protocol protocol
	// adjust, if set, has a last word on a launch that needs no protocol.
	adjust func(*launch) error
	// interrupt are the keys that end its turn; nil is Ctrl-C.
	interrupt []string
	// asIs are arguments with which it is no session, and is left alone in a shell.
	asIs []string

	syntax syntax

	// box is how to tell that it can take input, if bracketed paste does not.
	box inputBox
	// pastes means that it turns bracketed paste on once it can take input.
	pastes bool
	// quickEnter means that it takes Enter right behind a paste.
	quickEnter bool
	// ownsTurn means that its hook can end a turn, and is ended by an interrupt.
	// For the others Conduit sees to both.
	ownsTurn bool
	// takesEarly means that its hook tells of a prompt as that joins its queue, and
	// tells later that the model has it.
	takesEarly bool
	// yields means that its model may stop waiting for a call that is held.
	yields bool
	// asksFirst means that it never runs a command without asking, so that one on
	// its screen is only talk.
	asksFirst bool
	// native means that Conduit draws its pane, and is told of its dialogs.
	native   bool
	unlisted bool
}

// personal reports whether the pane is the person's own, and so is not watched.
func (k Kind) personal() bool { return k.Name == Shell || k.Name == Dispatcher }

// builtin is the registry. An agent CLI is one entry here, and one file.
var builtin = []Kind{
	claudeKind,
	codexKind,
	geminiKind,
	openCodeKind,
	piKind,
	elyraKind,
	gptOSSKind,
	nemotronKind,
	{Name: Shell, Title: "Your shell"},
	{Name: Exec, Title: "Any command"},
	{Name: Dispatcher, Title: "A workflow's dispatcher", unlisted: true},
	{Name: Scripted, Title: "Scripted stand-in", protocol: scripted{}, ownsTurn: true, unlisted: true},
}

// registry is the built-in kinds, as changed and added to by the settings.
func (f *Fleet) registry() ([]Kind, error) {
	settings, err := f.Settings.Load()
	kinds := slices.Clone(builtin)
	for _, entry := range settings.Agents {
		named := func(name string) int { return slices.IndexFunc(kinds, func(k Kind) bool { return k.Name == name }) }
		switch own, like := named(entry.Name), named(entry.Like); {
		case entry.Name == "", own < 0 && like < 0 && entry.Binary == "", entry.Like != "" && like < 0:
			return builtin, fmt.Errorf("%s: the [[agent]] %q needs a name, and a binary or a known kind to be like", f.Paths.ConfigFile(), entry.Name)
		case own >= 0:
			kinds[own] = kinds[own].with(entry)
		case like >= 0:
			kinds = append(kinds, kinds[like].with(entry))
		default:
			kinds = append(kinds, Kind{Title: entry.Name}.with(entry))
		}
	}
	return kinds, err
}

func (k Kind) with(entry config.AgentKind) Kind {
	k.Name, k.Title = entry.Name, cmp.Or(entry.Title, k.Title)
	k.Binary, k.Install, k.Model = cmp.Or(entry.Binary, k.Binary), cmp.Or(entry.Install, k.Install), cmp.Or(entry.Model, k.Model)
	k.Args = slices.Concat(k.Args, entry.Args)
	if entry.Requires != nil {
		k.Requires = entry.Requires
	}
	return k
}

// findKind needs good settings only for a kind that is not built in.
func (f *Fleet) findKind(name string) (Kind, error) {
	kinds, err := f.registry()
	var names []string
	for _, kind := range kinds {
		if kind.Name == name {
			return kind, nil
		}
		if !kind.unlisted {
			names = append(names, kind.Name)
		}
	}
	return Kind{Name: name}, cmp.Or(err, fmt.Errorf("there is no kind of agent named %q; the kinds are %s", name, strings.Join(names, ", ")))
}

// Kinds lists the registry, and what of it a caller with this environment has.
func (f *Fleet) Kinds(env []string) ([]api.Kind, error) {
	kinds, err := f.registry()
	if err != nil {
		return nil, err
	}
	search := newSearch(f.withoutShims(env), "/")
	var listed []api.Kind
	for _, kind := range kinds {
		if !kind.unlisted {
			listed = append(listed, api.Kind{
				Name: kind.Name, Title: kind.Title, Install: kind.Install,
				Installed: kind.Binary == "" || search.find(kind.Binary) != "",
				Missing:   missingFrom(f.environOf(kind, env), kind.Requires),
			})
		}
	}
	return listed, nil
}

func (k Kind) adapter() adapter.Adapter {
	for i, own := range builtin {
		if own.protocol == k.protocol {
			return adapter.Builtin()[i].Adapter
		}
	}
	return nil
}
