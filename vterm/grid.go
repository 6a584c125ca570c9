package vterm

import (
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/hinshun/vt10x"

	"conduit/internal/glyph"
)

// Two C1 controls, which are never printed, stand for what vt10x cannot hold.
const (
	spacerRune  = '\u0080' // the right half of a wide character
	clusterRune = '\u0081' // a grapheme of several runes, kept in the cellExtra
)

// cellExtra is the data that a vt10x cell has no field for. The cell's foreground colour
// is used as an index into grid.extras.
type cellExtra struct {
	style   style
	cluster string
}

// grid assigns lines of a vt10x screen, called slots, to the rows that are being edited
// in place. vt10x takes 32 bytes a cell and two allocations a rune, so it is created on
// the first such edit and grows only as more rows need it.
//
// vt10x sees none of the program's bytes, only the few sequences written here,
// whose parameters are in range.
type grid struct {
	cols    int
	rewrite rewrite

	vt     vt10x.Terminal
	owners []*row // by slot; nil if free

	extras  []cellExtra
	indexes map[cellExtra]int

	out     []byte // what vt10x has yet to be sent
	x, slot int    // where vt10x's cursor is once out has been sent
	pen     int    // the index in extras that vt10x then writes with
}

// load gives r a slot, unless it has one.
func (g *grid) load(r *row) {
	g.finishRewrite()
	if len(g.extras) > 1024+2*g.cols*len(g.owners) {
		g.packAll()
	}
	if r.inGrid() {
		return
	}
	slot := g.freeSlot()
	g.owners[slot] = r
	r.slot = slot + 1
	if r.width > g.cols {
		r.reset()
	}
	x := 0
	for c := range r.cells() {
		g.put(r, x, c.text, c.width, c.style)
		x += c.width
	}
}

func (g *grid) freeSlot() int {
	if slot := slices.Index(g.owners, nil); slot >= 0 {
		return slot
	}
	slot := len(g.owners)
	g.owners = append(g.owners, make([]*row, 2+slot/4)...)
	if g.vt == nil {
		g.vt = vt10x.New(vt10x.WithSize(g.cols, len(g.owners)))
		g.out = append(g.out, "\x1b[?7l"...) // a slot does not continue in the next
		g.indexes = map[cellExtra]int{}
		g.pen = -1
	} else {
		g.flush()
		g.vt.Resize(g.cols, len(g.owners))
	}
	return slot
}

// pack brings the packed form of r up to date, and returns r.
func (g *grid) pack(r *row) *row {
	g.finishRewrite()
	if !r.stale {
		return r
	}
	width := r.width
	r.reset()
	var buf [maxGrapheme]byte
	for x := 0; x < width; {
		char, f := g.at(r, x)
		n := 1
		if char >= utf8.RuneSelf && g.isSpacer(r, x+1, width) {
			n = 2
		}
		r.add(appendCell(buf[:0], char, f), n, f.style)
		x += n
	}
	r.stale = false
	return r
}

// release frees the slot of r, without packing it.
func (g *grid) release(r *row) {
	if r.inGrid() {
		g.owners[r.slot-1] = nil
		r.slot = 0
		r.stale = false
	}
}

// packAll packs every row and frees its slot, so that extras can be emptied.
func (g *grid) packAll() {
	g.finishRewrite()
	for _, r := range g.owners {
		if r != nil {
			g.release(g.pack(r))
		}
	}
	g.extras = nil
	g.pen = -1
	clear(g.indexes)
}

// at returns a cell of a loaded row.
func (g *grid) at(r *row, x int) (rune, *cellExtra) {
	g.flush()
	c := g.vt.Cell(x, r.slot-1)
	return c.Char, &g.extras[c.FG]
}

func (g *grid) isSpacer(r *row, x, width int) bool {
	if x >= width {
		return false
	}
	char, _ := g.at(r, x)
	return char == spacerRune
}

func appendCell(b []byte, char rune, f *cellExtra) []byte {
	if char == clusterRune {
		return append(b, f.cluster...)
	}
	return utf8.AppendRune(b, char)
}

// put writes a grapheme or a run of ASCII into a loaded row.
func (g *grid) put(r *row, x int, text []byte, width int, pen style) {
	f := cellExtra{style: pen}
	run := isASCIIRun(text, width)
	if _, size := utf8.DecodeRune(text); !run && size < len(text) {
		f.cluster = string(text)
		text = []byte(string(clusterRune))
	}
	g.setCursorAndPen(r, x, f)
	g.out = append(g.out, text...)
	if !run && width == 2 {
		g.out = utf8.AppendRune(g.out, spacerRune)
	}
	g.x += width
}

// command has vt10x erase ('X'), insert ('@') or delete ('P') n cells.
func (g *grid) command(r *row, x, n int, final byte, blank style) {
	g.setCursorAndPen(r, x, cellExtra{style: blank})
	g.send(final, n)
}

// setCursorAndPen sets vt10x's cursor and pen, if they differ.
func (g *grid) setCursorAndPen(r *row, x int, f cellExtra) {
	if g.x != x || g.slot != r.slot {
		g.x = x
		g.slot = r.slot
		g.send('H', r.slot, x+1)
	}
	if g.pen >= 0 && g.extras[g.pen] == f {
		return
	}
	index, ok := g.indexes[f]
	if !ok {
		index = len(g.extras)
		g.extras = append(g.extras, f)
		g.indexes[f] = index
	}
	g.pen = index
	switch {
	case index < 8:
		g.send('m', 30+index)
	case index <= 0xff:
		g.send('m', 38, 5, index)
	default:
		g.send('m', 38, 2, index>>16, index>>8&0xff, index&0xff)
	}
}

func (g *grid) send(final byte, params ...int) {
	g.out = strconv.AppendInt(append(g.out, "\x1b["...), int64(params[0]), 10)
	g.out = append(glyph.AppendParams(g.out, params[1:]...), final)
	if len(g.out) > 4096 {
		g.flush()
	}
}

func (g *grid) flush() {
	if len(g.out) > 0 {
		_, _ = g.vt.Write(g.out) // it fails only if reading from memory does
		g.out = g.out[:0]
	}
}
