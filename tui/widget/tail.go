package widget

import (
	"time"

	"conduit/internal/textfmt"
	"conduit/tui/draw"
	"conduit/tui/keymap"
)

// Entry is one item of a log, as styled lines.
type Entry struct {
	Time  time.Time
	Lines []string
}

// Tail shows the end of a log. Once scrolled it holds its place, whatever is
// added to the log or dropped from it.
type Tail struct {
	// anchor is the entry at the top, and skip how far down it the view starts.
	anchor     time.Time
	skip, page int
}

// Follow goes back to the end.
func (t *Tail) Follow() {
	t.anchor = time.Time{}
	t.skip = 0
}

// Show scrolls to the first entry at or after a time.
func (t *Tail) Show(at time.Time) {
	t.anchor = at
	t.skip = 0
}

// Scroll follows a dialog's action.
func (t *Tail) Scroll(action keymap.Action) { t.skip += rows(action, t.page) }

// Draw draws the entries, oldest first, over a rule that counts what is out of sight.
func (t *Tail) Draw(c draw.Canvas, entries []Entry) {
	t.page = max(c.Height()-1, 0)
	total := 0
	start := 0
	for _, e := range entries {
		total += len(e.Lines)
		if e.Time.Before(t.anchor) {
			start = total
		}
	}
	end := max(total-t.page, 0)
	if t.anchor.IsZero() {
		start = end
	}
	top := max(min(start+t.skip, end), 0)

	t.Follow()
	y := -top
	for _, e := range entries {
		if y <= 0 && top < end {
			t.anchor = e.Time
			t.skip = -y
		}
		for _, line := range e.Lines {
			if y >= 0 && y < t.page {
				c.Put(0, y, line)
			}
			y++
		}
	}
	c.Put(0, t.page, c.Theme.Rule(c.Width()))
	if top < end {
		c.PutRight(t.page, c.Theme.Warn.Render(" ↓ "+textfmt.Count(end-top, "line")))
	} else if top > 0 {
		c.PutRight(t.page, c.Theme.Muted.Render(" ↑ "+textfmt.Count(top, "line")))
	}
}
