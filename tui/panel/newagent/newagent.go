// Package newagent is the dialog that starts an agent, or several on one prompt.
package newagent

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"mvdan.cc/sh/v3/shell"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/tui/client"
	"conduit/tui/panel"
	"conduit/tui/widget"
)

// Options say where the dialog opens, and how it starts agents.
type Options struct {
	// Project is the ID of the project to offer first.
	Project string
	// Dir, if set, is where the agent starts; there is then no choice of project.
	Dir    string
	Memory *Memory
	// Start arranges for done to be called with the outcome, and closes the dialog. The
	// group may have a single kind.
	Start func(dialog panel.Panel, g api.NewGroup, done func(error)) tea.Cmd
	// Open puts a panel in place of the one that is open.
	Open func(panel.Panel)
}

// Panel is the dialog. What was typed stays in it if the start is refused.
type Panel struct {
	host    panel.Host
	options Options

	// The keyboard goes from the prompt to the kinds, and then through the form.
	prompt  *widget.TextArea
	kinds   kindList
	form    widget.Form
	onKinds bool

	name, args, folder, branch, base *widget.Field
	project, permissions, worktree   *widget.Choice
	// projects and modes are what the values of those choices stand for.
	projects []api.Project
	modes    []api.Permissions
	// facts has what the server has said of each site so far.
	facts map[api.Site]api.SiteFacts
	// shown is what the form was last fitted to.
	shown fitted

	// accepted means that Enter came before the server's answers, and waits for them.
	accepted bool
	starting bool
	err      error
	// text is the note under the form.
	text widget.Text
}

// New returns the dialog, and the command that fetches what it can offer.
func New(host panel.Host, o Options) (*Panel, tea.Cmd) {
	p := &Panel{
		host: host, options: o, prompt: widget.NewTextArea(), facts: map[api.Site]api.SiteFacts{},
		name:        widget.NewField("Name         ", ""),
		args:        widget.NewField("Arguments    ", "none"),
		project:     &widget.Choice{Keys: host.Keys(), Label: "Project      "},
		folder:      widget.NewField("Folder       ", "such as ~/code/blog"),
		permissions: &widget.Choice{Keys: host.Keys(), Label: "Permissions  "},
		worktree:    &widget.Choice{Keys: host.Keys(), Label: "Worktree     "},
		branch:      widget.NewField("Branch       ", "a new one, or one to take up"),
		base:        widget.NewField("Base         ", ""),
	}
	p.form.Blurred = true
	p.project.Clicked = p.inspect
	p.offerProjects(host.World().Projects, o.Project)
	p.refresh()
	return p, p.load()
}

func (p *Panel) load() tea.Cmd {
	return tea.Batch(p.inspect(), client.Call(p.host.Server(), api.ListKinds, rpc.None{}, func(kinds []api.Kind, err error) tea.Cmd {
		if len(p.kinds.all) == 0 {
			p.kinds.offer(kinds, p.options.Memory.Kind)
		}
		return p.answered(err)
	}))
}

// informed reports whether the server has said all that a start depends on. No default is
// guessed before that, or an agent could start in the person's own checkout.
func (p *Panel) informed() bool {
	_, inspected := p.facts[p.site()]
	return inspected && len(p.kinds.all) > 0
}

// answered follows each of the server's answers.
func (p *Panel) answered(err error) tea.Cmd {
	p.refresh()
	switch {
	case err != nil:
		p.err = err
		p.accepted = false
	case p.accepted && p.informed():
		return p.accept()
	}
	return nil
}

func (p *Panel) accept() tea.Cmd {
	if p.addsProject() {
		return p.addProject()
	}
	if !p.informed() {
		p.accepted = true
		return p.load() // the first try may have failed
	}
	p.accepted = false
	g, err := p.request()
	p.err = err
	if err != nil {
		return nil
	}
	p.starting = true
	return p.options.Start(p, g, func(err error) {
		p.starting = false
		p.err = err
		if err == nil {
			p.options.Memory.remember(g, p.args.Value(), p.remembered(g), slices.Concat(p.host.World().Projects, p.projects))
		}
	})
}

func (p *Panel) request() (api.NewGroup, error) {
	args, err := splitArguments(p.args.Value())
	g := api.NewGroup{NewAgent: api.NewAgent{
		Name: strings.TrimSpace(p.name.Value()), Project: p.site().Project, Dir: p.site().Dir,
		Prompt: strings.TrimSpace(p.prompt.Value()), Args: args, Permissions: p.mode(), Worktree: p.inWorktree(),
	}}
	for _, kind := range p.kinds.chosen() {
		g.Kinds = append(g.Kinds, kind.Name)
	}
	if g.Worktree {
		g.Branch = strings.TrimSpace(p.branch.Value())
		g.Base = strings.TrimSpace(p.base.Value())
	}
	return g, err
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
