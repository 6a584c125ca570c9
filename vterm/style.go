package vterm

import (
	"encoding/binary"
	"strconv"
)

// termColor is a colour as the program specified it: the value, shifted left over two
// bits for the kind. Zero is the default colour.
type termColor uint32

const (
	colorBasic termColor = iota + 1 // 0 to 15, from SGR 30–37 and 90–97
	colorIndexed
	colorRGB
)

func newColor(kind termColor, value int) termColor { return termColor(value)<<2 | kind }

// attrs has bit n set for each SGR n from 1 to 9 but underline, whose style
// (1 single to 5 dashed) lies above them.
type attrs uint32

const (
	underlineShift       = 10
	underlineMask  attrs = 7 << underlineShift
	overline       attrs = 1 << 13
)

// style is how a cell looks. The zero style is the default.
type style struct {
	fg, bg, underlineColor termColor
	attrs                  attrs
	link                   string // OSC 8's "params;URI", in printable ASCII
}

// blank is the style that erasing with s leaves behind.
func (s *style) blank() style { return style{bg: s.bg} }

func (s *style) setUnderline(kind int) {
	if kind <= 5 {
		s.attrs = s.attrs&^underlineMask | attrs(kind)<<underlineShift
	}
}

func (s *style) applySGR(c *csi) {
	params := c.params()
	for i := 0; i < len(params); {
		code := params[i]
		end := i + 1
		for c.colons>>end&1 != 0 {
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
func (s *style) extendedColor(code int) *termColor {
	switch code {
	case 38:
		return &s.fg
	case 48:
		return &s.bg
	case 58:
		return &s.underlineColor
	}
	return nil
}

// parse reads "5;index" or "2;r;g;b" and returns how many arguments it took.
func (k *termColor) parse(args []int) int {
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

func (s *style) apply(code int) {
	switch code {
	case 0:
		*s = style{link: s.link}
	case 1, 2, 3, 5, 6, 7, 8, 9:
		s.attrs |= 1 << code
	case 22:
		s.attrs &^= 1<<1 | 1<<2
	case 25:
		s.attrs &^= 1<<5 | 1<<6
	case 23, 27, 28, 29:
		s.attrs &^= 1 << (code - 20)
	case 4:
		s.setUnderline(1)
	case 21:
		s.setUnderline(2)
	case 24:
		s.setUnderline(0)
	case 53:
		s.attrs |= overline
	case 55:
		s.attrs &^= overline
	case 30, 31, 32, 33, 34, 35, 36, 37:
		s.fg = newColor(colorBasic, code-30)
	case 90, 91, 92, 93, 94, 95, 96, 97:
		s.fg = newColor(colorBasic, code-90+8)
	case 40, 41, 42, 43, 44, 45, 46, 47:
		s.bg = newColor(colorBasic, code-40)
	case 100, 101, 102, 103, 104, 105, 106, 107:
		s.bg = newColor(colorBasic, code-100+8)
	case 39, 49, 59:
		*s.extendedColor(code - 1) = 0
	}
}

// appendSGR appends the parameters that turn the default style into s, each
// after a semicolon.
func (s *style) appendSGR(b []byte) []byte {
	for code := 1; code <= 9; code++ {
		if s.attrs&(1<<code) != 0 {
			b = appendParams(b, code)
		}
	}
	if kind := s.attrs & underlineMask >> underlineShift; kind == 1 {
		b = append(b, ";4"...)
	} else if kind > 1 {
		b = append(b, ';', '4', ':', '0'+byte(kind))
	}
	if s.attrs&overline != 0 {
		b = append(b, ";53"...)
	}
	return s.underlineColor.appendSGR(s.bg.appendSGR(s.fg.appendSGR(b, 30), 40), 50)
}

func (k termColor) appendSGR(b []byte, base int) []byte {
	value := int(k >> 2)
	switch kind := k & 3; kind {
	case colorBasic:
		return appendParams(b, base+value/8*60+value%8)
	case colorIndexed:
		return appendParams(b, base+8, 5, value)
	case colorRGB:
		return appendParams(b, base+8, 2, value>>16, value>>8&0xff, value&0xff)
	}
	return b
}

func appendParams(b []byte, params ...int) []byte {
	for _, p := range params {
		b = strconv.AppendInt(append(b, ';'), int64(p), 10)
	}
	return b
}

// styleFields is how many varints a packed style can have.
const styleFields = 5

// pack appends s as a byte that says which fields are set, then those fields
// as varints, then the link. A plain colour takes two bytes.
func (s *style) pack(b []byte) []byte {
	at := len(b)
	b = append(b, 0)
	for i, field := range [styleFields]uint32{uint32(s.fg), uint32(s.bg), uint32(s.underlineColor), uint32(s.attrs), uint32(len(s.link))} {
		if field != 0 {
			b[at] |= 1 << i
			b = binary.AppendUvarint(b, uint64(field))
		}
	}
	return append(b, s.link...)
}

func unpackStyle(b []byte) (s style, rest []byte) {
	var fields [styleFields]int
	set := b[0]
	b = b[1:]
	for i := range fields {
		if set>>i&1 != 0 {
			fields[i], b = cutUvarint(b)
		}
	}
	return style{termColor(fields[0]), termColor(fields[1]), termColor(fields[2]), attrs(fields[3]), string(b[:fields[4]])}, b[fields[4]:]
}

func cutUvarint(b []byte) (n int, rest []byte) {
	value, size := binary.Uvarint(b)
	return int(value), b[size:]
}
