package glyph

import (
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// A cell holds one grapheme, but for the letters and spacing marks that scripts such as
// Devanagari and Thai join into one. Those get a cell each, as they do in tmux and in
// terminals that go by wcwidth, where they would otherwise overwrite each other.

// runeClass is a rune's width when it stands alone, and two flags.
type runeClass uint8

const (
	// joiner marks a rune that can share a grapheme with a neighbour. Two runes
	// without the mark never do, which spares most text the segmenter.
	joiner runeClass = 4
	// letter marks a rune that always starts a cell.
	letter runeClass = 8
)

func (c runeClass) width() int { return int(c &^ (joiner | letter)) }

// classified marks an entry of classPages that has been filled in.
const classified = 1 << 8

// classPages remembers what x/ansi says of the runes, in pages of 256.
var classPages [unicode.MaxRune>>8 + 1]atomic.Pointer[[256]atomic.Uint32]

func classOf(r rune) runeClass {
	page := classPages[r>>8].Load()
	if page == nil {
		page = new([256]atomic.Uint32)
		classPages[r>>8].Store(page)
	}
	entry := page[r&0xff].Load()
	if entry == 0 {
		entry = classified | uint32(classify(r))
		page[r&0xff].Store(entry)
	}
	return runeClass(entry)
}

func classify(r rune) runeClass {
	if unicode.IsControl(r) {
		return 0
	}
	s := string(r)
	_, width := ansi.FirstGraphemeCluster(s, ansi.GraphemeWidth)
	class := runeClass(width)
	if unicode.In(r, unicode.Mc, unicode.Lo, unicode.Lm) && !unicode.Is(unicode.Hangul, r) {
		class = max(class, 1) | letter
	}
	for _, pair := range [...]string{"a" + s, s + "a", s + s} {
		if first, _ := ansi.FirstGraphemeCluster(pair, ansi.GraphemeWidth); first == pair {
			return class | joiner
		}
	}
	return class
}

// RuneWidth is how many columns a rune takes when it stands alone.
func RuneWidth(r rune) int { return classOf(r).width() }

// Joins reports whether the start of next would continue a cell's text.
func Joins(cell, next string) bool {
	if cell == "" {
		return false
	}
	a, _ := utf8.DecodeLastRuneInString(cell)
	b, n := utf8.DecodeRuneInString(next)
	if (classOf(a)|classOf(b))&joiner == 0 || classOf(b)&letter != 0 {
		return false
	}
	first, _ := ansi.FirstGraphemeCluster(cell+next[:n], ansi.GraphemeWidth)
	return len(first) > len(cell)
}

// First returns the length and the width of the cell that starts text.
func First(text string) (size, width int) {
	r, n := utf8.DecodeRuneInString(text)
	next, _ := utf8.DecodeRuneInString(text[n:])
	class := classOf(r)
	if (class|classOf(next))&joiner == 0 {
		return n, class.width()
	}
	cell, width := ansi.FirstGraphemeCluster(text, ansi.GraphemeWidth)
	for i, later := range cell[n:] {
		if classOf(later)&letter != 0 {
			cell, width = ansi.FirstGraphemeCluster(cell[:n+i], ansi.GraphemeWidth)
			break
		}
	}
	if class&letter != 0 {
		width = max(width, class.width())
	}
	return len(cell), width
}

// Disputed reports whether terminals disagree on how far a cell's text moves the cursor.
func Disputed(cell string) bool {
	r, n := utf8.DecodeRuneInString(cell)
	return n < len(cell) || classOf(r)&joiner != 0
}

// IsLetter reports whether a terminal may shape a rune together with the letters beside it.
func IsLetter(r rune) bool { return classOf(r)&letter != 0 }
