package vterm

import (
	"bytes"
	"encoding/binary"
	"iter"
	"unicode/utf8"
)

// blanks is a row of spaces to cut padding from.
var blanks = bytes.Repeat([]byte{' '}, maxSize)

// packed is styled text that is not wrapped to a width. History is stored in this form.
//
// The text starts in the default style. Each entry of runs is the length of
// the span that it ends and the style of the next. A span also ends between
// two cells that would otherwise read as one grapheme.
type packed struct{ text, runs []byte }

// spans yields the text in stretches of one style, none empty.
func (p packed) spans() iter.Seq2[[]byte, style] {
	return func(yield func([]byte, style) bool) {
		var pen style
		text := p.text
		runs := p.runs
		for len(text) > 0 {
			n := len(text)
			if len(runs) > 0 {
				n, runs = cutUvarint(runs)
			}
			if n > 0 && !yield(text[:n], pen) {
				return
			}
			text = text[n:]
			if len(runs) > 0 {
				pen, runs = unpackStyle(runs)
			}
		}
	}
}

// cell is one grapheme with its look.
type cell struct {
	text  []byte
	width int
	style style
}

func (p packed) cells() iter.Seq[cell] {
	return func(yield func(cell) bool) {
		for text, pen := range p.spans() {
			for len(text) > 0 {
				n, width := firstGrapheme(text)
				if !yield(cell{text[:n], width, pen}) {
					return
				}
				text = text[n:]
			}
		}
	}
}

// trimmed returns the plain text without trailing blanks.
func (p packed) trimmed() []byte { return bytes.TrimRight(p.text, " ") }

// appendTo appends p as a record of history or of a snapshot.
func (p packed) appendTo(b []byte) []byte {
	b = binary.AppendUvarint(b, uint64(len(p.text)))
	b = binary.AppendUvarint(b, uint64(len(p.runs)))
	return append(append(b, p.text...), p.runs...)
}

// cutPacked splits the first record off b.
func cutPacked(b []byte) (p packed, rest []byte) {
	text, b := cutUvarint(b)
	runs, b := cutUvarint(b)
	return packed{b[:text], b[text : text+runs]}, b[text+runs:]
}

// line is packed text that can grow at its end.
type line struct {
	packed
	width  int   // in columns
	pen    style // of the last span
	spanAt int   // where the last span starts in text
	cellAt int   // where the last cell starts in text
}

func (l *line) reset() {
	l.text = l.text[:0]
	l.runs = l.runs[:0]
	l.width = 0
	l.pen = style{}
	l.spanAt = 0
	l.cellAt = 0
}

func (l *line) lastCell() []byte { return l.text[l.cellAt:] }

// add appends a grapheme or a run of ASCII.
func (l *line) add(text []byte, width int, pen style) {
	if pen != l.pen || l.wouldJoin(text) {
		l.startSpan(pen)
	}
	l.cellAt = len(l.text)
	if isASCIIRun(text, width) {
		l.cellAt += width - 1
	}
	l.text = append(l.text, text...)
	l.width += width
}

func (l *line) wouldJoin(text []byte) bool {
	return len(l.text) > 0 && l.text[len(l.text)-1]|text[0] >= utf8.RuneSelf && joins(l.lastCell(), text)
}

func (l *line) startSpan(pen style) {
	l.runs = packStyle(binary.AppendUvarint(l.runs, uint64(len(l.text)-l.spanAt)), &pen)
	l.pen = pen
	l.spanAt = len(l.text)
}

// padTo adds blanks up to column x, which is at most a row away.
func (l *line) padTo(x int) {
	if n := x - l.width; n > 0 {
		l.add(blanks[:n], n, style{})
	}
}

// join appends next.
func (l *line) join(next *line) {
	if len(next.text) == 0 {
		return
	}
	split := l.wouldJoin(next.text)
	for text, pen := range next.spans() {
		if split || pen != l.pen {
			l.startSpan(pen)
		}
		l.text = append(l.text, text...)
		split = true
	}
	l.cellAt = len(l.text) - len(next.lastCell())
	l.width += next.width
}

// cellEndingAt returns the text of the cell that ends at column x, if one does.
func (l *line) cellEndingAt(x int) []byte {
	for c := range l.cells() {
		x -= c.width
		if x == 0 {
			return c.text
		}
		if x < 0 {
			break
		}
	}
	return nil
}
