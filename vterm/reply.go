package vterm

import (
	"fmt"
	"image/color"
	"slices"
	"strings"
)

// st is the string terminator.
const st = "\x1b\\"

// A pane has no pixels. These give programs that ask the usual proportions.
const cellWidth, cellHeight = 8, 16

const maxSavedTitles = 10

func (t *Terminal) reply(format string, args ...any) {
	if t.handler.Reply != nil {
		t.handler.Reply(fmt.Appendf(nil, format, args...))
	}
}

// reportAttributes answers DA1, DA2 and DA3. A sequence with parameters is an
// answer that was echoed, and answering that would never end.
func (t *Terminal) reportAttributes(c *csi) {
	if c.count > 1 || c.param(0, 0) != 0 {
		return
	}
	switch c.prefix {
	case 0:
		t.reply("\x1b[?62;22;52c") // a VT220 with colour and a clipboard
	case '>':
		t.reply("\x1b[>1;10;0c")
	case '=':
		t.reply("\x1bP!|00000000" + st)
	}
}

// reportStatus answers DSR.
func (t *Terminal) reportStatus(c *csi) {
	top, _ := t.addressable()
	x, y := t.column()+1, t.screen.y-top+1
	switch (modeName{c.prefix == '?', c.param(0, 0)}) {
	case modeName{false, 5}:
		t.reply("\x1b[0n")
	case modeName{false, 6}:
		t.reply("\x1b[%d;%dR", y, x)
	case modeName{true, 6}:
		t.reply("\x1b[?%d;%dR", y, x)
	case modeName{true, 996}:
		t.reportColorScheme()
	}
}

func (t *Terminal) reportColorScheme() {
	if t.bg.isDark() {
		t.reply("\x1b[?997;1n")
	} else {
		t.reply("\x1b[?997;2n")
	}
}

func (t *Terminal) reportSize() {
	t.reply("\x1b[48;%d;%d;%d;%dt", t.rows, t.cols, t.rows*cellHeight, t.cols*cellWidth)
}

// windowOperation is XTWINOPS. The title is never reported: that would let a
// file that is shown type into the shell.
func (t *Terminal) windowOperation(operation int) {
	switch operation {
	case 14:
		t.reply("\x1b[4;%d;%dt", t.rows*cellHeight, t.cols*cellWidth)
	case 16:
		t.reply("\x1b[6;%d;%dt", cellHeight, cellWidth)
	case 18:
		t.reply("\x1b[8;%d;%dt", t.rows, t.cols)
	case 22:
		t.titles = pushBounded(t.titles, t.title, maxSavedTitles)
	case 23:
		if last := len(t.titles) - 1; last >= 0 {
			t.setTitle(t.titles[last])
			t.titles = t.titles[:last]
		}
	}
}

// pushBounded pushes onto a stack that forgets its oldest entry when full.
func pushBounded[T any](stack []T, top T, limit int) []T {
	if len(stack) >= limit {
		stack = slices.Delete(stack, 0, 1)
	}
	return append(stack, top)
}

// dcs answers DECRQSS, by which editors find true colour and curly
// underlines, and says no to XTGETTCAP.
func (t *Terminal) dcs(body string) {
	switch {
	case body == "$qm":
		t.reply("\x1bP1$r0%sm"+st, t.pen.AppendSGR(nil))
	case body == "$qr":
		t.reply("\x1bP1$r%d;%dr"+st, t.top+1, t.bottom)
	case body == "$q q":
		t.reply("\x1bP1$r%d q"+st, t.cursorShape)
	case strings.HasPrefix(body, "$q"):
		t.reply("\x1bP0$r" + st)
	case strings.HasPrefix(body, "+q"):
		t.reply("\x1bP0+r" + st)
	}
}

// rgb is a colour as 0xRRGGBB.
type rgb uint32

func toRGB(c color.Color) rgb {
	r, g, b, _ := c.RGBA()
	return rgb(r>>8<<16 | g>>8<<8 | b>>8)
}

func (c rgb) isDark() bool {
	return 299*(c>>16)+587*(c>>8&0xff)+114*(c&0xff) < 128_000
}

// String gives the X11 form that OSC 4 and 10 to 12 answer with.
func (c rgb) String() string {
	n := uint32(c)
	return fmt.Sprintf("rgb:%04x/%04x/%04x", n>>16*0x101, n>>8&0xff*0x101, n&0xff*0x101)
}
