// Package glyph is what the emulator and the interface agree on: how text divides into
// cells, and how a cell looks.
package glyph

import (
	"image/color"
	"strconv"

	"github.com/charmbracelet/x/ansi"
)

// Color is a colour as the program specified it: the value, shifted left over two
// bits for the kind. Zero is the default colour.
type Color uint32

const (
	colorBasic Color = iota + 1 // 0 to 15, from SGR 30–37 and 90–97
	colorIndexed
	colorRGB
)

func newColor(kind Color, value int) Color { return Color(value)<<2 | kind }

// MaxColor is the greatest valid Color.
const MaxColor = 0xffffff<<2 | colorRGB

// ColorOf converts a colour. Nil is the default one.
func ColorOf(c color.Color) Color {
	switch c := c.(type) {
	case nil:
		return 0
	case ansi.BasicColor:
		return newColor(colorBasic, int(c))
	case ansi.IndexedColor:
		return newColor(colorIndexed, int(c))
	}
	r, g, b, _ := c.RGBA()
	return newColor(colorRGB, int(r>>8<<16|g>>8<<8|b>>8))
}

// Value is the reverse of ColorOf.
func (k Color) Value() color.Color {
	value := k >> 2
	switch k & 3 {
	case colorBasic:
		return ansi.BasicColor(value)
	case colorIndexed:
		return ansi.IndexedColor(value)
	case colorRGB:
		return color.RGBA{R: uint8(value >> 16), G: uint8(value >> 8), B: uint8(value), A: 0xff}
	}
	return nil
}

// Attrs has bit n set for each SGR n from 1 to 9 but underline, whose style
// (1 single to 5 dashed) lies above them.
type Attrs uint32

const (
	underlineShift       = 10
	underlineMask  Attrs = 7 << underlineShift
	overline       Attrs = 1 << 13
)

// The attributes that are set by name.
const (
	Bold    Attrs = 1 << 1
	Faint   Attrs = 1 << 2
	Reverse Attrs = 1 << 7
)

// Style is how a cell looks. The zero Style is the default.
type Style struct {
	Fg, Bg, UnderlineColor Color
	Attrs                  Attrs
	Link                   string // OSC 8's "params;URI", in printable ASCII
}

// Blank is the style that erasing with s leaves behind.
func (s *Style) Blank() Style { return Style{Bg: s.Bg} }

func (s *Style) setUnderline(kind int) {
	if kind <= 5 {
		s.Attrs = s.Attrs&^underlineMask | Attrs(kind)<<underlineShift
	}
}

// ApplySGR changes s by a sequence's parameters. Bit i of colons is set if a colon comes
// before params[i].
func (s *Style) ApplySGR(params []int, colons uint32) {
	for i := 0; i < len(params); {
		code := params[i]
		end := i + 1
		for colons>>end&1 != 0 {
			end++
		}
		args := params[i+1 : end]
		switch target := s.extendedColor(code); {
		case target != nil && len(args) == 0:
			end += target.parse(params[end:])
		case target != nil:
			if len(args) > 4 && args[0] == 2 { // 2:space:r:g:b
				args = []int{2, args[2], args[3], args[4]}
			}
			target.parse(args)
		case code == 4 && len(args) > 0:
			s.setUnderline(args[0])
		default:
			s.apply(code)
		}
		i = end
	}
}

// extendedColor returns the colour that code and its arguments set, if any.
func (s *Style) extendedColor(code int) *Color {
	switch code {
	case 38:
		return &s.Fg
	case 48:
		return &s.Bg
	case 58:
		return &s.UnderlineColor
	}
	return nil
}

// parse reads "5;index" or "2;r;g;b" and returns how many arguments it took.
func (k *Color) parse(args []int) int {
	switch {
	case len(args) >= 2 && args[0] == 5:
		if args[1] <= 0xff {
			*k = newColor(colorIndexed, args[1])
		}
		return 2
	case len(args) >= 4 && args[0] == 2:
		if args[1]|args[2]|args[3] <= 0xff {
			*k = newColor(colorRGB, args[1]<<16|args[2]<<8|args[3])
		}
		return 4
	}
	return len(args)
}

