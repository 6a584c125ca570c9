package highlight

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff/lcs"
)

const (
	// maxCompared bounds the bytes on each side of one change whose words are compared.
	maxCompared = 16 << 10
	// lookAhead is how many added lines are tried as the new version of a removed one.
	lookAhead = 8
)

// ChangedWords pairs some removed lines with the added lines that follow them, and returns
// the spans of each line that its partner lacks. A line that resembles no other has none.
func ChangedWords(removed, added []string) (inRemoved, inAdded [][]Span) {
	inRemoved = make([][]Span, len(removed))
	inAdded = make([][]Span, len(added))
	before, after := splitLines(removed), splitLines(added)
	next := 0
	for i, old := range before {
		partner := -1
		best := 0.5 // less alike than this, the marks would only be noise
		for j := next; j < min(next+lookAhead, len(after)); j++ {
			gone, come, alike := compare(old, after[j])
			if alike > best || alike == best && partner < 0 {
				partner, best = j, alike
				inRemoved[i] = gone
				inAdded[j] = come
			}
			if partner == j && len(before)-i == len(after)-j {
				break // as many lines are left on each side, so they were edited in place
			}
		}
		if partner >= 0 {
			clear(inAdded[next:partner])
			next = partner + 1
		}
	}
	return inRemoved, inAdded
}

// words is a line in pieces.
type words struct {
	pieces []string
	// starts has the offset of each piece, and then the line's length.
	starts []int
}

func splitLines(lines []string) (all []words) {
	size := 0
	for _, line := range lines {
		size += len(line) + 1
		if size > maxCompared {
			break
		}
		all = append(all, split(line))
	}
	return all
}

// split makes a piece of each word, each run of spaces, each ideograph and each other byte.
func split(line string) (w words) {
	for i := 0; i < len(line); {
		first, size := utf8.DecodeRuneInString(line[i:])
		end := i + size
		for end < len(line) {
			r, size := utf8.DecodeRuneInString(line[end:])
			if !joins(first, r) {
				break
			}
			end += size
		}
		w.pieces = append(w.pieces, line[i:end])
		w.starts = append(w.starts, i)
		i = end
	}
	w.starts = append(w.starts, len(line))
	return w
}

func joins(first, r rune) bool {
	inWord := func(r rune) bool {
		if r < utf8.RuneSelf {
			return isWordByte(byte(r))
		}
		return !unicode.Is(unicode.Han, r)
	}
	return inWord(first) && inWord(r) || unicode.IsSpace(first) && unicode.IsSpace(r)
}

// compare returns what each line has alone, and how alike they are, from 0 to 1.
func compare(before, after words) (gone, come []Span, alike float64) {
	common := weight(before.pieces)
	for _, d := range lcs.DiffLines(before.pieces, after.pieces) {
		common -= weight(before.pieces[d.Start:d.End])
		gone = before.mark(gone, d.Start, d.End)
		come = after.mark(come, d.ReplStart, d.ReplEnd)
	}
	// The shorter line counts for more, so that one that has only grown is still alike.
	a, b := weight(before.pieces), weight(after.pieces)
	return gone, come, float64(common) / max(0.8*float64(min(a, b))+0.2*float64(max(a, b)), 1)
}

// weight counts the pieces that are not spaces.
func weight(pieces []string) (n int) {
	for _, piece := range pieces {
		if strings.TrimSpace(piece) != "" {
			n++
		}
	}
	return n
}

// mark adds some pieces to spans, and bridges a gap of one space.
func (w words) mark(spans []Span, from, to int) []Span {
	last := len(spans) - 1
	switch {
	case from == to:
		return spans
	case last >= 0 && w.pieces[from-1] == " " && spans[last].To == w.starts[from-1]:
		spans[last].To = w.starts[to]
		return spans
	}
	return append(spans, Span{w.starts[from], w.starts[to]})
}
