package vterm

import (
	"unicode/utf8"

	"conduit/internal/glyph"
)

// printASCII prints a run of printable ASCII, a row's worth at a time.
func (t *Terminal) printASCII(text []byte) {
	if t.charsets.drawsLines() {
		for _, b := range text {
			if b >= '_' {
				t.printRune(lineDrawing[b-'_'])
			} else {
				t.printRune(rune(b))
			}
		}
		return
	}
	t.lastPrinted = rune(text[len(text)-1])
	for len(text) > 0 {
		t.makeRoom(1)
		n := min(len(text), t.cols-t.screen.x)
		t.put(text[:n], n, t.pen)
		text = text[n:]
	}
}

// printRune adds r to the grapheme left of the cursor or gives it a cell of
// its own. What does neither, such as a C1 or bidi control, is dropped.
func (t *Terminal) printRune(r rune) {
	s := t.screen
	t.scratch = t.grid.appendCellBefore(t.scratch[:0], s.rows[s.y], s.x)
	before := len(t.scratch)
	t.scratch = utf8.AppendRune(t.scratch, r)
	if joins(t.scratch[:before], t.scratch[before:]) {
		t.extendGrapheme(t.scratch, before)
		return
	}
	if width := glyph.RuneWidth(r); width > 0 && width <= t.cols {
		t.lastPrinted = r
		t.makeRoom(width)
		t.put(t.scratch[before:], width, t.pen)
	}
}

// extendGrapheme replaces the cell left of the cursor, which holds
// grapheme[:had], by the whole of grapheme.
func (t *Terminal) extendGrapheme(grapheme []byte, had int) {
	was := graphemeWidth(grapheme[:had])
	width := graphemeWidth(grapheme)
	if len(grapheme) > maxGrapheme || width == 0 || width > t.cols {
		return
	}
	s := t.screen
	r := s.rows[s.y]
	t.grid.finishRewrite()
	if !r.inGrid() && s.x == r.width && s.x-was+width <= t.cols {
		r.markChanged()
		r.text = append(r.text, grapheme[had:]...)
		r.width += width - was
		s.x = r.width
		return
	}
	s.x -= was
	pen := t.grid.styleAt(r, s.x)
	if t.has(modeInsert) {
		t.grid.delete(r, s.x, was, style{})
	} else {
		t.grid.erase(r, s.x, s.x+was, style{})
	}
	t.makeRoom(width)
	t.put(grapheme, width, pen)
}

// makeRoom wraps, or else steps back, if width columns do not fit in the row.
func (t *Terminal) makeRoom(width int) {
	switch s := t.screen; {
	case s.x+width <= t.cols:
	case t.has(modeAutoWrap):
		s.rows[s.y].wrapped = s.y < t.rows-1 || t.bottom == t.rows
		t.index()
		s.x = 0
	default:
		s.x = t.cols - width
	}
}

// put writes a grapheme or a run of ASCII that fits at the cursor.
func (t *Terminal) put(text []byte, width int, pen style) {
	s := t.screen
	r := s.rows[s.y]
	if t.has(modeInsert) {
		t.grid.insert(r, s.x, width, style{})
	}
	t.grid.write(r, s.x, text, width, pen)
	s.x += width
}

// repeat is REP, limited to a row's worth so that a few bytes cannot cost much.
func (t *Terminal) repeat(n int) {
	for range min(n, t.cols) {
		t.printRune(t.lastPrinted)
	}
}
