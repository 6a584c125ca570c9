package vterm

import "conduit/internal/glyph"

// The blanks that a tab has passed over are marked in their style, above the attributes
// that show, so that they can be copied as a tab.
const (
	tabStart glyph.Attrs = 1 << 14
	tabRest  glyph.Attrs = 1 << 15
)

// printTab moves to the next stop, and marks the way if it lies past the row's text.
func (t *Terminal) printTab() {
	r := t.screen.rows[t.screen.y]
	from := t.screen.x
	t.tab(1, 1)
	n := t.screen.x - from
	if n <= 0 || from < t.grid.fullWidth(r) {
		return
	}
	t.grid.write(r, from, blanks[:1], 1, style{Attrs: tabStart})
	if n > 1 {
		t.grid.write(r, from+1, blanks[:n-1], n-1, style{Attrs: tabRest})
	}
}

// fullWidth is the width of r, with what a rewrite has yet to copy back.
func (g *grid) fullWidth(r *row) int {
	if g.rewrite.row == r {
		return max(r.width, g.rewrite.old.width)
	}
	return r.width
}

// tabColumns returns the columns of each tab, as in Row.Tabs.
func (p packed) tabColumns() (tabs [][2]int) {
	marked := false
	for _, pen := range p.spans() {
		marked = marked || pen.Attrs == tabStart
	}
	if !marked {
		return nil
	}
	x := 0
	for c := range p.cells() {
		switch last := len(tabs) - 1; {
		case c.style.Attrs == tabStart:
			tabs = append(tabs, [2]int{x, x + 1})
		case c.style.Attrs == tabRest && last >= 0 && tabs[last][1] == x:
			tabs[last][1]++
		}
		x += c.width
	}
	return tabs
}
