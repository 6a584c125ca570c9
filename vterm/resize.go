package vterm

import (
	"iter"
	"slices"
)

// Resize changes the size, clamped as in New. The main screen is wrapped
// afresh; the alternate one is cropped, since its program will redraw it.
func (t *Terminal) Resize(cols, rows int) {
	cols, rows = clamp(cols, 1, maxSize), clamp(rows, 1, maxSize)
	if cols == t.cols && rows == t.rows {
		return
	}
	t.resetGrid(cols)
	t.cols = cols
	t.rows = rows
	t.top = 0
	t.bottom = rows
	t.resizeTabs()
	t.switchMode(modeFrame, false) // lines may come back from history
	t.refit(t.main, t.reflow)
	if t.onAlternate() {
		t.refit(t.screen, t.crop)
	}
	if t.has(modeSizeReports) {
		t.reportSize()
	}
}

// refit has fit bring s to the new width, then brings it to the new height
// with the cursor's row in view.
func (t *Terminal) refit(s *screen, fit func(*screen)) {
	x, y := s.x, s.y
	if s.headAt > 0 {
		t.finishHead(s)
	}
	fit(s)
	excess := clamp(len(s.rows)-t.rows, 0, s.y)
	for _, r := range s.rows[:excess] {
		t.scrollOff(s, r, 0)
	}
	s.rows = slices.Clone(s.rows[excess:])
	s.y -= excess
	s.setHeight(t.rows)
	s.rows[t.rows-1].wrapped = false
	if s.saved.x == x && s.saved.y == y { // as it is behind the alternate screen
		s.saved.x, s.saved.y = s.x, s.y
	}
}

func (t *Terminal) crop(s *screen) {
	t.finishHead(s)
	s.x = min(s.x, t.cols-1)
	for y, r := range s.rows {
		s.rows[y] = new(row)
		for c := range r.cells() {
			if s.rows[y].width+c.width > t.cols {
				break
			}
			s.rows[y].add(c.text, c.width, c.style)
		}
	}
}

func (t *Terminal) reflow(s *screen) {
	used := len(s.rows)
	for used > s.y+1 && len(s.rows[used-1].trimmed()) == 0 {
		used--
	}
	full := used == len(s.rows)

	var rows []*row
	logical := &s.head
	cursorY := s.y
	offset := -1 // the cursor's column in logical
	keep := 0    // the trailing blanks to keep, so that the cursor's column exists
	for y, r := range s.rows[:used] {
		if y == cursorY {
			// A cursor at the start of a row stays off the end of the one above.
			reach := max(s.x, min(logical.width, 1))
			offset = logical.width + s.x
			keep = logical.width + reach
			r.padTo(reach)
		}
		logical.appendRow(r)
		if r.wrapped && y < used-1 {
			continue
		}
		first := len(rows)
		rows = slices.AppendSeq(rows, wrapRows(logical.packed, t.cols, keep, logical.fromHistory))
		if offset >= 0 {
			for s.y = first; s.y < len(rows)-1 && offset >= rows[s.y].width; s.y++ {
				offset -= rows[s.y].width
			}
			s.x = min(offset, t.cols)
			offset = -1
			keep = 0
		}
		logical.reset()
	}
	// A screen that was full stays full, with lines that had scrolled off.
	for full && len(rows) < t.rows && t.history.lines > 0 {
		fromHistory := slices.Collect(wrapRows(t.history.pop(), t.cols, 0, true))
		rows = slices.Insert(rows, 0, fromHistory...)
		s.y += len(fromHistory)
	}
	s.rows = rows
}

// wrapRows is wrap with a new row for each piece.
func wrapRows(p packed, cols, keep int, fromHistory bool) iter.Seq[*row] {
	return func(yield func(*row) bool) {
		for piece, wrapped := range wrap(p, cols, keep, new(line)) {
			r := &row{wrapped: wrapped, fromHistory: fromHistory}
			r.join(piece)
			if !yield(r) {
				return
			}
		}
	}
}

// wrap yields p in pieces of at most cols columns, built in piece, and whether
// each continues in the next. Trailing blanks past column keep start no new
// piece. With one column a wide character overhangs, so that it is not lost.
func wrap(p packed, cols, keep int, piece *line) iter.Seq2[*line, bool] {
	return func(yield func(*line, bool) bool) {
		piece.reset()
		left := len(p.trimmed())
		column := 0
		for c := range p.cells() {
			if piece.width > 0 && piece.width+c.width > cols {
				if left <= 0 && column >= keep {
					break
				}
				if !yield(piece, true) {
					return
				}
				piece.reset()
			}
			piece.add(c.text, c.width, c.style)
			left -= len(c.text)
			column += c.width
		}
		yield(piece, false)
	}
}
