package scrollback

import (
	"image"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"

	"conduit/internal/api"
	"conduit/internal/glyph"
	"conduit/tui/draw"
)

// text is a pane's rows. A point in it is a column and a row.
type text []api.HistoryRow

// span is the cells from one point up to another, in reading order.
type span struct{ from, to image.Point }

func before(p, q image.Point) bool { return p.Y < q.Y || p.Y == q.Y && p.X < q.X }

func (t text) plain(y int) string { return ansi.Strip(t[y].Text) }

// end is the column after a row's last character.
func (t text) end(y int) int { return draw.Width(strings.TrimRight(t.plain(y), " ")) }

// cut returns a span's characters. A wrapped line comes out whole.
func (t text) cut(s span) string {
	var b strings.Builder
	for y := s.from.Y; y <= s.to.Y; y++ {
		var part strings.Builder
		x := 0
		for rest := t.plain(y); rest != ""; {
			size, width := glyph.First(rest)
			if before(s.from, image.Pt(x+width, y)) && before(image.Pt(x, y), s.to) {
				switch tab := slices.IndexFunc(t[y].Tabs, func(tab [2]int) bool { return tab[0] <= x && x < tab[1] }); {
				case tab < 0:
					part.WriteString(rest[:size])
				case x == t[y].Tabs[tab][0] || part.Len() == 0:
					part.WriteByte('\t')
				}
			}
			rest = rest[size:]
			x += width
		}
		switch {
		case y == s.to.Y:
			b.WriteString(strings.TrimRight(part.String(), " "))
		case t[y].Wrapped:
			b.WriteString(part.String())
		default:
			b.WriteString(strings.TrimRight(part.String(), " ") + "\n")
		}
	}
	return b.String()
}

// find returns the matches in the lines that start from row y up to row end. A
// match may run over a wrapped row's edge.
func (t text) find(pattern *regexp.Regexp, y, end int) []span {
	var found []span
	for y < end {
		first := y
		rows := []string{t.plain(y)}
		y++
		for ; y < len(t) && t[y-1].Wrapped; y++ {
			rows = append(rows, t.plain(y))
		}
		// Offsets only grow, so the walk never starts over.
		row := 0
		start := 0
		point := func(offset int) image.Point {
			for ; row < len(rows)-1 && offset >= start+len(rows[row]); row++ {
				start += len(rows[row])
			}
			return image.Pt(draw.Width(rows[row][:offset-start]), first+row)
		}
		for _, match := range pattern.FindAllStringIndex(strings.Join(rows, ""), -1) {
			found = append(found, span{point(match[0]), point(match[1])})
		}
	}
	return found
}

var word = regexp.MustCompile(`\S+`)

// clickedWord keeps a path or an address whole, without the brackets, quotes or full stop
// around it.
var clickedWord = sync.OnceValue(func() *regexp.Regexp {
	const breaks = `\s\pZ"'()\[\]{}<>|,;│` + "`"
	return regexp.MustCompile(`[^` + breaks + `]*[^` + breaks + `.:]`)
})

// wordAt returns the word that has a cell, or else the cell alone.
func (t text) wordAt(p image.Point) span {
	first := t.lineAt(p.Y).from.Y
	for _, s := range t.find(clickedWord(), first, first+1) {
		if !before(p, s.from) && before(p, s.to) {
			return s
		}
	}
	return span{p, p.Add(image.Pt(1, 0))}
}

// lineAt returns the whole line that row y is a part of.
func (t text) lineAt(y int) span {
	first, last := y, y
	for first > 0 && t[first-1].Wrapped {
		first--
	}
	for last < len(t)-1 && t[last].Wrapped {
		last++
	}
	return span{image.Pt(0, first), image.Pt(api.MaxSide, last)}
}

// wordFrom returns the start of the nearest word after p, or before it.
func (t text) wordFrom(p image.Point, backward bool) image.Point {
	const reach = 50
	words := t.find(word, max(p.Y-reach, 0), min(p.Y+reach, len(t)))
	if i, wrapped := nearest(words, p, backward); !wrapped {
		return words[i].from
	}
	return p
}

// nearest returns the span that starts next after p, or last before it, going
// round the ends if it must.
func nearest(spans []span, p image.Point, backward bool) (i int, wrapped bool) {
	if backward {
		for i, s := range slices.Backward(spans) {
			if before(s.from, p) {
				return i, false
			}
		}
		return len(spans) - 1, true
	}
	i = slices.IndexFunc(spans, func(s span) bool { return before(p, s.from) })
	return max(i, 0), i < 0
}
