// Package vterm is a pane's terminal: a program's bytes go in; its screen,
// history and replies come out; and keys, mouse and pastes are encoded for
// the modes that it has set.
//
// No byte stream or size panics it or makes it grow without bound, the result
// does not depend on how a stream is split into writes, and the text that it
// hands out holds no control character but the SGR and OSC 8 of styled rows.
//
// A row has two forms. Text added at its end is packed as it will lie in
// history, so a flood of output costs little more than a copy, and so is text
// written over it (rewrite.go). Once cells are inserted, deleted or erased in
// its middle it moves into a vt10x grid (grid.go).
package vterm

import "image/color"

// maxSize is the most columns or rows that a terminal has.
const maxSize = 1000

// Handler receives events during Write, Resize and SetColors. Any field may
// be nil. A handler must not change the Terminal that calls it.
type Handler struct {
	// Reply receives bytes for the program's input, and may keep them.
	Reply func([]byte)
	// Scrolled receives the plain text of each logical line that leaves the top
	// of a screen or of a scroll region. It is valid only during the call.
	Scrolled func(line []byte)
	// Cleared says that the history was erased.
	Cleared func()
	// Status receives every OSC 7501 record, those of subagents too.
	Status func(Status)
	Title  func(string)
	Bell   func()
	// Notice receives the text of a desktop notice, OSC 9 or OSC 777, as one line.
	Notice func(text string)
	// Clipboard receives text that the program copies with OSC 52.
	Clipboard func(text string)
}

// Terminal emulates one terminal. It is not safe for concurrent use, not even
// by readers alone.
type Terminal struct {
	handler    Handler
	parser     parser
	cols, rows int

	screen  *screen // the one shown: main, or an alternate that lives only while shown
	main    *screen
	grid    grid
	history history

	pen         style
	charsets    charsets
	top, bottom int // the scroll region is rows [top, bottom)
	tabs        []bool
	lastPrinted rune // for REP

	modes           mode
	cursorShape     int
	modifyOtherKeys int
	fg, bg          rgb

	title               string
	titles              []string // saved by XTWINOPS 22
	status, blockedPart Status   // the program's own record, and that of a blocked part such as a subagent

	scratch []byte
}

// New returns a blank terminal. The size is clamped to 1x1 … 1000x1000.
func New(cols, rows int) *Terminal {
	t := &Terminal{cols: clamp(cols, 1, maxSize), rows: clamp(rows, 1, maxSize), fg: 0xe5e5e5, bg: 0x1e1e1e}
	t.history.limit = historyLines
	t.reset()
	return t
}

// SetHandler replaces the handler. The zero Handler is silent.
func (t *Terminal) SetHandler(h Handler) { t.handler = h }

// Size returns the size in cells.
func (t *Terminal) Size() (cols, rows int) { return t.cols, t.rows }

// Title returns the window title that the program last set.
func (t *Terminal) Title() string { return t.title }

// Cursor is the cursor's place, counted from 0, and its look.
type Cursor struct {
	X, Y    int
	Visible bool
	Shape   int // as in DECSCUSR: 0 is the default, 1 to 6 block, underline and bar
}

// Cursor returns the cursor.
func (t *Terminal) Cursor() Cursor {
	return Cursor{X: t.column(), Y: t.screen.y, Visible: t.has(modeCursorVisible), Shape: t.cursorShape}
}

// SetColors sets the default colours that a program is told when it asks, and
// announces a change to one that has subscribed. A nil colour stays as it is.
func (t *Terminal) SetColors(fg, bg color.Color) {
	oldFg, oldBg := t.fg, t.bg
	if fg != nil {
		t.fg = toRGB(fg)
	}
	if bg != nil {
		t.bg = toRGB(bg)
	}
	if t.has(modeColorScheme) && (t.fg != oldFg || t.bg != oldBg) {
		t.reportColorScheme()
	}
}

// reset is RIS: the state of a new terminal, with title, status and colours kept.
func (t *Terminal) reset() {
	t.grid = grid{cols: t.cols}
	t.main = newScreen(t.rows)
	t.screen = t.main
	t.modes = modeAlternateScroll
	t.cursorShape = 0
	t.modifyOtherKeys = 0
	t.lastPrinted = 0
	t.tabs = nil
	t.resizeTabs()
	t.softReset()
	t.clearHistory()
}

// softReset is DECSTR, which leaves the text and the cursor's place alone.
func (t *Terminal) softReset() {
	t.modes &^= modeInsert | modeOrigin | modeAppCursor | modeAppKeypad
	t.modes |= modeAutoWrap | modeCursorVisible
	t.pen = style{}
	t.charsets = charsets{}
	t.top, t.bottom = 0, t.rows
	t.screen.saved = savedCursor{}
}

func (t *Terminal) clearHistory() {
	t.history = history{limit: t.history.limit}
	if t.main.headAt == 0 {
		t.main.head.reset()
	}
	if t.handler.Cleared != nil {
		t.handler.Cleared()
	}
}

func clamp(n, lo, hi int) int { return max(lo, min(n, hi)) }