func (s *Style) apply(code int) {
	switch code {
	case 0:
		*s = Style{Link: s.Link}
	case 1, 2, 3, 5, 6, 7, 8, 9:
		s.Attrs |= 1 << code
	case 22:
		s.Attrs &^= 1<<1 | 1<<2
	case 25:
		s.Attrs &^= 1<<5 | 1<<6
	case 23, 27, 28, 29:
		s.Attrs &^= 1 << (code - 20)
	case 4:
		s.setUnderline(1)
	case 21:
		s.setUnderline(2)
	case 24:
		s.setUnderline(0)
	case 53:
		s.Attrs |= overline
	case 55:
		s.Attrs &^= overline
	case 30, 31, 32, 33, 34, 35, 36, 37:
		s.Fg = newColor(colorBasic, code-30)
	case 90, 91, 92, 93, 94, 95, 96, 97:
		s.Fg = newColor(colorBasic, code-90+8)
	case 40, 41, 42, 43, 44, 45, 46, 47:
		s.Bg = newColor(colorBasic, code-40)
	case 100, 101, 102, 103, 104, 105, 106, 107:
		s.Bg = newColor(colorBasic, code-100+8)
	case 39, 49, 59:
		*s.extendedColor(code - 1) = 0
	}
}

// AppendSGR appends the parameters that turn the default style into s, each
// after a semicolon.
func (s *Style) AppendSGR(b []byte) []byte {
	for code := 1; code <= 9; code++ {
		if s.Attrs&(1<<code) != 0 {
			b = AppendParams(b, code)
		}
	}
	if kind := s.Attrs & underlineMask >> underlineShift; kind == 1 {
		b = append(b, ";4"...)
	} else if kind > 1 {
		b = append(b, ';', '4', ':', '0'+byte(kind))
	}
	if s.Attrs&overline != 0 {
		b = append(b, ";53"...)
	}
	return s.UnderlineColor.appendSGR(s.Bg.appendSGR(s.Fg.appendSGR(b, 30), 40), 50)
}

// AppendChange appends a short SGR sequence that leads from s to next, if they differ in
// more than their links.
func (s Style) AppendChange(b []byte, next Style) []byte {
	s.Link, next.Link = "", ""
	if s == next {
		return b
	}
	b = append(b, "\x1b["...)
	start := len(b)
	underline := s.Attrs & underlineMask
	switch {
	case next == Style{}:
	case s.Attrs&^next.Attrs != 0, underline != 0 && underline != next.Attrs&underlineMask:
		b = next.AppendSGR(append(b, '0'))
	default:
		added := Style{Attrs: next.Attrs &^ s.Attrs}
		b = added.AppendSGR(b)
		b = s.Fg.appendChange(b, next.Fg, 30)
		b = s.Bg.appendChange(b, next.Bg, 40)
		b = s.UnderlineColor.appendChange(b, next.UnderlineColor, 50)
		b = append(b[:start], b[start+1:]...) // the first semicolon
	}
	return append(b, 'm')
}

func (k Color) appendChange(b []byte, next Color, base int) []byte {
	if k == next {
		return b
	}
	if next == 0 {
		return AppendParams(b, base+9)
	}
	return next.appendSGR(b, base)
}

func (k Color) appendSGR(b []byte, base int) []byte {
	value := int(k >> 2)
	switch kind := k & 3; kind {
	case colorBasic:
		return AppendParams(b, base+value/8*60+value%8)
	case colorIndexed:
		return AppendParams(b, base+8, 5, value)
	case colorRGB:
		return AppendParams(b, base+8, 2, value>>16, value>>8&0xff, value&0xff)
	}
	return b
}

// AppendParams appends numbers, each after a semicolon.
func AppendParams(b []byte, params ...int) []byte {
	for _, p := range params {
		b = strconv.AppendInt(append(b, ';'), int64(p), 10)
	}
	return b
}
