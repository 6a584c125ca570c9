package timeline

import (
	"fmt"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/tui/draw"
	"conduit/tui/keymap"
	"conduit/tui/panel"
	"conduit/tui/widget"
)

// wording returns what the dialog is about, and the label of yes.
func (d *rewindDialog) wording() (subject, verb string) {
	switch {
	case d.request.Redo:
		return "Redo the last rewind", "Redo"
	case d.request.Path != "":
		return "Restore one file", "Restore"
	}
	return fmt.Sprint("Rewind to before turn ", d.request.Turn), "Rewind"
}

func (d *rewindDialog) draw(c draw.Canvas) {
	title, _ := d.wording()
	if d.stage == asking {
		title += "?"
	}
	dialog := widget.Dialog{Title: panel.Title(d.host, title, ""), Width: 72}
	width := dialog.Room(c)
	lines := d.lines(c.Theme, width)
	if d.stage != asking {
		d.text.Draw(dialog.Draw(c, len(lines)), lines)
		return
	}
	buttons := d.buttons(c.Theme)
	wordRows := 0
	if d.editing || d.words.Value() != "" {
		wordRows = 1
	}
	footRows := wordRows + widget.ButtonRows(width, buttons...)
	inside := dialog.Draw(c, len(lines)+1+footRows)
	body := inside.Rows(0, inside.Height()-footRows)
	d.text.Draw(body, lines)
	if wordRows > 0 {
		d.words.Draw(inside.Rows(body.Height(), 1), d.editing)
	}
	if !d.editing {
		widget.Buttons(inside.Rows(body.Height()+wordRows, footRows), buttons...)
	}
}

// lines puts what is skipped first, so that it is seen without scrolling.
func (d *rewindDialog) lines(t *draw.Theme, width int) []string {
	switch {
	case d.stage == previewing:
		return draw.Wrap(t.Muted, "Looking at what would change…", width)
	case d.stage == applying:
		return draw.Wrap(t.Muted, "Putting files back…", width)
	case d.err != nil:
		return t.ErrorLines(d.err, width)
	}
	lines := draw.Wrap(t.Strong, d.result.Headline(), width)
	if d.request.Path != "" && d.stage == asking {
		text := fmt.Sprintf("%s goes back to how it was before turn %d, whatever has happened to it since.", textfmt.VisibleLine(d.request.Path), d.request.Turn)
		lines = append(lines, draw.Wrap(t.Warn, text, width)...)
	}
	if d.result.ChangesNothing() {
		lines = append(lines, draw.Wrap(t.Muted, "Nothing on the disk changes.", width)...)
	}
	lines = append(lines, "")
	add := func(style lipgloss.Style, part api.Reverted) {
		for _, detail := range part.Details() {
			lines = append(lines, draw.Wrap(style, detail, width)...)
		}
	}
	add(t.Warn, api.Reverted{Skipped: d.result.Skipped})
	add(t.Text, api.Reverted{Changes: d.result.Changes, Git: d.result.Git})
	add(t.Muted, api.Reverted{Notes: d.result.Notes})
	return lines
}

func (d *rewindDialog) buttons(t *draw.Theme) []widget.Button {
	button := func(action keymap.Action, label string, style lipgloss.Style) widget.Button {
		if d.ignoringInput(time.Now()) {
			style = t.Border
		}
		return widget.Button{Hint: d.host.Keys().Hint(action, label), Style: style, Click: func() tea.Cmd { return d.answer(action) }}
	}
	_, verb := d.wording()
	return []widget.Button{button(widget.Yes, verb, t.Warn), button(addWords, "Say…", t.Accent), button(widget.No, "Cancel", t.Muted)}
}

// hints does not offer the answers until they work.
func (d *rewindDialog) hints() []keymap.Hint {
	keys := d.host.Keys()
	switch {
	case d.stage == previewing:
		return []keymap.Hint{keys.Hint(widget.Cancel, "cancel")}
	case d.stage == applying:
		return []keymap.Hint{{Key: "…", Does: "waiting for the server"}}
	case d.stage == reporting:
		return widget.ReadingHints(keys)
	case d.editing:
		return []keymap.Hint{keys.Hint(widget.Accept, "keep"), keys.Hint(widget.Cancel, "drop the words")}
	case d.ignoringInput(time.Now()):
		return []keymap.Hint{{Key: "…", Does: "keys are ignored for a moment"}}
	}
	_, verb := d.wording()
	return []keymap.Hint{
		keys.Hint(widget.Yes, strings.ToLower(verb)), keys.Hint(addWords, "add words for the agent"),
		widget.UpDown(keys, "scroll"), keys.Hint(widget.No, "cancel"),
	}
}
