package vterm

// control acts on a C0 control, which may come in the middle of a sequence.
func (t *Terminal) control(b byte) {
	switch b {
	case esc:
		t.parser.enter(inEscape)
	case can, sub:
		t.parser.enter(inGround)
	case '\r':
		t.screen.x = 0
	case '\n', '\v', '\f':
		t.index()
		if t.has(modeNewline) {
			t.screen.x = 0
		}
	case '\b':
		t.moveToColumn(t.column() - 1)
	case '\t':
		t.printTab()
	case 0x0e, 0x0f: // SO and SI
		t.charsets.shifted = b == 0x0e
	case bel:
		if t.handler.Bell != nil {
			t.handler.Bell()
		}
	}
}

func (t *Terminal) escape(intermediates []byte, final byte) {
	switch string(intermediates) {
	case "":
		t.plainEscape(final)
	case "(":
		t.charsets.g0Lines = final == '0'
	case ")":
		t.charsets.g1Lines = final == '0'
	}
}

func (t *Terminal) plainEscape(final byte) {
	switch final {
	case '[':
		t.parser.enter(inCSI)
	case ']':
		t.parser.enter(inOSC)
	case 'P':
		t.parser.enter(inDCS)
	case 'X', '^', '_', 'k': // SOS, PM, APC and GNU screen's title
		t.parser.enter(inIgnoredString)
	case '7':
		t.saveCursor()
	case '8':
		t.restoreCursor()
	case 'D':
		t.index()
	case 'E':
		t.index()
		t.screen.x = 0
	case 'M':
		t.reverseIndex()
	case 'H':
		t.tabs[t.column()] = true
	case '=', '>':
		t.switchMode(modeAppKeypad, final == '=')
	case 'c':
		t.reset()
	}
}

// charsets says which of G0 and G1 is in use, and which draw lines.
type charsets struct{ g0Lines, g1Lines, shifted bool }

func (c charsets) drawsLines() bool {
	if c.shifted {
		return c.g1Lines
	}
	return c.g0Lines
}

// lineDrawing is the DEC special graphics set, from '_' to '~'.
var lineDrawing = []rune(" ◆▒␉␌␍␊°±␤␋┘┐┌└┼⎺⎻─⎼⎽├┤┴┬│≤≥π≠£·")
