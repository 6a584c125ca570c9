package main

import (
	"fmt"
	"html"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
)

// Sizes in pixels. The font's advance is 0.6 of its size.
const (
	cellWidth  = 10
	cellHeight = 21
	fontSize   = 16.6
	baseline   = 16
	margin     = 16
)

// draw returns a screen as SVG. Each cell is placed by itself, as a terminal
// does, so that a glyph from a fallback font cannot shift its row.
func draw(screen string, colors theme) string {
	lines := uv.NewStyledString(strings.TrimSuffix(screen, "\n")).Lines(ansi.GraphemeWidth)
	var backgrounds, glyphs strings.Builder
	cols := 0
	for row, line := range lines {
		col := 0
		for _, cell := range line {
			x, y := margin+col*cellWidth, margin+row*cellHeight
			foreground, background := colors.colors(cell.Style)
			if background != colors.background {
				fmt.Fprintf(&backgrounds, `<rect x="%d" y="%d" width="%d" height="%d" fill="%s"/>`, x, y, cell.Width*cellWidth, cellHeight, background)
			}
			if marks := glyph(cell); marks != "" {
				opacity := 1.0
				if cell.Style.Attrs&uv.AttrFaint != 0 {
					opacity = 0.55
				}
				fmt.Fprintf(&glyphs, `<g transform="translate(%d %d)" color="%s" opacity="%g">%s</g>`+"\n", x, y, foreground, opacity, marks)
			}
			col += cell.Width
		}
		cols = max(cols, col)
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="DejaVu Sans Mono, monospace" font-size="%g" text-anchor="middle">
<style>text, .solid { fill: currentColor } .line { fill: none; stroke: currentColor }</style>
<rect width="100%%" height="100%%" rx="8" fill="%s"/>
%s
%s</svg>
`, 2*margin+cols*cellWidth, 2*margin+len(lines)*cellHeight, fontSize, colors.background, &backgrounds, &glyphs)
}

// glyph returns the SVG for a cell's content, with the cell's corner at the origin.
func glyph(cell uv.Cell) string {
	attrs := cell.Style.Attrs
	width := cell.Width * cellWidth
	if attrs&uv.AttrConceal != 0 {
		return ""
	}
	svg := shape(cell.Content)
	if svg == "" && strings.TrimSpace(cell.Content) != "" {
		weight, slant := "normal", "normal"
		if attrs&uv.AttrBold != 0 {
			weight = "bold"
		}
		if attrs&uv.AttrItalic != 0 {
			slant = "italic"
		}
		svg = fmt.Sprintf(`<text x="%d" y="%d" font-weight="%s" font-style="%s">%s</text>`,
			width/2, baseline, weight, slant, html.EscapeString(cell.Content))
	}
	if cell.Style.Underline != uv.UnderlineNone {
		svg += box(0, baseline+2, width, 1)
	}
	if attrs&uv.AttrStrikethrough != 0 {
		svg += box(0, cellHeight/2, width, 1)
	}
	return svg
}
