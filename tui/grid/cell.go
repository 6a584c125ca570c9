package grid

import (
	"unicode/utf8"
	"unique"

	"conduit/internal/glyph"
)

// Cell is one column of a row. The zero Cell is a blank in the default style. It is three
// words long, since a picture's cells are compared and copied far more often than read.
type Cell struct {
	// Rune is the first of its text, or 0 for a blank and for a Spacer.
	Rune rune
	// Spacer marks the right half of a wide character.
	Spacer bool
	// Disputed is glyph.Disputed of the text.
	Disputed bool
	Pen      Pen
	// cluster is set for a text of several runes.
	cluster unique.Handle[string]
}

func newCell(text string, pen Pen) Cell {
	r, size := utf8.DecodeRuneInString(text)
	c := Cell{Rune: r, Pen: pen, Disputed: glyph.Disputed(text)}
	if size < len(text) && utf8.ValidString(text) {
		c.cluster = unique.Make(text)
	}
	return c
}

// AppendText appends what the cell shows, which for a blank is a space.
func (c *Cell) AppendText(b []byte) []byte {
	if c.cluster != (unique.Handle[string]{}) {
		return append(b, c.cluster.Value()...)
	}
	return utf8.AppendRune(b, max(c.Rune, ' '))
}

// Pen is a style in one word. The zero Pen is the default style.
type Pen struct{ style unique.Handle[glyph.Style] }

// PenOf returns the same Pen for equal styles.
func PenOf(style glyph.Style) Pen {
	if style == (glyph.Style{}) {
		return Pen{}
	}
	return Pen{unique.Make(style)}
}

// Style is the reverse of PenOf.
func (p Pen) Style() glyph.Style {
	if p == (Pen{}) {
		return glyph.Style{}
	}
	return p.style.Value()
}
