package vterm

const (
	tabWidth       = 8
	maxCursorShape = 6
)

// savedCursor is what DECSC keeps.
type savedCursor struct {
	x, y     int
	pen      style
	charsets charsets
	origin   bool
}

// column is the cursor's column, the last one while a wrap is pending.
func (t *Terminal) column() int { return min(t.screen.x, t.cols-1) }

func (t *Terminal) moveToColumn(x int) { t.screen.x = clamp(x, 0, t.cols-1) }

// addressable returns the rows [top, bottom) that positions count in.
func (t *Terminal) addressable() (top, bottom int) {
	if t.has(modeOrigin) {
		return t.top, t.bottom
	}
	return 0, t.rows
}

func (t *Terminal) moveTo(x, y int) {
	top, bottom := t.addressable()
	t.moveToColumn(x)
	t.screen.y = min(top+y, bottom-1)
	t.modes |= modeAddressed
}

// moveDown moves n rows, up if n is negative, and stops at a margin on its way.
func (t *Terminal) moveDown(n int) {
	s := t.screen
	top, bottom := 0, t.rows
	if s.y >= t.top {
		top = t.top
	}
	if s.y < t.bottom {
		bottom = t.bottom
	}
	s.x, s.y = t.column(), clamp(s.y+n, top, bottom-1)
	t.modes &^= modeAddressed
}

// index moves down a row, and scrolls at the bottom of the region.
func (t *Terminal) index() {
	if t.screen.y == t.bottom-1 {
		t.scrollUp(1)
	}
	t.moveDown(1)
}

func (t *Terminal) reverseIndex() {
	if t.screen.y == t.top {
		t.shiftRows(t.top, 1)
	}
	t.moveDown(-1)
}

func (t *Terminal) setRegion(top, bottom int) {
	if bottom-top >= min(2, t.rows) {
		t.top, t.bottom = top, bottom
		t.moveTo(0, 0)
	}
}

// tab moves over n tab stops in the direction step, 1 or -1.
func (t *Terminal) tab(n, step int) {
	for x := t.column() + step; n > 0 && x >= 0 && x < t.cols; x += step {
		t.screen.x = x
		if t.tabs[x] {
			n--
		}
	}
}

func (t *Terminal) clearTabs(which int) {
	switch which {
	case 0:
		t.tabs[t.column()] = false
	case 3:
		clear(t.tabs)
	}
}

// resizeTabs gives new columns the default stops.
func (t *Terminal) resizeTabs() {
	for x := len(t.tabs); x < t.cols; x++ {
		t.tabs = append(t.tabs, x%tabWidth == 0)
	}
	t.tabs = t.tabs[:t.cols]
}

func (t *Terminal) saveCursor() {
	s := t.screen
	s.saved = savedCursor{s.x, s.y, t.pen, t.charsets, t.has(modeOrigin)}
}

func (t *Terminal) restoreCursor() {
	s := t.screen
	link := t.pen.Link
	t.pen = s.saved.pen
	t.charsets = s.saved.charsets
	t.pen.Link = link // only OSC 8 opens and closes a link
	t.switchMode(modeOrigin, s.saved.origin)
	top, bottom := t.addressable()
	s.x, s.y = min(s.saved.x, t.cols), clamp(s.saved.y, top, bottom-1)
}
