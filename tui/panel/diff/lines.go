package diff

import (
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/tui/draw"
)

// Draw draws the rows round the cursor, under the name of the first one's file.
// Only those are wrapped, so a long diff costs no more than a short one.
func (v *View) Draw(c draw.Canvas) {
	if len(v.rows) == 0 {
		return
	}
	text := TextArea(c)
	v.top = min(max(v.top, v.highestTop(text, v.cursor)), v.cursor, v.highestTop(text, len(v.rows)-1))
	y := 0
	if r := v.rows[v.top]; r.kind != fileRow && r.kind != introRow && r.file < len(v.diff.Files) {
		text.Put(0, 0, heading(text, v.diff.Files[r.file]))
		y++
	}
	for i := v.top; i < len(v.rows) && y < c.Height(); i++ {
		lines := v.render(text, v.rows[i])
		text.Rows(y, len(lines)).Lines(lines)
		area := c.Rows(y, len(lines))
		if i == v.cursor && !v.listing {
			area.Put(0, 0, c.Theme.Accent.Render("▸"))
			area.Highlight()
		}
		area.OnClick(func() tea.Cmd {
			if !v.locked {
				v.cursor = i
				v.listing = false
			}
			return nil
		})
		y += len(lines)
		v.page = max(i-v.top, 1)
	}
}

// TextArea is the part of c that a View fills with text, beside its cursor.
func TextArea(c draw.Canvas) draw.Canvas { return c.Sub(2, 0, c.Width()-3, c.Height()) }

// highestTop returns the earliest row from which the row at bottom is still in view.
func (v *View) highestTop(c draw.Canvas, bottom int) int {
	room := c.Height() - 1 // the file's name may need one
	for i := bottom; i >= 0; i-- {
		room -= len(v.render(c, v.rows[i]))
		if room < 0 {
			return min(i+1, bottom)
		}
	}
	return 0
}

func heading(c draw.Canvas, f api.FileDiff) string {
	t := c.Theme
	stage := t.Muted.Render(string(f.Stage))
	if f.Stage != api.Committed {
		stage = t.Warn.Render(string(f.Stage))
	}
	name := ChangeLetter(t, f.Change) + " " + t.Strong.Render(draw.FitEnd(f.Title(), c.Width()-3-draw.Width(stage)))
	rule := strings.Repeat("─", max(c.Width()-draw.Width(name+stage)-2, 0))
	return draw.Join(" ", name, t.Border.Render(rule), stage)
}

// render wraps a row to the canvas's width, and to no more than its height.
func (v *View) render(c draw.Canvas, r row) []string {
	if r.kind == introRow {
		return []string{r.text}
	}
	t := c.Theme
	margin := strings.Repeat(" ", v.digits+1)
	width := max(c.Width()-len(margin)-2, 1)
	most := max(c.Height()-1, 1)
	tab := "    "
	if width < 60 {
		tab = "  "
	}
	const bytesPerCell = 8 // ample, and spares wrapping the whole of a minified file
	text := textfmt.VisibleCode(r.text[:min(len(r.text), (most+1)*width*bytesPerCell)], tab)
	text = strings.ReplaceAll(text, "\n", " ↵ ")

	style := t.Muted
	gutter := margin + "  "
	rest := margin + "  "
	switch r.kind {
	case fileRow:
		return []string{heading(c, v.diff.Files[r.file])}
	case hunkRow:
		return []string{t.Accent.Render(text)}
	case commentRow:
		style = t.Warn
		gutter = margin + t.Warn.Render("┃ ")
		rest = gutter
	case codeRow:
		style = t.Text
		switch r.Line[0] {
		case '+':
			style = t.Good
		case '-':
			style = t.Bad
		}
		gutter = t.Muted.Render(fmt.Sprintf("%*d ", v.digits, r.Number)) + style.Render(r.Line[:1]) + " "
		rest = margin + t.Muted.Render("↪ ")
	}
	lines := draw.Clip(strings.Split(ansi.Wrap(text, width, ".,("), "\n"), most, width)
	for i, line := range lines {
		lines[i] = gutter + style.Render(line)
		gutter = rest
	}
	return lines
}
