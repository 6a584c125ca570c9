package diff

import (
	"fmt"
	"image"
	"regexp"
	"strings"
	"unicode/utf8"

	"conduit/internal/textfmt"
	"conduit/tui/draw"
)

// shape is what rows are rendered for.
type shape struct {
	size image.Point
	dark bool
}

// maxRendered bounds the rows that are kept as they were rendered.
const maxRendered = 1000

// lines returns a row as it is drawn.
func (v *View) lines(c draw.Canvas, i int) []string {
	if v.rendered == nil || len(v.rendered) > maxRendered {
		v.rendered = map[int][]string{}
	}
	if v.rendered[i] == nil {
		v.rendered[i] = v.render(c, v.rows[i])
	}
	return v.rendered[i]
}

// render wraps a row to the canvas's width, and to no more than its height.
func (v *View) render(c draw.Canvas, r row) []string {
	t := c.Theme
	margin := strings.Repeat(" ", v.digits+1)
	width := max(c.Width()-len(margin)-2, 1)
	most := max(c.Height()-1, 1)
	tab := "    "
	if width < 60 {
		tab = "  "
	}

	l := uniform(t.Muted)
	gutter := margin + "  "
	rest := gutter
	switch r.kind {
	case introRow:
		return []string{r.text}
	case fileRow:
		return []string{heading(c, v.diff.Files[r.file])}
	case hunkRow:
		return []string{t.Accent.Render(textfmt.VisibleCode(r.text, tab))}
	case commentRow:
		l = uniform(t.Warn)
		gutter = margin + t.Warn.Render("┃ ")
		rest = gutter
	case codeRow:
		l = codeLook(t, r.Line[0])
		gutter = t.Muted.Render(fmt.Sprintf("%*d ", v.digits, r.Number)) + signStyle(t, r.Line[0]).Render(r.Line[:1]) + " "
		rest = margin + t.Muted.Render("↪ ")
	}
	from, to := window(r.text, most*width, v.pattern)
	text := l.paint(r.text[from:to], r.marks(to, v.pattern)[from:], tab)
	if from > 0 {
		text = "…" + text
	}
	if to < len(r.text) {
		text += "…"
	}
	lines := []string{text}
	if draw.Width(text) > width {
		lines = draw.Clip(draw.Fold(text, width), most, width)
	}
	for i, line := range lines {
		lines[i] = gutter + line
		gutter = rest
	}
	return lines
}

// window returns the part of a text that could fill so many cells, which spares wrapping
// the whole of a minified file. That is its start, unless the first match lies far in.
func window(text string, cells int, pattern *regexp.Regexp) (from, to int) {
	if pattern != nil && len(text) > cells/2 {
		if match := pattern.FindStringIndex(text); match != nil && match[1] > cells/2 {
			from = max(match[0]-cells/4, 0)
		}
	}
	for from > 0 && !utf8.RuneStart(text[from]) {
		from--
	}
	for offset := range text[from:] {
		if cells == 0 {
			return from, from + offset
		}
		cells--
	}
	return from, len(text)
}

// marks returns one for each of the row's first so many bytes.
func (r row) marks(bytes int, pattern *regexp.Regexp) []mark {
	marks := make([]mark, bytes)
	if r.kind == codeRow {
		for _, token := range r.hunk.tokens(r.index, bytes) {
			for i := token.From; i < token.To; i++ {
				marks[i].class = token.Class
			}
		}
		for _, span := range r.hunk.changedWords(r.index) {
			for i := span.From; i < min(span.To, bytes); i++ {
				marks[i].changed = true
			}
		}
	}
	if pattern != nil {
		for _, match := range pattern.FindAllStringIndex(r.text[:bytes], -1) {
			for i := match[0]; i < match[1]; i++ {
				marks[i].found = true
			}
		}
	}
	return marks
}

// paint makes text safe to show, and styles each run of bytes that have one mark.
func (l *look) paint(text string, marks []mark, tab string) string {
	var b strings.Builder
	for from := 0; from < len(text); {
		to := from + 1
		for to < len(text) && marks[to] == marks[from] {
			to++
		}
		style := l.style(marks[from])
		b.WriteString(style.Styled(strings.ReplaceAll(textfmt.VisibleCode(text[from:to], tab), "\n", " ↵ ")))
		from = to
	}
	return b.String()
}
