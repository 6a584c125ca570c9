// Package newagent is the dialog that starts an agent.
package newagent

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"mvdan.cc/sh/v3/shell"

	"conduit/tui/keymap"
	"conduit/tui/link"
	"conduit/tui/look"
	"conduit/tui/panel"
	"conduit/tui/widget"
	"conduit/wire"
)

// Panel is the dialog. What was typed stays in it if the start is refused.
type Panel struct {
	host    panel.Host
	project wire.Project

	kinds              []wire.Kind
	list               widget.List
	name, args, prompt *widget.Field
	form               widget.Form

	starting bool
	fault    error
}

// New returns the dialog, and the command that fetches its kinds of agent.
func New(host panel.Host, project wire.Project) (*Panel, tea.Cmd) {
	p := &Panel{
		host:    host,
		project: project,
		name:    widget.NewField("Name       ", "chosen for you"),
		args:    widget.NewField("Arguments  ", "none"),
		prompt:  widget.NewField("Prompt     ", "what to do first"),
	}
	p.form.Fields = []*widget.Field{p.name, p.args, p.prompt}
	return p, link.Call(host.Server(), wire.ListKinds, wire.None{}, func(kinds []wire.Kind, err error) tea.Cmd {
		missing := func(k wire.Kind) bool { return !k.Installed }
		p.kinds = slices.DeleteFunc(slices.Clone(kinds), missing)
		p.kinds = append(p.kinds, slices.DeleteFunc(kinds, func(k wire.Kind) bool { return k.Installed })...)
		p.fault = err
		return nil
	})
}

// Update implements panel.Panel.
func (p *Panel) Update(msg tea.Msg) tea.Cmd {
	switch action := widget.Action(p.host.Keys(), msg); action {
	case widget.Up, widget.Down, widget.PageUp, widget.PageDown:
		p.list.Move(action, len(p.kinds))
		p.fault = nil
	case widget.Next:
		p.form.Step(1)
	case widget.Previous:
		p.form.Step(-1)
	case widget.Accept:
		return p.start()
	case widget.Cancel:
		p.host.Close(p)
	default:
		p.form.Update(msg)
	}
	return nil
}

func (p *Panel) start() tea.Cmd {
	if p.starting || len(p.kinds) == 0 {
		return nil
	}
	args, err := splitArguments(p.args.Value())
	if p.fault = err; err != nil {
		return nil
	}
	p.starting = true
	return link.Call(p.host.Server(), wire.StartAgent, wire.NewAgent{
		Kind:    p.kinds[p.list.Current].Name,
		Name:    strings.TrimSpace(p.name.Value()),
		Project: p.project.ID,
		Prompt:  p.prompt.Value(),
		Args:    args,
	}, func(agent wire.Agent, err error) tea.Cmd {
		if p.starting, p.fault = false, err; err == nil {
			p.host.Close(p)
			p.host.Focus(agent.ID)
		}
		return nil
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

// Draw implements panel.Panel.
func (p *Panel) Draw(c look.Canvas) {
	dialog := widget.Dialog{Title: look.Join(" in ", "New agent", wire.VisibleLine(p.project.Name)), Width: 66}
	note := p.note(c.Theme, dialog.Room(c))
	// The note has two rows even when empty, so that the dialog holds still.
	below := 1 + len(p.form.Fields) + 1 + max(len(note), 2)
	inside := dialog.Draw(c, len(p.kinds)+below)
	listed := max(inside.Height()-below, 1)
	p.list.Draw(inside.Rows(0, listed), len(p.kinds), p.drawKind, func() tea.Cmd { return nil })
	p.form.Draw(inside.Rows(listed+1, len(p.form.Fields)))
	inside.Rows(listed+2+len(p.form.Fields), len(note)).Lines(note)
}

func (p *Panel) drawKind(i int, row look.Canvas) {
	kind, t := p.kinds[i], row.Theme
	name := t.Text
	if !kind.Installed {
		name = t.Muted
		row = row.Sub(0, 0, row.PutRight(0, t.Muted.Render("not installed"))-1, 1)
	}
	row.Put(0, 0, name.Render(fmt.Sprintf("%-9s", wire.VisibleLine(kind.Name)))+t.Muted.Render(wire.VisibleLine(kind.Title)))
}

func (p *Panel) note(t *look.Theme, width int) []string {
	if p.fault != nil {
		return look.Wrap(t.Bad, "✗ "+wire.Visible(p.fault.Error()), width)
	}
	if p.starting || len(p.kinds) == 0 {
		return []string{t.Muted.Render("One moment…")}
	}
	switch kind := p.kinds[p.list.Current]; {
	case !kind.Installed:
		return append([]string{t.Muted.Render("Install it with")}, look.Wrap(t.Warn, wire.Visible(kind.Install), width)...)
	case kind.Name == "exec":
		return look.Wrap(t.Muted, "Write the command to run in Arguments.", width)
	case p.project.Dir == "":
		return nil
	}
	return look.Wrap(t.Muted, "Starts in "+wire.VisibleLine(p.project.Dir), width)
}

// Hints implements panel.Panel.
func (p *Panel) Hints() []keymap.Hint {
	keys := p.host.Keys()
	return []keymap.Hint{
		keys.Hint(widget.Accept, "start"), widget.UpDown(keys, "kind"),
		keys.Hint(widget.Next, "next field"), keys.Hint(widget.Cancel, "cancel"),
	}
}
