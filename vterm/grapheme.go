package vterm

import (
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// maxGrapheme is the most bytes in a cell; the longest emoji has 35.
const maxGrapheme = 64

// runeClass is a rune's width when it stands alone, and the flag joiner.
type runeClass uint8

// joiner marks a rune that can share a grapheme with a neighbour. Two runes
// without the mark never do, which spares most text the segmenter.
const joiner runeClass = 4

func (c runeClass) width() int { return int(c &^ joiner) }

// classPages remembers, 256 runes at a time, what x/ansi says of them. Asking
// the library that clients lay text out with keeps the two in agreement.
var classPages [unicode.MaxRune>>8 + 1]atomic.Pointer[[256]runeClass]

func classOf(r rune) runeClass {
	page := classPages[r>>8].Load()
	if page == nil {
		page = new([256]runeClass)
		for i := range page {
			page[i] = classify(r&^0xff | rune(i))
		}
		classPages[r>>8].Store(page)
	}
	return page[r&0xff]
}

func classify(r rune) runeClass {
	if unicode.IsControl(r) {
		return 0
	}
	s := string(r)
	_, width := ansi.FirstGraphemeCluster(s, ansi.GraphemeWidth)
	for _, pair := range [...]string{"a" + s, s + "a", s + s} {
		if first, _ := ansi.FirstGraphemeCluster(pair, ansi.GraphemeWidth); first == pair {
			return runeClass(width) | joiner
		}
	}
	return runeClass(width)
}

// joins reports whether the start of next would continue grapheme.
func joins(grapheme, next []byte) bool {
	if len(grapheme) == 0 {
		return false
	}
	a, _ := utf8.DecodeLastRune(grapheme)
	b, n := utf8.DecodeRune(next)
	if (classOf(a)|classOf(b))&joiner == 0 {
		return false
	}
	first, _ := ansi.FirstGraphemeCluster(string(grapheme)+string(next[:n]), ansi.GraphemeWidth)
	return len(first) > len(grapheme)
}

// firstGrapheme returns the length and the width of the grapheme that starts text.
func firstGrapheme(text []byte) (size, width int) {
	r, n := utf8.DecodeRune(text)
	next, _ := utf8.DecodeRune(text[n:])
	if class := classOf(r); (class|classOf(next))&joiner == 0 {
		return n, class.width()
	}
	first, width := ansi.FirstGraphemeCluster(text, ansi.GraphemeWidth)
	return len(first), width
}

func graphemeWidth(grapheme []byte) int {
	_, width := firstGrapheme(grapheme)
	return width
}

// isASCIIRun tells a run of one-byte cells from a single grapheme.
func isASCIIRun(text []byte, width int) bool {
	return len(text) == width && text[0] < utf8.RuneSelf
}
