package vterm

import "slices"

// maxLine is the packed size at which a logical line that is scrolling off is
// cut, so that output without newlines stays bounded.
const maxLine = 32 << 10

// screen is the main or the alternate screen.
type screen struct {
	rows  []*row
	x, y  int // the cursor; x is past the last column while a wrap is pending
	saved savedCursor
	kitty kittyStack

	head   row // the scrolled-off start of the logical line that continues in row headAt
	headAt int
}

func newScreen(rows int) *screen {
	s := new(screen)
	s.setHeight(rows)
	return s
}

// setHeight drops rows at the bottom, or adds blank ones there.
func (s *screen) setHeight(rows int) {
	s.rows = slices.Delete(s.rows, min(rows, len(s.rows)), len(s.rows))
	for len(s.rows) < rows {
		s.rows = append(s.rows, new(row))
	}
}

func (t *Terminal) onAlternate() bool { return t.screen != t.main }

// useAlternate switches screens. The cursor stays where it is.
func (t *Terminal) useAlternate(on bool) {
	if on == t.onAlternate() {
		return
	}
	from, to := t.screen, t.main
	if on {
		to = newScreen(t.rows)
	} else {
		t.finishHead(from)
	}
	t.resetGrid(t.cols)
	to.x, to.y = from.x, from.y
	t.screen = to
}

// resetGrid packs every row and lets go of the grid's memory.
func (t *Terminal) resetGrid(cols int) {
	t.grid.packAll()
	t.grid = grid{cols: cols}
}

// scrollUp scrolls the region, and reports the rows that leave it.
func (t *Terminal) scrollUp(n int) {
	s := t.screen
	if t.top > 0 {
		s.rows[t.top-1].wrapped = false
	}
	region := s.rows[t.top:t.bottom]
	for range min(n, len(region)) {
		r := region[0]
		t.scrollOff(s, t.grid.pack(r), t.top)
		t.blankRow(r)
		copy(region, region[1:])
		region[len(region)-1] = r
	}
}

// scrollOff passes on the text of a packed row that scrolls off from row y.
func (t *Terminal) scrollOff(s *screen, r *row, y int) {
	if s.headAt != y {
		t.finishHead(s)
		s.headAt = y
	}
	if s.head.width == 0 && !r.wrapped {
		t.finishLine(s, r)
		return
	}
	s.head.appendRow(r)
	if !r.wrapped || len(s.head.text)+len(s.head.runs) >= maxLine {
		t.finishHead(s)
	}
}

func (t *Terminal) finishHead(s *screen) {
	if s.head.width > 0 {
		t.finishLine(s, &s.head)
		s.head.reset()
	}
}

// finishLine reports a logical line. Only what leaves by the very top of the
// main screen is history.
func (t *Terminal) finishLine(s *screen, r *row) {
	if s == t.main && s.headAt == 0 {
		t.history.push(r.packed)
		t.switchMode(modeFrame, false)
	}
	if t.handler.Scrolled != nil && !r.fromHistory {
		t.handler.Scrolled(r.trimmed())
	}
}

// breakAbove ends the logical line that runs into row y.
func (t *Terminal) breakAbove(y int) {
	s := t.screen
	if y > 0 {
		s.rows[y-1].wrapped = false
	}
	if y == s.headAt {
		t.finishHead(s)
	}
}

// shiftRows moves the region from row y on down by n rows, up if n is
// negative. What is pushed out is lost.
func (t *Terminal) shiftRows(y, n int) {
	t.breakAbove(y)
	t.breakAbove(t.bottom)
	rows := t.screen.rows[y:t.bottom]
	n = clamp(n, -len(rows), len(rows))
	cut := -n
	lost := rows[:max(-n, 0)]
	if n > 0 {
		cut = len(rows) - n
		lost = rows[cut:]
	}
	for _, r := range lost {
		t.blankRow(r)
	}
	slices.Reverse(rows[:cut])
	slices.Reverse(rows[cut:])
	slices.Reverse(rows)
	t.breakAbove(t.bottom)
}

// shiftFromCursor is IL and DL.
func (t *Terminal) shiftFromCursor(n int) {
	if s := t.screen; s.y >= t.top && s.y < t.bottom {
		t.shiftRows(s.y, n)
		s.x = 0
	}
}

func (t *Terminal) blankRow(r *row) {
	t.grid.erase(r, 0, t.cols, t.pen.Blank())
	r.wrapped = false
}

// erase blanks the columns [from, to) of row y.
func (t *Terminal) erase(y, from, to int) {
	r := t.screen.rows[y]
	t.grid.erase(r, from, to, t.pen.Blank())
	if from < to && to == t.cols {
		r.wrapped = false
		if from == 0 {
			t.breakAbove(y)
		}
	}
}

func (t *Terminal) eraseInLine(which int) {
	switch s := t.screen; which {
	case 0:
		t.erase(s.y, s.x, t.cols)
	case 1:
		t.erase(s.y, 0, t.column()+1)
	case 2:
		t.erase(s.y, 0, t.cols)
	}
}

func (t *Terminal) eraseInDisplay(which int) {
	from, to := 0, t.rows
	switch which {
	case 0:
		from = t.screen.y + 1
	case 1:
		to = t.screen.y
	case 2:
	case 3:
		t.clearHistory()
		return
	default:
		return
	}
	// A program that steps up to the corner, as opposed to going home, only redraws its own rows.
	s := t.screen
	wentHome := s.x == 0 && s.y == 0 && t.has(modeAddressed)
	if s == t.main && (which == 2 || which == 0 && wentHome) {
		t.keepScreen()
	}
	for y := from; y < to; y++ {
		t.erase(y, 0, t.cols)
	}
	t.eraseInLine(which)
}

// keepScreen copies the main screen into history before it is cleared. The lines are not
// reported as scrolled, since the program may be about to draw them again.
//
// A program that clears in a synchronized update, or with the cursor hidden, is drawing
// frames. What its first frame covers is kept, but its frames would crowd history out.
func (t *Terminal) keepScreen() {
	drawsFrame := t.has(modeSynchronized) || !t.has(modeCursorVisible)
	if drawsFrame && t.has(modeFrame) {
		return
	}
	s := t.main
	used := len(s.rows)
	for used > 0 && len(t.grid.pack(s.rows[used-1]).trimmed()) == 0 {
		used--
	}
	for _, r := range s.rows[:used] {
		t.grid.pack(r).fromHistory = true
		t.scrollOff(s, r, 0)
	}
	t.finishHead(s)
	t.switchMode(modeFrame, drawsFrame)
}
