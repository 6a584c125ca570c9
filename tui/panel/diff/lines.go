package diff

import (
	"image/color"
	"strings"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/glyph"
	"conduit/tui/draw"
)

// Draw draws the rows round the cursor, under the name of the first one's file.
// Only those are wrapped, so a long diff costs no more than a short one.
func (v *View) Draw(c draw.Canvas) {
	if len(v.rows) == 0 {
		return
	}
	text := TextArea(c)
	if shape := (shape{text.Area.Size(), c.Theme.Dark}); shape != v.shape {
		v.shape = shape
		v.rendered = nil
	}
	v.top = min(max(v.top, v.highestTop(text, v.cursor)), v.cursor, v.highestTop(text, len(v.rows)-1))
	y := 0
	if r := v.rows[v.top]; r.kind != fileRow && r.kind != introRow && r.file < len(v.diff.Files) {
		text.Put(0, 0, heading(text, v.diff.Files[r.file]))
		y++
	}
	for i := v.top; i < len(v.rows) && y < c.Height(); i++ {
		lines := v.lines(text, i)
		text.Rows(y, len(lines)).Lines(lines)
		area := c.Rows(y, len(lines))
		if i == v.cursor && !v.listing {
			area.Put(0, 0, c.Theme.Accent.Render("▸"))
			fillBehind(area, c.Theme.Selected.GetBackground(), glyph.Bold)
		} else if r := v.rows[i]; r.kind == codeRow {
			fillBehind(area, codeLook(c.Theme, r.Line[0]).tint, 0)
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

// fillBehind is Canvas.Highlight for a row whose changed words keep their own background.
func fillBehind(c draw.Canvas, background color.Color, attrs glyph.Attrs) {
	fill := draw.CellColor(background)
	c.Restyle(func(s *glyph.Style) {
		s.Attrs |= attrs
		if s.Bg == 0 && !c.Theme.Plain {
			s.Bg = fill
		}
	})
}

// TextArea is the part of c that a View fills with text, beside its cursor.
func TextArea(c draw.Canvas) draw.Canvas { return c.Sub(2, 0, c.Width()-3, c.Height()) }

// highestTop returns the earliest row from which the row at bottom is still in view.
func (v *View) highestTop(c draw.Canvas, bottom int) int {
	room := c.Height() - 1 // the file's name may need one
	for i := bottom; i >= 0; i-- {
		room -= len(v.lines(c, i))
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
