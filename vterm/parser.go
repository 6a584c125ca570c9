package vterm

import "unicode/utf8"

const (
	bel = 0x07
	can = 0x18
	sub = 0x1a
	esc = 0x1b
	del = 0x7f

	maxSequence = 256     // bytes of one escape or control sequence
	maxString   = 1 << 20 // bytes of one OSC or DCS; a clipboard is the largest
)

type parserState uint8

const (
	inGround parserState = iota
	inRune
	inEscape
	inCSI
	inOSC
	inDCS
	inIgnoredString
)

// parser holds whatever has been half received. It knows no 8-bit controls:
// in UTF-8 those bytes are parts of characters.
type parser struct {
	state    parserState
	pending  []byte
	overflow bool // the sequence is too long, and will be dropped when it ends
	csi      csi  // reused from one sequence to the next
}

func (p *parser) enter(state parserState) {
	if cap(p.pending) > 4096 {
		p.pending = nil
	}
	p.state = state
	p.pending = p.pending[:0]
	p.overflow = false
}

func (p *parser) collect(b []byte, limit int) {
	if p.overflow || len(p.pending)+len(b) > limit {
		p.pending = p.pending[:0]
		p.overflow = true
		return
	}
	p.pending = append(p.pending, b...)
}

// Write interprets a program's output. It always takes all of p.
func (t *Terminal) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		var n int
		switch t.parser.state {
		case inGround:
			n = t.readText(rest)
		case inRune:
			n = t.readRestOfRune(rest)
		case inEscape:
			n = t.readEscape(rest)
		case inCSI:
			n = t.readCSI(rest)
		case inOSC, inDCS, inIgnoredString:
			n = t.readString(rest)
		}
		rest = rest[n:]
	}
	return len(p), nil
}

// Each read method returns how many bytes it took, and takes none only when
// it changes the state.

func (t *Terminal) readText(p []byte) int {
	switch b := p[0]; {
	case b == esc && len(p) > 1 && p[1] == '[':
		t.parser.enter(inCSI)
		return 2
	case b < ' ' || b == del:
		t.control(b)
		return 1
	case b < del:
		n := 1
		for n < len(p) && p[n]-' ' < del-' ' {
			n++
		}
		t.printASCII(p[:n])
		return n
	case !utf8.FullRune(p):
		t.parser.enter(inRune)
		t.parser.collect(p, utf8.UTFMax)
		return len(p)
	}
	r, n := utf8.DecodeRune(p)
	t.printRune(r)
	return n
}

func (t *Terminal) readRestOfRune(p []byte) int {
	t.parser.pending = append(t.parser.pending, p[0])
	seen := t.parser.pending
	if !utf8.FullRune(seen) {
		return 1
	}
	t.parser.enter(inGround)
	if r, n := utf8.DecodeRune(seen); n == len(seen) {
		t.printRune(r)
		return 1
	}
	for range len(seen) - 1 {
		t.printRune(utf8.RuneError)
	}
	return 0
}

func (t *Terminal) readEscape(p []byte) int {
	switch b := p[0]; {
	case b < ' ' || b == del:
		t.control(b)
	case b < '0':
		t.parser.collect(p[:1], maxSequence)
	case b > del:
		t.parser.enter(inGround)
		return 0
	default:
		intermediates := t.parser.pending
		overflow := t.parser.overflow
		t.parser.enter(inGround)
		if !overflow {
			t.escape(intermediates, b)
		}
	}
	return 1
}

func (t *Terminal) readCSI(p []byte) int {
	n := 0
	for n < len(p) && p[n]-' ' < '@'-' ' {
		n++
	}
	t.parser.collect(p[:n], maxSequence)
	if n == len(p) {
		return n
	}
	switch b := p[n]; {
	case b < ' ' || b == del:
		t.control(b)
	case b > del:
		t.parser.enter(inGround)
		return n
	default:
		ok := !t.parser.overflow && t.parser.csi.parse(t.parser.pending, b)
		t.parser.enter(inGround)
		if ok {
			t.dispatch(&t.parser.csi)
		}
	}
	return n + 1
}

// readString acts on a string at the ESC of its terminator, which leaves a
// backslash to end an escape sequence that means nothing.
func (t *Terminal) readString(p []byte) int {
	n := 0
	for n < len(p) && p[n] >= ' ' {
		n++
	}
	if t.parser.state != inIgnoredString {
		t.parser.collect(p[:n], maxString)
	}
	if n == len(p) {
		return n
	}
	switch b := p[n]; b {
	case can, sub:
		t.parser.enter(inGround)
	case bel:
		t.endString("\a")
		t.parser.enter(inGround)
	case esc:
		t.endString(st)
		t.parser.enter(inEscape)
	}
	return n + 1
}

func (t *Terminal) endString(terminator string) {
	switch p := &t.parser; {
	case p.overflow:
	case p.state == inOSC:
		t.osc(string(p.pending), terminator)
	case p.state == inDCS:
		t.dcs(string(p.pending))
	}
}
