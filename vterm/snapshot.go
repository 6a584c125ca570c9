package vterm

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"unicode"
	"unicode/utf8"

	"conduit/internal/glyph"
)

// A snapshot is the magic, a version byte, the fields in the order of
// Terminal.transfer, and a CRC-32 of all that.
const (
	snapshotMagic   = "vterm"
	snapshotVersion = 1
)

var errDamagedSnapshot = errors.New("terminal snapshot is damaged")

// Snapshot returns the whole state but the handler, down to a sequence or
// character that is half received.
func (t *Terminal) Snapshot() []byte {
	c := codec{data: append(make([]byte, 0, t.history.bytes+4096), snapshotMagic...)}
	c.data = append(c.data, snapshotVersion)
	t.transfer(&c)
	return binary.BigEndian.AppendUint32(c.data, crc32.ChecksumIEEE(c.data))
}

// Restore returns a terminal that goes on exactly as the one that the snapshot
// was taken of would.
func Restore(snapshot []byte) (*Terminal, error) {
	body, ok := bytes.CutPrefix(snapshot, []byte(snapshotMagic))
	if !ok || len(body) < 1+crc32.Size {
		return nil, errors.New("not a terminal snapshot")
	}
	if body[0] != snapshotVersion {
		return nil, fmt.Errorf("terminal snapshot has version %d, and this build reads only version %d", body[0], snapshotVersion)
	}
	end := len(snapshot) - crc32.Size
	if crc32.ChecksumIEEE(snapshot[:end]) != binary.BigEndian.Uint32(snapshot[end:]) {
		return nil, errDamagedSnapshot
	}
	t := New(1, 1)
	c := codec{reading: true, data: body[1 : len(body)-crc32.Size]}
	t.transfer(&c)
	if c.failed || len(c.data) > 0 {
		return nil, errDamagedSnapshot
	}
	return t, nil
}

// transfer encodes t into c, or decodes it from c, so that both directions share one
// list of fields.
func (t *Terminal) transfer(c *codec) {
	number(c, &t.cols, 1, maxSize)
	number(c, &t.rows, 1, maxSize)
	number(c, &t.top, 0, t.rows-1)
	number(c, &t.bottom, t.top+1, t.rows)
	t.grid.cols = t.cols
	t.resizeTabs()
	for x := range t.tabs {
		c.flags(&t.tabs[x])
	}

	t.transferScreen(c, t.main)
	alternate := t.onAlternate()
	c.flags(&alternate)
	if alternate {
		if c.reading {
			t.screen = new(screen)
		}
		t.transferScreen(c, t.screen)
	}
	t.history.transfer(c)

	transferStyle(c, &t.pen)
	t.charsets.transfer(c)
	number(c, &t.lastPrinted, 0, unicode.MaxRune)
	number(c, &t.modes, 0, math.MaxUint32)
	number(c, &t.cursorShape, 0, maxCursorShape)
	number(c, &t.modifyOtherKeys, 0, 2)
	number(c, &t.fg, 0, 0xffffff)
	number(c, &t.bg, 0, 0xffffff)

	c.strings(&t.title)
	list(c, &t.titles, maxSavedTitles, func(title *string) { c.strings(title) })
	for _, s := range []*Status{&t.status, &t.blockedPart} {
		c.strings(&s.State, &s.Kind, &s.ID, &s.Message)
	}

	number(c, &t.parser.state, inGround, inIgnoredString)
	c.flags(&t.parser.overflow)
	c.bytes(&t.parser.pending)
	t.parser.pending = bytes.Clone(t.parser.pending)
}

func (t *Terminal) transferScreen(c *codec, s *screen) {
	s.setHeight(t.rows)
	for y, r := range s.rows {
		t.grid.pack(r).transfer(c)
		if limit := max(t.cols, 2); r.width > limit { // the widths of characters can change between releases
			s.rows[y] = &row{wrapped: r.wrapped}
			s.rows[y].addColumns(&r.line, 0, limit)
		}
	}
	s.head.transfer(c)
	number(c, &s.headAt, 0, maxSize)
	number(c, &s.x, 0, t.cols)
	number(c, &s.y, 0, t.rows-1)

	number(c, &s.saved.x, 0, maxSize)
	number(c, &s.saved.y, 0, maxSize)
	transferStyle(c, &s.saved.pen)
	s.saved.charsets.transfer(c)
	c.flags(&s.saved.origin)

	number(c, &s.kitty.flags, 0, kittyAll)
	list(c, &s.kitty.saved, maxKittyDepth, func(flags *int) { number(c, flags, 0, kittyAll) })
}

func (r *row) transfer(c *codec) {
	c.flags(&r.wrapped, &r.fromHistory)
	p := r.packed
	p.transfer(c)
	if c.reading {
		for cell := range p.cells() {
			r.add(cell.text, cell.width, cell.style)
			c.failed = c.failed || cell.width == 0
		}
	}
}

func (h *history) transfer(c *codec) {
	lines := h.lines
	number(c, &lines, 0, maxHistoryLines)
	if !c.reading {
		for p := range h.all() {
			p.transfer(c)
		}
		return
	}
	h.limit = maxHistoryLines
	for range lines {
		var p packed
		p.transfer(c)
		h.push(p)
	}
	h.limit = max(lines, historyLines)
}

func (p *packed) transfer(c *codec) {
	c.bytes(&p.text)
	c.bytes(&p.runs)
	if c.reading && !p.valid() {
		*p = packed{}
		c.failed = true
	}
}

// valid reports whether p can be unpacked, into text that is safe to show.
func (p packed) valid() bool {
	c := codec{reading: true, data: p.runs}
	text := p.text
	for len(c.data) > 0 && !c.failed {
		var span, set, field int
		number(&c, &span, 0, len(text))
		text = text[span:]
		if len(text) > 0 && !utf8.RuneStart(text[0]) {
			return false
		}
		if len(c.data) == 0 || c.data[0] >= 1<<styleFields {
			return false
		}
		number(&c, &set, 0, 1<<styleFields-1)
		for i := range styleFields {
			field = 0
			if set>>i&1 != 0 {
				number(&c, &field, 0, math.MaxInt32)
			}
		}
		if field > len(c.data) || !isPrintable(c.data[:field]) { // the last field is the link's length
			return false
		}
		c.data = c.data[field:]
	}
	return !c.failed && isPrintable(p.text)
}

func isPrintable(text []byte) bool {
	return utf8.Valid(text) && !bytes.ContainsFunc(text, unicode.IsControl)
}

func transferStyle(c *codec, s *style) {
	for _, k := range []*glyph.Color{&s.Fg, &s.Bg, &s.UnderlineColor} {
		number(c, k, 0, glyph.MaxColor)
	}
	number(c, &s.Attrs, 0, math.MaxUint16)
	c.strings(&s.Link)
}

func (s *charsets) transfer(c *codec) { c.flags(&s.g0Lines, &s.g1Lines, &s.shifted) }
