package widget

import (
	"fmt"

	tea "charm.land/bubbletea/v2"

	"conduit/tui/draw"
	"conduit/tui/keymap"
)

// rows returns how far an action moves, given the height of a page.
func rows(action keymap.Action, page int) int {
	switch action {
	case Up:
		return -1
	case Down:
		return 1
	case PageUp:
		return -max(page-1, 1)
	case PageDown:
		return max(page-1, 1)
	}
	return 0
}

// Moves reports whether an action moves through a list.
func Moves(action keymap.Action) bool { return rows(action, 1) != 0 }

// Text is lines that scroll. When some are out of sight it says so.
type Text struct{ top, page int }

// Scroll follows a dialog's action.
func (t *Text) Scroll(action keymap.Action) { t.top = max(t.top+rows(action, t.page), 0) }

// HandleReadOnly is the Update of a dialog that is only read, and reports whether it is to close.
func (t *Text) HandleReadOnly(keys *keymap.Map, msg tea.Msg) (done bool) {
	action := Action(keys, msg)
	t.Scroll(action)
	return action == Accept || action == Cancel
}

// ReadingHints are those of a dialog that is only read.
func ReadingHints(keys *keymap.Map) []keymap.Hint {
	return []keymap.Hint{UpDown(keys, "scroll"), keys.Hint(Cancel, "close")}
}

// Show scrolls a line to the top.
func (t *Text) Show(line int) { t.top = max(line, 0) }

// Reached is how many lines were in view, or above it, when last drawn.
func (t *Text) Reached() int { return t.top + t.page }

// Draw draws the styled lines that are in view.
func (t *Text) Draw(c draw.Canvas, lines []string) {
	t.page = c.Height()
	if len(lines) > t.page {
		t.page = max(t.page-1, 0)
	}
	t.top = max(min(t.top, len(lines)-t.page), 0)
	c.Rows(0, t.page).Lines(lines[t.top:])
	var above, below string
	if t.top > 0 {
		above = fmt.Sprintf("↑ %d more above", t.top)
	}
	if n := len(lines) - t.top - t.page; n > 0 {
		below = fmt.Sprintf("↓ %d more below", n)
	}
	c.Put(0, t.page, c.Theme.Warn.Render(draw.Join("  ", above, below)))
}

// List is rows of which one is current.
type List struct {
	Current int
	// Height is how many lines a row takes, if more than one.
	Height    int
	top, page int
}

// Move follows a dialog's action in a list of n rows.
func (l *List) Move(action keymap.Action, n int) {
	l.Current = max(min(l.Current+rows(action, l.page), n-1), 0)
}

// Draw has draw fill each row that is in view. A click makes a row current and
// calls pick.
func (l *List) Draw(c draw.Canvas, n int, draw func(i int, row draw.Canvas), pick func() tea.Cmd) {
	l.DrawUneven(c, n, func(int) int { return l.Height }, draw, pick)
}

// DrawUneven is Draw for rows that each have a height of their own.
func (l *List) DrawUneven(c draw.Canvas, n int, heightOf func(i int) int, draw func(i int, row draw.Canvas), pick func() tea.Cmd) {
	height := func(i int) int { return max(min(heightOf(i), c.Height()), 1) }
	// fitting counts the rows that are in view, going from one of them up or down.
	fitting := func(from, step int) (count int) {
		room := c.Height()
		for i := from; i >= 0 && i < n && height(i) <= room; i += step {
			room -= height(i)
			count++
		}
		return count
	}
	l.top = max(min(max(l.top, l.Current-fitting(l.Current, -1)+1), l.Current, n-fitting(n-1, -1)), 0)
	l.page = fitting(l.top, 1)
	used := 0
	for y := range l.page {
		i := l.top + y
		row := c.Rows(used, height(i))
		used += row.Height()
		draw(i, row.Sub(2, 0, row.Width()-3, row.Height()))
		x := 0
		if i == l.Current {
			row.Put(0, 0, c.Theme.Accent.Render("▸"))
			x = row.Width() - 1
		}
		row.Put(x, 0, overflowArrow(c.Theme, y == 0 && i > 0, y == l.page-1 && i < n-1))
		if i == l.Current {
			row.Highlight()
		}
		row.OnClick(func() tea.Cmd {
			l.Current = i
			return pick()
		})
	}
}

// overflowArrow is the mark of a row that has others out of sight next to it.
func overflowArrow(t *draw.Theme, above, below bool) string {
	switch {
	case below:
		return t.Muted.Render("↓")
	case above:
		return t.Muted.Render("↑")
	}
	return ""
}
