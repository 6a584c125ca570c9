package vterm

// mode is a set of terminal modes. Snapshots store it, so add only at the end.
type mode uint32

const (
	modeInsert mode = 1 << iota
	modeNewline
	modeAppCursor
	modeAppKeypad
	modeOrigin
	modeAutoWrap
	modeCursorVisible
	modeMousePress
	modeMouseClick
	modeMouseDrag
	modeMouseMotion
	modeMouseSGR
	modeFocus
	modeAlternateScroll
	modeBracketedPaste
	modeSynchronized
	modeColorScheme
	modeSizeReports
	// modeFrame is set by no sequence. It says that the screen holds only a frame: see keepScreen.
	modeFrame
	// modeAddressed means that the cursor came to its row by an absolute move.
	modeAddressed

	modeMouse = modeMousePress | modeMouseClick | modeMouseDrag | modeMouseMotion
)

// modeName is a mode as SM, DECSET and DECRQM call it.
type modeName struct {
	private bool
	number  int
}

var modeBits = map[modeName]mode{
	{false, 4}:   modeInsert,
	{false, 20}:  modeNewline,
	{true, 1}:    modeAppCursor,
	{true, 6}:    modeOrigin,
	{true, 7}:    modeAutoWrap,
	{true, 9}:    modeMousePress,
	{true, 25}:   modeCursorVisible,
	{true, 66}:   modeAppKeypad,
	{true, 1000}: modeMouseClick,
	{true, 1002}: modeMouseDrag,
	{true, 1003}: modeMouseMotion,
	{true, 1004}: modeFocus,
	{true, 1006}: modeMouseSGR,
	{true, 1007}: modeAlternateScroll,
	{true, 2004}: modeBracketedPaste,
	{true, 2026}: modeSynchronized,
	{true, 2031}: modeColorScheme,
	{true, 2048}: modeSizeReports,
}

func (n modeName) switchesScreen() bool {
	return n.private && (n.number == 47 || n.number == 1047 || n.number == 1049)
}

// Modes is what a program has asked of its terminal.
type Modes struct {
	AltScreen      bool
	Mouse          bool // it wants mouse events
	MouseMotion    bool // even motion with no button held
	BracketedPaste bool
	Focus          bool
	// Synchronizing means that a frame is half drawn (mode 2026). A program may
	// never finish it, so whoever waits needs a deadline.
	Synchronizing bool
}

// Modes returns the current modes.
func (t *Terminal) Modes() Modes {
	return Modes{
		AltScreen:      t.onAlternate(),
		Mouse:          t.has(modeMouse),
		MouseMotion:    t.has(modeMouseMotion),
		BracketedPaste: t.has(modeBracketedPaste),
		Focus:          t.has(modeFocus),
		Synchronizing:  t.has(modeSynchronized),
	}
}

// has reports whether any mode of m is set.
func (t *Terminal) has(m mode) bool { return t.modes&m != 0 }

func (t *Terminal) switchMode(m mode, on bool) {
	t.modes &^= m
	if on {
		t.modes |= m
	}
}

func (t *Terminal) setModes(c *csi) {
	for _, number := range c.params() {
		t.setMode(modeName{c.prefix == '?', number}, c.final == 'h')
	}
}

func (t *Terminal) setMode(name modeName, on bool) {
	bit := modeBits[name]
	if bit&modeMouse != 0 {
		t.modes &^= modeMouse // they exclude each other
	}
	t.switchMode(bit, on)
	if on && (bit == modeBracketedPaste || bit == modeCursorVisible && !t.has(modeSynchronized)) {
		t.switchMode(modeFrame, false) // a shell may be back
	}

	keepsCursor := name == modeName{true, 1048} || name == modeName{true, 1049} && on != t.onAlternate()
	if keepsCursor && on {
		t.saveCursor()
	}
	switch {
	case name.switchesScreen():
		t.useAlternate(on)
	case bit == modeOrigin:
		t.moveTo(0, 0)
	case bit == modeSizeReports && on:
		t.reportSize()
	}
	if keepsCursor && !on {
		t.restoreCursor()
	}
}

// reportMode answers DECRQM.
func (t *Terminal) reportMode(c *csi) {
	const unknown, set, reset, alwaysSet = 0, 1, 2, 3
	name := modeName{c.prefix == '?', c.param(0, 0)}
	state := unknown
	switch bit, known := modeBits[name]; {
	case t.has(bit), name.switchesScreen() && t.onAlternate():
		state = set
	case known, name.switchesScreen():
		state = reset
	case name == modeName{true, 2027}: // grapheme clustering
		state = alwaysSet
	}
	if name.private {
		t.reply("\x1b[?%d;%d$y", name.number, state)
	} else {
		t.reply("\x1b[%d;%d$y", name.number, state)
	}
}
