package vterm

import (
	"unicode/utf8"
	"unsafe"

	"conduit/internal/glyph"
)

// maxGrapheme is the most bytes in a cell; the longest emoji has 35.
const maxGrapheme = 64

// borrow lends bytes as a string, to a function that does not keep it.
func borrow(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// joins reports whether the start of next would continue grapheme.
func joins(grapheme, next []byte) bool { return glyph.Joins(borrow(grapheme), borrow(next)) }

// firstGrapheme returns the length and the width of the grapheme that starts text.
func firstGrapheme(text []byte) (size, width int) { return glyph.First(borrow(text)) }

func graphemeWidth(grapheme []byte) int {
	_, width := firstGrapheme(grapheme)
	return width
}

// isASCIIRun tells a run of one-byte cells from a single grapheme.
func isASCIIRun(text []byte, width int) bool {
	return len(text) == width && text[0] < utf8.RuneSelf
}
