package grid

import (
	"image"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"conduit/internal/glyph"
)

const esc = 0x1b

// Write replaces a stretch of one row with text, cut off at its end. The text's SGR and
// OSC 8 sequences give the styles. No other control gets into a cell.
func (g *Grid) Write(area image.Rectangle, text string) {
	g.Clear(area)
	cells := g.Row(area.Min.Y)[area.Min.X:area.Max.X]
	var style glyph.Style
	var pen Pen
	for len(text) > 0 && len(cells) > 0 && text[0] != '\n' {
		if text[0] == esc {
			text = readSequence(text, &style)
			pen = PenOf(style)
			continue
		}
		size, width := firstCell(text)
		switch {
		case width > len(cells):
			return
		case width == 0:
		case size == 1 && text[0] == ' ':
			cells[0].Pen = pen
		case size == 1 && text[0] < utf8.RuneSelf:
			cells[0].Rune = rune(text[0])
			cells[0].Pen = pen
		default:
			cells[0] = newCell(text[:size], pen)
		}
		if width > 1 {
			cells[1] = Cell{Pen: pen, Spacer: true}
		}
		cells = cells[min(width, 2):]
		text = text[size:]
	}
}

// Width is how many cells styled text takes.
func Width(text string) (total int) {
	var pen glyph.Style
	for len(text) > 0 {
		if text[0] == esc {
			text = readSequence(text, &pen)
			continue
		}
		size, width := firstCell(text)
		total += width
		text = text[size:]
	}
	return total
}

func firstCell(text string) (size, width int) {
	switch b := text[0]; {
	case b < ' ' || b == 0x7f:
		return 1, 0
	case b < utf8.RuneSelf && (len(text) == 1 || text[1] < utf8.RuneSelf):
		return 1, 1
	}
	return glyph.First(text)
}

// readSequence applies the escape sequence that starts text, and returns what follows it.
func readSequence(text string, pen *glyph.Style) (rest string) {
	if body, isCSI := strings.CutPrefix(text, "\x1b["); isCSI {
		return readCSI(body, pen)
	}
	sequence, _, size, _ := ansi.DecodeSequence(text, ansi.NormalState, nil)
	if link, isLink := strings.CutPrefix(sequence, "\x1b]8;"); isLink {
		link = strings.TrimSuffix(strings.TrimSuffix(link, "\a"), "\x1b\\")
		_, uri, _ := strings.Cut(link, ";")
		if uri == "" || strings.ContainsFunc(link, func(r rune) bool { return r < ' ' || r > '~' }) {
			link = ""
		}
		pen.Link = link
	}
	return text[max(size, 1):]
}

func readCSI(text string, pen *glyph.Style) (rest string) {
	var params [32]int
	var colons uint32
	last, isSGR := 0, true
	for i := range len(text) {
		switch b := text[i]; {
		case b >= '0' && b <= '9':
			params[last] = min(params[last]*10+int(b-'0'), 0xffff)
		case (b == ';' || b == ':') && last < len(params)-1:
			last++
			if b == ':' {
				colons |= 1 << last
			}
		case b >= ' ' && b < '@':
			isSGR = false
		case b < ' ' || b > '~':
			return text[i:]
		default:
			if b == 'm' && isSGR {
				pen.ApplySGR(params[:last+1], colons)
			}
			return text[i+1:]
		}
	}
	return ""
}
