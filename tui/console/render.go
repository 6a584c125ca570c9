package console

import (
	"cmp"
	"image"
	"slices"
	"strconv"

	"conduit/internal/glyph"
	"conduit/tui/grid"
)

// renderer writes the bytes that turn the picture on the terminal into the next one. It
// assumes that lines do not wrap, and a line feed does not return the carriage.
type renderer struct {
	// margins is set if the terminal scrolls between left and right margins.
	margins bool
	// ascii is set for a terminal that may be as old as a VT100, and takes no UTF-8.
	ascii   bool
	palette palette

	out []byte
	// shown is what the terminal has, or nil if that is not known.
	shown *grid.Grid
	// at is the cursor. Either coordinate may be unknown.
	at image.Point
	// pen is the terminal's style, before its colours are reduced.
	pen grid.Pen
	// top and bottom are the rows [top, bottom) that a line feed scrolls.
	top, bottom int
}

const (
	unknown = -1
	// Up to maxRetyped cells are cheaper to write again than to move over.
	maxRetyped = 3
	// From minErased blanks on, erasing and moving is cheaper than writing them.
	minErased = 11
)

// render appends the changes to out. Boxes are the areas whose rows may have scrolled.
func (r *renderer) render(next *grid.Grid, boxes []image.Rectangle) {
	whole := next.Bounds()
	if r.shown == nil || r.shown.Bounds() != whole {
		r.eraseAll(whole.Max)
		next.Touch(whole)
	} else {
		for _, box := range boxes {
			r.scroll(next, box)
		}
		r.scroll(next, whole)
	}
	for y := range whole.Dy() {
		from, to := next.Touched(y)
		r.drawRow(next.Row(y), y, from, to)
	}
	next.Untouch()
	if r.pen.Style().Link != "" {
		r.setPen(grid.Pen{})
	}
}

func (r *renderer) eraseAll(size image.Point) {
	r.out = append(r.out, "\x1b[m\x1b[r\x1b[H\x1b[2J"...)
	r.shown = grid.New(size)
	r.at = image.Point{}
	r.pen = grid.Pen{}
	r.top, r.bottom = 0, size.Y
}

// drawRow draws what differs in the columns [from, to).
func (r *renderer) drawRow(row []grid.Cell, y, from, to int) {
	old := r.shown.Row(y)
	for from < to && row[from] == old[from] {
		from++
	}
	if from >= to {
		return
	}
	if row[from].Spacer {
		from--
	}
	if hasDisputed(old) || hasDisputed(row) {
		// Where such a row's cells stand is not known, so it cannot be patched.
		r.moveTo(0, y)
		r.erase(0, 'K')
		clear(old)
		from, to = 0, len(row)
	}
	for x := from; x < to; {
		if row[x] == old[x] || row[x].Spacer {
			x++
			continue
		}
		r.advanceTo(row, x, y)
		switch blanks := countBlanks(row[x:]); {
		case x+blanks == len(row) && blanks > 1:
			r.erase(0, 'K')
			x = to
		case blanks >= minErased && !r.ascii:
			r.erase(blanks, 'X')
			x += blanks
		default:
			x = r.put(row, x)
		}
	}
	copy(old[from:to], row[from:to])
}

func hasDisputed(row []grid.Cell) bool {
	for i := range row {
		if row[i].Disputed {
			return true
		}
	}
	return false
}

func countBlanks(cells []grid.Cell) (n int) {
	for n < len(cells) && cells[n] == (grid.Cell{}) {
		n++
	}
	return n
}

// advanceTo is moveTo, but writes the cells on the way again if that is shorter.
func (r *renderer) advanceTo(row []grid.Cell, x, y int) {
	awkward := func(c grid.Cell) bool { return c.Rune > '~' || c.Disputed || c.Spacer || c.Pen != r.pen }
	near := r.at.Y == y && r.at.X != unknown && r.at.X < x && x-r.at.X <= maxRetyped
	if near && !slices.ContainsFunc(row[r.at.X:x], awkward) {
		for r.at.X < x {
			r.put(row, r.at.X)
		}
	}
	r.moveTo(x, y)
}

// put writes the cell at the cursor, and returns the column after it. A disputed letter
// takes the rest of its word along, for the terminal to shape.
func (r *renderer) put(row []grid.Cell, x int) int {
	disputed := false
	for more := true; more; {
		c := &row[x]
		x++
		if x < len(row) && row[x].Spacer {
			x++
		}
		if c.Pen != r.pen {
			r.setPen(c.Pen)
		}
		r.putText(c, x-r.at.X)
		r.at.X = x
		disputed = disputed || c.Disputed
		more = disputed && x < len(row) && glyph.IsLetter(c.Rune) && glyph.IsLetter(row[x].Rune)
	}
	if disputed || x == len(row) {
		r.at.X = unknown
	}
	return x
}

func (r *renderer) putText(c *grid.Cell, width int) {
	if !r.ascii {
		r.out = c.AppendText(r.out)
		return
	}
	r.out = append(r.out, asciiFor(max(c.Rune, ' ')))
	if width > 1 {
		r.out = append(r.out, ' ')
	}
}

// erase blanks n cells with 'X', or with 'K' the rest of the row.
func (r *renderer) erase(n int, final byte) {
	r.clearBackground()
	r.csi(n, final)
}

// clearBackground comes before erasing and scrolling, which some terminals do in the pen's colour.
func (r *renderer) clearBackground() {
	if style := r.pen.Style(); style.Bg != 0 || style.Attrs&glyph.Reverse != 0 {
		r.setPen(grid.Pen{})
	}
}

func (r *renderer) setPen(pen grid.Pen) {
	from, to := r.palette.reduce(r.pen.Style()), r.palette.reduce(pen.Style())
	if from.Link != to.Link && !r.ascii {
		r.out = append(r.out, "\x1b]8;"+cmp.Or(to.Link, ";")+"\x1b\\"...)
	}
	r.out = from.AppendChange(r.out, to)
	r.pen = pen
}

func (r *renderer) moveTo(x, y int) {
	sameRow := y == r.at.Y
	switch {
	case sameRow && x == r.at.X:
	case sameRow && x == 0:
		r.out = append(r.out, '\r')
	case sameRow && x == r.at.X-1:
		r.out = append(r.out, '\b')
	case sameRow && r.at.X != unknown && x > r.at.X:
		r.csi(x-r.at.X, 'C')
	case r.at.Y != unknown && y == r.at.Y+1 && y != r.bottom && x == 0:
		r.out = append(r.out, "\r\n"...)
	case x == 0:
		r.csi(y+1, 'H')
	default:
		r.csiPair(y+1, x+1, 'H')
	}
	r.at = image.Pt(x, y)
}

// csi appends a sequence of one parameter, which is left out if it is 0 or 1.
func (r *renderer) csi(n int, final byte) {
	r.out = append(r.out, "\x1b["...)
	if n > 1 {
		r.out = strconv.AppendInt(r.out, int64(n), 10)
	}
	r.out = append(r.out, final)
}

func (r *renderer) csiPair(a, b int, final byte) {
	r.out = strconv.AppendInt(append(r.out, "\x1b["...), int64(a), 10)
	r.out = append(glyph.AppendParams(r.out, b), final)
}
