package settings

import (
	"charm.land/lipgloss/v2"

	"conduit/internal/textfmt"
	"conduit/tui/draw"
	"conduit/tui/panel"
	"conduit/tui/widget"
)

// The note keeps its rows when it needs fewer, so that the dialog holds still.
const dialogWidth, labelWidth, formRows, noteRows = 76, 11, 9, 4

// Draw implements panel.Panel.
func (p *Panel) Draw(c draw.Canvas) {
	dialog := widget.Dialog{Title: "Settings", Width: dialogWidth}
	rows := p.rows()
	height := len(rows)
	note := rows[p.list.Current].note
	switch {
	case p.editor != nil:
		dialog.Title = p.editor.title
		height = formRows
		note = []styledText{{plain, p.editor.refresh()}}
	case p.removing:
		note = []styledText{{warning, "Remove it, and the secret stored for it?"}}
	case !p.loaded:
		height = 0
		note = []styledText{{plain, "One moment…"}}
	}
	dialog.Title = panel.Title(p.host, dialog.Title, "")
	var lines []string
	for _, phrase := range note {
		lines = append(lines, draw.Wrap(phrase.style(c.Theme), textfmt.VisibleLine(phrase.text), dialog.Room(c))...)
	}
	if p.err != nil {
		lines = c.Theme.ErrorLines(p.err, dialog.Room(c))
	}
	inside := dialog.Draw(c, height+1+max(len(lines), noteRows))
	height = min(height, max(inside.Height()-1-len(lines), inside.Height()/3, 1))
	if p.editor != nil {
		p.editor.form.Draw(inside.Rows(0, height))
	} else if p.loaded {
		p.list.Draw(inside.Rows(0, height), len(rows), func(i int, c draw.Canvas) { rows[i].draw(c) }, p.open)
	}
	p.text.Draw(inside.Rows(height+1, inside.Height()), lines)
}

func (r row) draw(c draw.Canvas) {
	room := c.PutRight(0, r.state.style(c.Theme).Render(r.state.text)) - 1
	text := textfmt.VisibleLine(r.label)
	if r.detail != "" {
		text = draw.Pad(text, max(draw.Width(text), min(labelWidth+2, c.Width()/4))) + " " + c.Theme.Muted.Render(textfmt.VisibleLine(r.detail))
	}
	c.Put(0, 0, draw.Fit(text, room))
}

func (p styledText) style(t *draw.Theme) lipgloss.Style {
	return [...]lipgloss.Style{plain: t.Muted, good: t.Good, warning: t.Warn, bad: t.Bad}[p.tone]
}
