package vterm

import (
	"bytes"
	"iter"
	"unicode/utf8"
)

// Row is a row of the scrollback.
type Row struct {
	Text    string   // as from Terminal.Row
	Wrapped bool     // the line continues on the next row
	Tabs    [][2]int // for each tab, its first column and the one after its last
}

// Row returns a row of the screen as text with SGR and OSC 8 sequences only.
// It starts and ends in the default style, without trailing default blanks.
// The string is kept until the row changes. A row off the screen is empty.
func (t *Terminal) Row(y int) string {
	if y < 0 || y >= t.rows {
		return ""
	}
	return t.styled(t.screen.rows[y])
}

func (t *Terminal) styled(r *row) string {
	if r.styled == "" {
		r.styled = t.render(&t.grid.pack(r).line)
	}
	return r.styled
}

func (t *Terminal) render(l *line) string {
	if l.width > t.cols {
		return ""
	}
	b := t.scratch[:0]
	end := 0
	var pen, endPen style // now, and at the end of what shows
	for text, next := range l.spans() {
		next.Attrs &^= tabStart | tabRest
		if next != pen || len(b) > 0 && b[len(b)-1]|text[0] >= utf8.RuneSelf {
			b = appendChange(b, pen, next)
		}
		b = append(b, text...)
		pen = next
		shown := len(text)
		if pen == (style{}) {
			shown = len(bytes.TrimRight(text, " "))
		}
		if shown > 0 {
			end = len(b) - len(text) + shown
			endPen = pen
		}
	}
	b = b[:end]
	if endPen != (style{}) {
		b = appendChange(b, endPen, style{})
	}
	t.scratch = b
	return string(b)
}

// appendChange appends the sequences that lead from one span to the next.
// Spans of one style get an SGR too, which keeps their graphemes apart.
func appendChange(b []byte, from, to style) []byte {
	if from.Link != to.Link {
		b = append(b, "\x1b]8;"...)
		if to.Link == "" {
			b = append(b, ';')
		}
		b = append(append(b, to.Link...), st...)
		from.Link = to.Link
		if from == to {
			return b
		}
	}
	wasPlain := from == style{Link: to.Link}
	isPlain := to == style{Link: to.Link}
	switch {
	case isPlain && len(b) == 0:
		return b
	case isPlain:
		return append(b, "\x1b[m"...)
	case wasPlain:
		b = append(b, "\x1b["...)
		b = append(b, bytes.TrimPrefix(to.AppendSGR(b[len(b):]), []byte(";"))...)
	default:
		b = to.AppendSGR(append(b, "\x1b[0"...))
	}
	return append(b, 'm')
}

// Text returns the screen's rows as plain text without trailing blanks. With
// history, the main screen's history comes first, wrapped to the current width.
func (t *Terminal) Text(history bool) []string {
	rows := make([]string, 0, t.rows)
	if history {
		for l := range t.historyRows() {
			rows = append(rows, string(l.trimmed()))
		}
	}
	for _, r := range t.screen.rows {
		rows = append(rows, string(t.grid.pack(r).trimmed()))
	}
	return rows
}

// StyledText is Text with each row as from Row.
func (t *Terminal) StyledText(history bool) []string {
	var rows []string
	if history {
		for l := range t.historyRows() {
			rows = append(rows, t.render(l))
		}
	}
	for _, r := range t.screen.rows {
		rows = append(rows, t.styled(r))
	}
	return rows
}

// Rows returns every Row of the screen, with each URL that wraps made a link.
func (t *Terminal) Rows() []string {
	rows := make([]string, t.rows)
	links := linker{term: t, replace: func(y int, styled string) {
		if y >= 0 {
			rows[y] = styled
		}
	}}
	s := t.screen
	if s.head.width > 0 && s.headAt == 0 {
		links.add(-1, &s.head.line, true)
	}
	for y, r := range s.rows {
		rows[y] = t.styled(r)
		links.add(y, &t.grid.pack(r).line, r.wrapped && y < t.rows-1)
	}
	return rows
}

// Scrollback returns the history, wrapped to the current width, and then the
// screen, both as Rows has them. The alternate screen has no history.
func (t *Terminal) Scrollback() []Row {
	var rows []Row
	links := linker{term: t, replace: func(y int, styled string) { rows[y].Text = styled }}
	if !t.onAlternate() {
		rows = make([]Row, 0, t.history.lines+t.rows)
		for l, wrapped := range t.historyRows() {
			rows = append(rows, Row{t.render(l), wrapped, l.tabColumns()})
			if wrapped { // the linker keeps it, and l is reused
				l = &line{packed: packed{bytes.Clone(l.text), bytes.Clone(l.runs)}}
			}
			links.add(len(rows)-1, l, wrapped)
		}
	}
	for y, r := range t.screen.rows {
		rows = append(rows, Row{t.styled(r), r.wrapped, t.grid.pack(r).tabColumns()})
		links.add(len(rows)-1, &t.grid.pack(r).line, r.wrapped && y < t.rows-1)
	}
	return rows
}

// historyRows yields each row of history and whether it is wrapped.
func (t *Terminal) historyRows() iter.Seq2[*line, bool] {
	return func(yield func(*line, bool) bool) {
		piece := new(line)
		for p := range t.history.all() {
			for l, wrapped := range wrap(p, t.cols, 0, piece) {
				if !yield(l, wrapped) {
					return
				}
			}
		}
		if head := &t.main.head; head.width > 0 && t.main.headAt == 0 {
			for l := range wrap(head.packed, t.cols, head.width, piece) {
				if !yield(l, true) {
					return
				}
			}
		}
	}
}

// Lines returns the screen's logical lines as plain text, with soft wraps
// joined and trailing blanks trimmed, and the index of the cursor's line.
//
// Lines and Handler.Scrolled together see each line once: a line that has
// partly scrolled off is here in full, and one that a resize has brought back
// from history is left out until it changes.
func (t *Terminal) Lines() (lines []string, cursor int) {
	s := t.screen
	lines = make([]string, 0, t.rows)
	text := t.scratch[:0]
	wanted := false
	for y, r := range s.rows {
		if y == s.headAt && s.head.width > 0 {
			text = append(text, s.head.text...)
			wanted = !s.head.fromHistory
		}
		if y == s.y {
			cursor = len(lines)
			wanted = true
		}
		text = append(text, t.grid.pack(r).text...)
		wanted = wanted || !r.fromHistory
		if r.wrapped && y < t.rows-1 {
			continue
		}
		if trimmed := bytes.TrimRight(text, " "); r.plain != string(trimmed) {
			r.plain = string(trimmed)
		}
		if wanted {
			lines = append(lines, r.plain)
		}
		text = text[:0]
		wanted = false
	}
	t.scratch = text
	return lines, cursor
}
