package scrollback

import (
	"image"
	"regexp"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"conduit/internal/api"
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
			cluster, width := ansi.FirstGraphemeCluster(rest, ansi.GraphemeWidth)
			if before(s.from, image.Pt(x+width, y)) && before(image.Pt(x, y), s.to) {
				part.WriteString(cluster)
			}
			rest = rest[len(cluster):]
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
