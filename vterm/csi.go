package vterm

const (
	maxParams = 32
	maxParam  = 1<<16 - 1
)

// csi is a parsed control sequence. An omitted parameter is 0.
type csi struct {
	prefix, intermediate, final byte

	values [maxParams]int
	count  int    // at least 1
	colons uint32 // bit i is set if a colon comes before values[i]
}

// parse reads the bytes between "ESC [" and the final one, and reports
// whether they are well formed.
func (c *csi) parse(body []byte, final byte) bool {
	c.prefix = 0
	c.intermediate = 0
	c.final = final
	c.colons = 0
	if len(body) > 0 && body[0] >= '<' {
		c.prefix, body = body[0], body[1:]
	}
	if n := len(body) - 1; n >= 0 && body[n] < '0' {
		c.intermediate = body[n]
		body = body[:n]
	}
	i := 0
	value := 0
	for _, b := range body {
		switch {
		case b-'0' <= 9:
			value = min(value*10+int(b-'0'), maxParam)
		case (b == ';' || b == ':') && i < maxParams-1:
			c.values[i] = value
			value = 0
			i++
			if b == ':' {
				c.colons |= 1 << i
			}
		default:
			return false
		}
	}
	c.values[i] = value
	c.count = i + 1
	return true
}

func (c *csi) params() []int { return c.values[:c.count] }

// param returns parameter i, or fallback if that is omitted or 0.
func (c *csi) param(i, fallback int) int {
	if i >= c.count || c.values[i] == 0 {
		return fallback
	}
	return c.values[i]
}

func (t *Terminal) dispatch(c *csi) {
	if c.prefix != 0 || c.intermediate != 0 {
		t.dispatchExtension(c)
		return
	}
	s := t.screen
	n := c.param(0, 1)
	switch c.final {
	case 'm':
		t.pen.ApplySGR(c.params(), c.colons)
	case 'A':
		t.moveDown(-n)
	case 'B', 'e':
		t.moveDown(n)
	case 'C', 'a':
		t.moveToColumn(t.column() + n)
	case 'D':
		t.moveToColumn(t.column() - n)
	case 'E':
		t.moveDown(n)
		s.x = 0
	case 'F':
		t.moveDown(-n)
		s.x = 0
	case 'G', '`':
		t.moveToColumn(n - 1)
	case 'H', 'f':
		t.moveTo(c.param(1, 1)-1, n-1)
	case 'd':
		t.moveTo(s.x, n-1)
	case 'I':
		t.tab(n, 1)
	case 'Z':
		t.tab(n, -1)
	case 'g':
		t.clearTabs(c.param(0, 0))
	case 'J':
		t.eraseInDisplay(c.param(0, 0))
	case 'K':
		t.eraseInLine(c.param(0, 0))
	case 'X':
		t.erase(s.y, s.x, min(s.x+n, t.cols))
	case '@':
		t.grid.insert(s.rows[s.y], s.x, n, t.pen.Blank())
	case 'P':
		t.grid.delete(s.rows[s.y], s.x, n, t.pen.Blank())
	case 'L':
		t.shiftFromCursor(n)
	case 'M':
		t.shiftFromCursor(-n)
	case 'S':
		t.scrollUp(n)
	case 'T':
		t.shiftRows(t.top, n)
	case 'b':
		t.repeat(n)
	case 'r':
		t.setRegion(n-1, min(c.param(1, t.rows), t.rows))
	case 's':
		t.saveCursor()
	case 'u':
		t.restoreCursor()
	case 'h', 'l':
		t.setModes(c)
	case 'c':
		t.reportAttributes(c)
	case 'n':
		t.reportStatus(c)
	case 't':
		t.windowOperation(c.param(0, 0))
	}
}

// dispatchExtension handles the sequences with a prefix or an intermediate
// byte, which must never be taken for the plain ones that end alike.
func (t *Terminal) dispatchExtension(c *csi) {
	name := make([]byte, 0, 3)
	for _, b := range [...]byte{c.prefix, c.intermediate, c.final} {
		if b != 0 {
			name = append(name, b)
		}
	}
	switch first := c.param(0, 0); string(name) {
	case "?h", "?l":
		t.setModes(c)
	case "$p", "?$p":
		t.reportMode(c)
	case "?J":
		t.eraseInDisplay(first)
	case "?K":
		t.eraseInLine(first)
	case "!p":
		t.softReset()
	case " q":
		if first <= maxCursorShape {
			t.cursorShape = first
		}
	case ">c", "=c":
		t.reportAttributes(c)
	case "?n":
		t.reportStatus(c)
	case ">q":
		t.reply("\x1bP>|conduit" + st)
	case ">u":
		t.screen.kitty.push(first)
	case "<u":
		t.screen.kitty.pop(c.param(0, 1))
	case "=u":
		t.screen.kitty.set(first, c.param(1, 1))
	case "?u":
		t.reply("\x1b[?%du", t.screen.kitty.flags)
	case ">m", ">n":
		if first == 4 || first == 0 {
			t.modifyOtherKeys = min(c.param(1, 0), 2)
		}
	case "?m":
		if first == 4 {
			t.reply("\x1b[>4;%dm", t.modifyOtherKeys)
		}
	}
}
