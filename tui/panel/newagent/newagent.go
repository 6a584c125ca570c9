// Package newagent is the dialog that starts an agent.
package newagent

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"mvdan.cc/sh/v3/shell"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/tui/client"
	"conduit/tui/keymap"
	"conduit/tui/panel"
	"conduit/tui/widget"
)

// Options say where the dialog opens, and how it starts an agent.
type Options struct {
	// Project is the ID of the project to offer first.
	Project string
	// Dir, if set, is where the agent starts; there is then no choice of project.
	Dir    string
	Memory *Memory
	// Start arranges for done to be called with the outcome, and closes the dialog.
	Start func(n api.NewAgent, done func(error)) tea.Cmd
}

// Panel is the dialog. What was typed stays in it if the start is refused.
type Panel struct {
	host    panel.Host
	options Options

	kinds    []api.Kind
	projects []api.Project
	list     widget.List

	name, args, prompt, base *widget.Field
	project, worktree        *widget.Choice
	form                     widget.Form
	// recalled is whose remembered values the form shows.
	recalled struct{ kind, project string }

	starting bool
	err      error
	// text is the note under the form.
	text widget.Text
}

// New returns the dialog, and the command that fetches its kinds of agent.
func New(host panel.Host, o Options) (*Panel, tea.Cmd) {
	p := &Panel{
		host: host, options: o, projects: host.World().Projects,
		name:     widget.NewField("Name       ", "chosen for you"),
		args:     widget.NewField("Arguments  ", "none"),
		prompt:   widget.NewProseField("Prompt     ", ""),
		project:  &widget.Choice{Keys: host.Keys(), Label: "Project    "},
		worktree: &widget.Choice{Keys: host.Keys(), Label: "Worktree   ", Values: []string{"no", "yes"}},
		base:     widget.NewField("Base       ", "the current branch"),
	}
	at := indexOf(p.projects, o.Project)
	if len(p.projects) == 0 || o.Dir != "" && at < 0 {
		// The server finds the project by the directory.
		p.projects = []api.Project{{}}
	}
	for _, project := range p.projects {
		p.project.Values = append(p.project.Values, host.Qualify(project.Name))
	}
	p.project.Current = max(at, 0)
	p.refresh()
	return p, client.Call(host.Server(), api.ListKinds, rpc.None{}, func(kinds []api.Kind, err error) tea.Cmd {
		slices.SortStableFunc(kinds, func(a, b api.Kind) int { return cmp.Compare(readinessOf(a), readinessOf(b)) })
		p.kinds = kinds
		p.err = err
		p.list.Current = max(slices.IndexFunc(kinds, func(k api.Kind) bool { return k.Name == o.Memory.Kind }), 0)
		p.refresh()
		return nil
	})
}

// readiness orders the kinds.
type readiness int

const (
	ready readiness = iota
	lacksVariables
	notInstalled
)

func readinessOf(kind api.Kind) readiness {
	switch {
	case !kind.Installed:
		return notInstalled
	case len(kind.Missing) > 0:
		return lacksVariables
	}
	return ready
}

func (p *Panel) kind() api.Kind {
	if len(p.kinds) == 0 {
		return api.Kind{}
	}
	return p.kinds[p.list.Current]
}

func (p *Panel) chosenProject() api.Project { return p.projects[p.project.Current] }

func (p *Panel) inWorktree() bool { return p.worktree.Current == 1 }

