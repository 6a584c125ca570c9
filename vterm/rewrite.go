package vterm

import "unicode/utf8"

// Programs repaint a row by writing over it from left to right. That needs no grid of
// cells: the row is packed afresh as the text comes, and what the program has not reached
// is copied from the old text once anything else happens.

// rewrite is the one row that is being written over. Until it is finished, the row has
// only the columns left of the cursor.
type rewrite struct {
	row *row
	old line
}

// seek ends r at column x, if it can be rewritten from there, so that text can be appended.
func (g *grid) seek(r *row, x int) {
	w := &g.rewrite
	if w.row == r && x >= r.width {
		r.addColumns(&w.old, r.width, x)
		return
	}
	g.finishRewrite()
	// A row that is back from history keeps that mark if it is repainted as it was,
	// which only the grid can tell.
	if x >= r.width || r.width > g.cols || r.fromHistory || r.inGrid() && x > 0 {
		return
	}
	g.release(g.pack(r))
	w.row = r
	w.old, r.line = r.line, w.old
	r.markChanged()
	r.reset()
	r.addColumns(&w.old, 0, x)
}

func (g *grid) finishRewrite() {
	if r := g.rewrite.row; r != nil {
		g.rewrite.row = nil
		r.addColumns(&g.rewrite.old, r.width, maxSize)
	}
}

// addColumns appends the columns [from, to) of another line. Half of a wide character
// becomes a blank.
func (l *line) addColumns(other *line, from, to int) {
	if from >= min(to, other.width) {
		return
	}
	x := 0
	for text, pen := range other.spans() {
		for len(text) > 0 {
			size, width := firstRun(text)
			start, end := max(from-x, 0), min(to-x, width)
			switch {
			case start >= end:
			case isASCIIRun(text[:size], width):
				l.add(text[start:end], end-start, pen)
			case end-start < width:
				l.add(blanks[:end-start], end-start, pen.Blank())
			default:
				l.add(text[:size], width, pen)
			}
			text = text[size:]
			x += width
			if x >= to {
				return
			}
		}
	}
}

// firstRun measures the run of ASCII or the grapheme that starts text.
func firstRun(text []byte) (size, width int) {
	n := 0
	for n < len(text) && text[n] < utf8.RuneSelf {
		n++
	}
	if n < len(text) {
		n-- // a mark may follow it
	}
	if n > 0 {
		return n, n
	}
	return firstGrapheme(text)
}
