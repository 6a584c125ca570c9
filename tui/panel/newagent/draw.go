package newagent

import (
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/tui/draw"
	"conduit/tui/widget"
)

// The form and the note keep their rows when they need fewer, so that the dialog
// holds still.
const formRows, noteRows = 6, 2

// Draw implements panel.Panel.
func (p *Panel) Draw(c draw.Canvas) {
	p.refresh()
	dialog := widget.Dialog{Title: draw.Join(" in ", "New agent", p.host.Qualify(p.chosenProject().Name)), Width: 70}
	note := p.note(c.Theme, dialog.Room(c))
	below := 1 + formRows + 1 + max(len(note), noteRows)
	inside := dialog.Draw(c, len(p.kinds)+below)
	listed := max(inside.Height()-below, min(len(p.kinds), 3), 1)
	p.list.Draw(inside.Rows(0, listed), len(p.kinds), p.drawKind, func() tea.Cmd {
		p.err = nil
		return nil
	})
	fields := min(max(inside.Height()-listed-2-len(note), 1), formRows)
	p.form.Draw(inside.Rows(listed+1, fields))
	p.text.Draw(inside.Rows(listed+2+fields, inside.Height()), note)
}

func (p *Panel) drawKind(i int, row draw.Canvas) {
	const roomy = 48
	kind := p.kinds[i]
	t := row.Theme
	name := t.Muted
	lack := ""
	switch readinessOf(kind) {
	case ready:
		name = t.Text
	case lacksVariables:
		lack = draw.FirstFit(row.Width()/2, "needs "+variables(kind), "needs a variable")
	case notInstalled:
		lack = "not installed"
	}
	room := row.PutRight(0, t.Muted.Render(lack)) - 2
	text := name.Render(fmt.Sprintf("%-9s ", textfmt.VisibleLine(kind.Name)))
	if row.Width() >= roomy || lack == "" {
		text += t.Muted.Render(textfmt.VisibleLine(kind.Title))
	}
	row.Put(0, 0, draw.Fit(text, room))
}

func variables(kind api.Kind) string { return textfmt.VisibleLine(strings.Join(kind.Missing, ", ")) }

func (p *Panel) note(t *draw.Theme, width int) []string {
	switch {
	case p.err != nil:
		return t.ErrorLines(p.err, width)
	case p.starting && p.inWorktree():
		return draw.Wrap(t.Accent, "◌ Making the worktree. If the project has a set-up command, this can take minutes.", width)
	case p.starting || len(p.kinds) == 0:
		return []string{t.Muted.Render("One moment…")}
	}
	kind := p.kind()
	var lines []string
	if !kind.Installed {
		lines = draw.Wrap(t.Warn, "Install it: "+textfmt.Visible(kind.Install), width)
	}
	if len(kind.Missing) > 0 {
		lines = append(lines, draw.Wrap(t.Warn, "Set "+variables(kind)+", then attach again.", width)...)
	}
	if lines != nil {
		return lines
	}
	if kind.Name == "exec" {
		lines = draw.Wrap(t.Muted, "Write the command to run in Arguments.", width)
	}
	if p.inWorktree() {
		lines = append(lines, draw.Wrap(t.Muted, "It gets a branch and a checkout of its own.", width)...)
	} else if p.options.Dir != "" {
		lines = append(lines, t.Muted.Render("Starts in "+draw.FitEnd(textfmt.VisibleLine(p.options.Dir), width-10)))
	}
	return lines
}