// refresh fits the form to the chosen kind and project. What is remembered never
// replaces arguments that the person has just typed.
func (p *Panel) refresh() {
	memory := p.options.Memory
	kind := p.kind().Name
	project := p.chosenProject().ID
	if kind != p.recalled.kind && p.args.Value() == memory.Args[p.recalled.kind] {
		p.args.SetValue(memory.Args[kind])
	}
	defaults := memory.Defaults[project]
	if project != p.recalled.project {
		p.worktree.Current = 0
		if defaults.Worktree {
			p.worktree.Current = 1
		}
		p.base.SetValue(defaults.Base)
	}
	p.recalled.kind = kind
	p.recalled.project = project
	p.prompt.Placeholder = "what to do first"
	if defaults.Prompt != "" {
		p.prompt.Placeholder = "last: " + defaults.Prompt
	}

	p.form.Controls = []widget.Control{p.name, p.args, p.prompt}
	if p.choosesProject() {
		p.form.Controls = append(p.form.Controls, p.project)
	}
	p.form.Controls = append(p.form.Controls, p.worktree)
	if p.inWorktree() {
		p.form.Controls = append(p.form.Controls, p.base)
	}
}

func (p *Panel) choosesProject() bool { return p.options.Dir == "" && p.chosenProject().ID != "" }

// recallablePrompt returns the last prompt, while it can be recalled.
func (p *Panel) recallablePrompt() string {
	if p.form.Active() != p.prompt || p.prompt.Value() != "" {
		return ""
	}
	return p.options.Memory.Defaults[p.chosenProject().ID].Prompt
}

// Update implements panel.Panel.
func (p *Panel) Update(msg tea.Msg) tea.Cmd {
	defer p.refresh()
	switch action := widget.Action(p.host.Keys(), msg); {
	case action == widget.Cancel:
		p.host.Close(p)
	case p.starting:
	case action == widget.Accept:
		return p.start()
	case p.err != nil && (action == widget.PageUp || action == widget.PageDown):
		p.text.Scroll(action)
	case widget.Moves(action):
		p.list.Move(action, len(p.kinds))
		p.err = nil
	case action == widget.Next:
		p.form.Step(1)
	case action == widget.Previous:
		p.form.Step(-1)
	case action == widget.Right && !typed(msg) && p.recallablePrompt() != "":
		p.prompt.SetValue(p.recallablePrompt())
	default:
		p.form.Active().Update(msg)
	}
	return nil
}

func typed(msg tea.Msg) bool {
	key, pressed := msg.(tea.KeyPressMsg)
	return pressed && key.Text != ""
}

func (p *Panel) start() tea.Cmd {
	if len(p.kinds) == 0 {
		return nil
	}
	args, err := splitArguments(p.args.Value())
	p.err = err
	if err != nil {
		return nil
	}
	n := api.NewAgent{
		Kind: p.kind().Name, Name: strings.TrimSpace(p.name.Value()), Project: p.chosenProject().ID, Dir: p.options.Dir,
		Prompt: p.prompt.Value(), Args: args, Worktree: p.inWorktree(),
	}
	if n.Worktree {
		n.Base = strings.TrimSpace(p.base.Value())
	}
	p.starting = true
	return p.options.Start(n, func(err error) {
		p.starting = false
		p.err = err
		if err == nil {
			p.options.Memory.remember(n, p.args.Value(), p.host.World().Projects)
		}
	})
}

// splitArguments reads words as a shell would, but runs nothing.
func splitArguments(line string) ([]string, error) {
	args, err := shell.Fields(line, nil)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("the arguments cannot be read: %w", err),
			errors.New("quote them as in a shell; for a pipeline use sh -c '…'"))
	}
	return args, nil
}

// Hints implements panel.Panel.
func (p *Panel) Hints() []keymap.Hint {
	keys := p.host.Keys()
	if p.starting {
		return []keymap.Hint{keys.Hint(widget.Cancel, "close; it goes on starting")}
	}
	hints := []keymap.Hint{keys.Hint(widget.Accept, "start")}
	if p.form.Choosing() {
		hints = append(hints, widget.LeftRight(keys, "change"))
	} else if p.recallablePrompt() != "" {
		hints = append(hints, keys.Hint(widget.Right, "use the last"))
	}
	return append(hints, keys.Hint(widget.Next, "next field"), widget.UpDown(keys, "kind"), keys.Hint(widget.Cancel, "cancel"))
}
