package vterm

// row is a row of a screen. Its width is always current, and the columns past
// it are blank; its text is current only after grid.pack.
type row struct {
	line
	wrapped     bool // the text continues on the next row
	fromHistory bool // back from history after a resize, so already reported

	slot  int  // its line in the grid, from 1; 0 if it has none
	stale bool // the grid is ahead of the packed text

	styled string // cache for Row
	plain  string // cache for Lines, of the logical line that ends here
}

func (r *row) inGrid() bool { return r.slot != 0 }

// markChanged invalidates the cached forms of r.
func (r *row) markChanged() {
	r.styled = ""
	r.fromHistory = false
	r.stale = r.inGrid()
}

// appendRow appends the next row of the same logical line.
func (r *row) appendRow(next *row) {
	r.fromHistory = next.fromHistory && (r.fromHistory || r.width == 0)
	r.join(&next.line)
}

// write puts a grapheme or a run of ASCII at column x.
func (g *grid) write(r *row, x int, text []byte, width int, pen style) {
	g.seek(r, x)
	if !r.inGrid() && x >= r.width {
		r.markChanged()
		r.padTo(x)
		r.add(text, width, pen)
		return
	}
	g.load(r)
	// Programs repaint much that has not changed, and vt10x is far quicker
	// to read than to write.
	if isASCIIRun(text, width) {
		for width > 0 && g.cellEquals(r, x, text[:1], pen) {
			x++
			text = text[1:]
			width--
		}
		for width > 0 && g.cellEquals(r, x+width-1, text[width-1:], pen) {
			text = text[:width-1]
			width--
		}
		if width == 0 {
			return
		}
	} else if g.cellEquals(r, x, text, pen) {
		return
	}
	g.prepareEdit(r, x, x+width)
	g.put(r, x, text, width, pen)
	r.width = max(r.width, x+width)
}

func (g *grid) cellEquals(r *row, x int, grapheme []byte, pen style) bool {
	if x >= r.width {
		return false
	}
	var buf [maxGrapheme]byte
	char, f := g.at(r, x)
	return f.style == pen && string(appendCell(buf[:0], char, f)) == string(grapheme)
}

// prepareEdit readies r for an edit of the columns [from, to). It loads the row, pads it
// up to from, and erases a wide character that straddles either edge.
func (g *grid) prepareEdit(r *row, from, to int) {
	g.load(r)
	r.markChanged()
	for _, x := range [...]int{from, to} {
		if g.isSpacer(r, x, r.width) {
			_, f := g.at(r, x)
			g.command(r, x-1, 2, 'X', f.style.Blank())
		}
	}
	if from > r.width {
		g.command(r, r.width, from-r.width, 'X', style{})
		r.width = from
	}
}

// erase blanks the columns [from, to).
func (g *grid) erase(r *row, from, to int, blank style) {
	if from > 0 && from < to && to == g.cols {
		g.seek(r, from)
		g.rewrite.row = nil // the rest is not copied back
	}
	g.finishRewrite()
	if from == 0 && to >= min(r.width, g.cols) {
		g.release(r)
		r.markChanged()
		r.reset()
	}
	switch plain := blank.Bg == 0; {
	case from >= to, plain && from >= r.width:
	case plain && to >= r.width:
		g.prepareEdit(r, from, from)
		r.width = from
	case from >= r.width:
		g.write(r, from, blanks[:to-from], to-from, blank)
	default:
		g.prepareEdit(r, from, to)
		g.command(r, from, to-from, 'X', blank)
		r.width = max(r.width, to)
	}
}

// insert opens n blank cells at x, pushing the last ones off the row.
func (g *grid) insert(r *row, x, n int, blank style) {
	g.finishRewrite()
	n = min(n, g.cols-x)
	if x >= r.width || x+n == g.cols {
		g.erase(r, x, x+n, blank)
		return
	}
	g.prepareEdit(r, x, g.cols-n)
	g.command(r, x, n, '@', blank)
	r.width = min(r.width+n, g.cols)
}

// delete removes n cells at x; blank ones come in from the right.
func (g *grid) delete(r *row, x, n int, blank style) {
	g.finishRewrite()
	n = min(n, g.cols-x)
	if n > 0 && x < r.width {
		g.prepareEdit(r, x, x+n)
		g.command(r, x, n, 'P', style{})
		r.width = max(r.width-n, min(x, r.width))
	}
	g.erase(r, g.cols-n, g.cols, blank)
}

// appendCellBefore appends the grapheme that ends at column x, if one does.
func (g *grid) appendCellBefore(b []byte, r *row, x int) []byte {
	if x != r.width {
		g.finishRewrite()
	}
	switch {
	case x == 0 || x > r.width || r.width > g.cols:
		return b
	case x == r.width && !r.inGrid():
		return append(b, r.lastCell()...)
	case !r.inGrid():
		return append(b, r.cellEndingAt(x)...)
	}
	if g.isSpacer(r, x, r.width) {
		return b
	}
	char, f := g.at(r, x-1)
	if char == spacerRune {
		char, f = g.at(r, x-2)
	}
	return appendCell(b, char, f)
}

func (g *grid) styleAt(r *row, x int) style {
	g.load(r)
	_, f := g.at(r, x)
	return f.style
}
