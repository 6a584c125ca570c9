package vterm

import (
	"encoding/binary"

	"conduit/internal/glyph"
)

type style = glyph.Style

// styleFields is how many varints a packed style can have.
const styleFields = 5

// packStyle appends s as a byte that says which fields are set, then those fields
// as varints, then the link. A plain colour takes two bytes.
func packStyle(b []byte, s *style) []byte {
	at := len(b)
	b = append(b, 0)
	for i, field := range [styleFields]uint32{uint32(s.Fg), uint32(s.Bg), uint32(s.UnderlineColor), uint32(s.Attrs), uint32(len(s.Link))} {
		if field != 0 {
			b[at] |= 1 << i
			b = binary.AppendUvarint(b, uint64(field))
		}
	}
	return append(b, s.Link...)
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
	return style{
		Fg: glyph.Color(fields[0]), Bg: glyph.Color(fields[1]), UnderlineColor: glyph.Color(fields[2]),
		Attrs: glyph.Attrs(fields[3]), Link: string(b[:fields[4]]),
	}, b[fields[4]:]
}

func cutUvarint(b []byte) (n int, rest []byte) {
	value, size := binary.Uvarint(b)
	return int(value), b[size:]
}
