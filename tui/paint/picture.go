package paint

import (
	"image"

	"conduit/tui/draw"
)

// Begin starts a blank picture. It and the other methods in this file are for drawAll.
func (p *Painter) Begin(size image.Point) draw.Canvas {
	clear(p.exposed)
	p.cursorOf = ""
	return p.surface.Begin(size)
}

// Canvas returns a part of the picture to draw on.
func (p *Painter) Canvas(area image.Rectangle) draw.Canvas { return p.surface.Canvas(area) }

// DrawScreen draws an agent's screen, or the end of it if it is too tall.
func (p *Painter) DrawScreen(c draw.Canvas, agent string, withCursor bool) {
	s := p.screen(agent)
	top := s.draw(c)
	if withCursor {
		p.cursorOf = agent
		s.placeCursor(c, top)
	}
}

// Expose says that nothing overlaps the screen that was drawn in area, so that later
// frames can be drawn straight into it. A screen that is too tall is not exposed.
func (p *Painter) Expose(agent string, area image.Rectangle) {
	if len(p.screen(agent).Rows) <= area.Dy() {
		p.exposed[agent] = area
	}
}

// Hide says that an agent's screen is not in the picture, so that its frames draw nothing.
func (p *Painter) Hide(agent string) { p.exposed[agent] = image.Rectangle{} }

// CoverPanes undoes every Expose and Hide, after something is drawn over the panes.
func (p *Painter) CoverPanes() { clear(p.exposed) }
