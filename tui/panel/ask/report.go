package ask

import (
	tea "charm.land/bubbletea/v2"

	"conduit/tui/draw"
	"conduit/tui/keymap"
	"conduit/tui/panel"
	"conduit/tui/widget"
)

// Report shows an outcome that is too long for the hint bar.
type Report struct {
	Host panel.Host
	// Title and Text must be safe to show.
	Title, Text string

	view widget.Text
}

// Update implements panel.Panel.
func (r *Report) Update(msg tea.Msg) tea.Cmd {
	done := r.view.HandleReadOnly(r.Host.Keys(), msg)
	if done {
		r.Host.Close(r)
	}
	return nil
}

// Draw implements panel.Panel.
func (r *Report) Draw(c draw.Canvas) {
	dialog := widget.Dialog{Title: r.Title, Width: 72}
	lines := draw.Wrap(c.Theme.Text, r.Text, dialog.Room(c))
	r.view.Draw(dialog.Draw(c, len(lines)), lines)
}

// Hints implements panel.Panel.
func (r *Report) Hints() []keymap.Hint { return widget.ReadingHints(r.Host.Keys()) }
