package scrollback

import (
	"fmt"

	"conduit/internal/glyph"
	"conduit/tui/draw"
)

// steadyBlock is the DECSCUSR style of the scrollback's cursor.
const steadyBlock = 2

// Draw implements panel.Panel. The canvas is the pane's whole box.
func (p *Panel) Draw(box draw.Canvas) {
	c := box.Inset(1, 1)
	p.area = c.Area
	p.moveTo(p.cursor)
	c.Clear()
	for y, row := range p.text[p.top:min(p.top+c.Height(), len(p.text))] {
		c.Row(y, row.Text)
	}
	for _, match := range p.matches {
		p.paint(c, match, glyph.Style{Fg: draw.CellColor(c.Theme.Warn.GetForeground()), Attrs: glyph.Reverse})
	}
	if p.selecting != nothing {
		p.paint(c, p.selection(), glyph.Style{Fg: draw.CellColor(c.Theme.Accent.GetForeground()), Attrs: glyph.Reverse})
	}
	c.SetCursor(p.cursor.X, p.cursor.Y-p.top, steadyBlock)

	// The bottom border becomes the status line, so that no text is covered.
	foot := box.Sub(1, box.Height()-1, box.Width()-2, 1)
	foot.Clear()
	left := foot.PutRight(0, c.Theme.Muted.Render(p.position())+" ")
	foot = foot.Sub(1, 0, left-2, 1)
	if p.query != nil {
		p.query.Draw(foot, true)
	} else {
		foot.Put(0, 0, c.Theme.Warn.Render(p.status()))
	}
}

func (p *Panel) position() string { return fmt.Sprintf("%d/%d", p.cursor.Y+1, len(p.text)) }

func (p *Panel) status() string {
	switch {
	case len(p.matches) > 0:
		return fmt.Sprintf("match %d of %d", p.match+1, len(p.matches))
	case p.pattern != nil:
		return "no match"
	}
	return "scrollback"
}

func (p *Panel) paint(c draw.Canvas, s span, style glyph.Style) {
	if c.Theme.Plain {
		style.Fg = 0
	}
	for y := max(s.from.Y, p.top); y <= min(s.to.Y, p.top+c.Height()); y++ {
		from, to := 0, c.Width()
		if y == s.from.Y {
			from = s.from.X
		}
		if y == s.to.Y {
			to = s.to.X
		}
		c.Sub(from, y-p.top, to-from, 1).Restyle(func(cell *glyph.Style) { *cell = style })
	}
}
