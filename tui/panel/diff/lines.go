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

// drawRows draws the rows round the cursor, under the name of the first one's file.
// Only those are wrapped, so a long diff costs no more than a short one.
func (p *Panel) drawRows(c draw.Canvas) {
	text := c.Sub(2, 0, c.Width()-3, c.Height())
	p.top = min(max(p.top, p.highestTop(text, p.cursor)), p.cursor, p.highestTop(text, len(p.rows)-1))
	y := 0
	if r := p.rows[p.top]; r.kind != fileRow && r.file < len(p.diff.Files) {
		text.Put(0, 0, heading(text, p.diff.Files[r.file]))
		y++
	}
	for i := p.top; i < len(p.rows) && y < c.Height(); i++ {
		lines := p.render(text, p.rows[i])
		text.Rows(y, len(lines)).Lines(lines)
		area := c.Rows(y, len(lines))
		if i == p.cursor && !p.listing {
			area.Put(0, 0, c.Theme.Accent.Render("▸"))
			area.Highlight()
		}
		area.OnClick(func() tea.Cmd {
			if p.field == nil {
				p.cursor = i
				p.listing = false
			}
			return nil
		})
		y += len(lines)
		p.page = max(i-p.top, 1)
	}
}

// highestTop returns the earliest row from which the row at bottom is still in view.
func (p *Panel) highestTop(c draw.Canvas, bottom int) int {
	room := c.Height() - 1 // the file's name may need one
	for i := bottom; i >= 0; i-- {
		room -= len(p.render(c, p.rows[i]))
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
	name := changeLetter(t, f) + " " + t.Strong.Render(draw.FitEnd(f.Title(), c.Width()-3-draw.Width(stage)))
	rule := strings.Repeat("─", max(c.Width()-draw.Width(name+stage)-2, 0))
	return draw.Join(" ", name, t.Border.Render(rule), stage)
}

// render wraps a row to the canvas's width, and to no more than its height.
func (p *Panel) render(c draw.Canvas, r row) []string {
	t := c.Theme
	margin := strings.Repeat(" ", p.digits+1)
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
		return []string{heading(c, p.diff.Files[r.file])}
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
		gutter = t.Muted.Render(fmt.Sprintf("%*d ", p.digits, r.Number)) + style.Render(r.Line[:1]) + " "
		rest = margin + t.Muted.Render("↪ ")
	}
	lines := draw.Clip(strings.Split(ansi.Wrap(text, width, ".,("), "\n"), most, width)
	for i, line := range lines {
		lines[i] = gutter + style.Render(line)
		gutter = rest
	}
	return lines
}
