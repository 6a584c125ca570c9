package widget

import (
	"image"
	"regexp"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"conduit/tui/draw"
	"conduit/tui/keymap"
)

const (
	hintGap = 2
	more    = "more…"
)

// Tap is told which hint was tapped, and which of its keys.
type Tap func(hint keymap.Hint, key string) tea.Cmd

// PressKey returns the Tap that presses the key.
func PressKey(update func(tea.Msg) tea.Cmd) Tap {
	return func(_ keymap.Hint, key string) tea.Cmd {
		if press, exists := keymap.Press(key); exists {
			return update(press)
		}
		return nil
	}
}

// Bar is a row of hints that can be tapped. Those that do not fit are on further pages.
// The last, which usually closes or cancels, is on every page.
type Bar struct {
	hints []keymap.Hint
	area  image.Rectangle
	// first is where the page begins.
	first int
	since time.Time
}

// Hide says that something else is in the bar's place.
func (b *Bar) Hide() { b.hints = nil }

// Age is how long the bar has looked as it does.
func (b *Bar) Age() time.Duration { return time.Since(b.since) }

// Draw draws the current page.
func (b *Bar) Draw(c draw.Canvas, hints []keymap.Hint, tap Tap) {
	hints = withKeys(hints)
	if !slices.Equal(hints, b.hints) || c.Area != b.area {
		*b = Bar{hints: hints, area: c.Area, since: time.Now()}
	}
	last := len(hints) - 1
	if last < 2 || span(hints) <= c.Width() {
		Hints(c, hints, tap)
		return
	}
	end := b.first + max(fitting(hints[b.first:last], c.Width()-span(hints[last:])-draw.Width(more)-2*hintGap), 1)
	lastAt := c.Width() - span(hints[last:]) - draw.Width(more) - hintGap
	x := min(drawHints(c.Sub(0, 0, lastAt-1, 1), hints[b.first:end], tap), lastAt)
	turn := c.Sub(x-1, 0, draw.Width(more)+hintGap, 1)
	turn.Put(1, 0, c.Theme.Accent.Render(more))
	turn.OnClick(func() tea.Cmd {
		b.first = end % last
		b.since = time.Now()
		return nil
	})
	drawHints(c.Sub(x+draw.Width(more)+hintGap, 0, c.Width(), 1), hints[last:], tap)
}

// Hints draws as many hints as fit, and returns the column after them. The last
// is kept longest.
func Hints(c draw.Canvas, hints []keymap.Hint, tap Tap) int {
	hints = withKeys(hints)
	if len(hints) == 0 {
		return 0
	}
	last := len(hints) - 1
	n := fitting(hints[:last], c.Width()-span(hints[last:])-hintGap)
	return drawHints(c, append(hints[:n], hints[last]), tap)
}

// withKeys leaves out the hints of actions that have no key.
func withKeys(hints []keymap.Hint) []keymap.Hint {
	return slices.DeleteFunc(slices.Clone(hints), func(h keymap.Hint) bool { return h.Key == "" })
}

func span(hints []keymap.Hint) int {
	width := -hintGap
	for _, hint := range hints {
		width += draw.Width(hint.Key+" "+hint.Does) + hintGap
	}
	return width
}

func fitting(hints []keymap.Hint, width int) (n int) {
	for n < len(hints) && span(hints[:n+1]) <= width {
		n++
	}
	return n
}

// oneKey finds each key in "up/down" or "/ ?".
var oneKey = regexp.MustCompile(`[^ /]+|^/| /$`)

// drawHints makes each hint's words stand for its first key.
func drawHints(c draw.Canvas, hints []keymap.Hint, tap Tap) (x int) {
	for _, hint := range hints {
		end := c.Put(x, 0, c.Theme.Hint(hint))
		for i, at := range oneKey.FindAllStringIndex(hint.Key, -1) {
			key := hint.Key[at[0]:at[1]]
			spot := c.Sub(x+draw.Width(hint.Key[:at[0]]), 0, draw.Width(key), 1)
			if i == 0 {
				spot = c.Sub(x, 0, end-x+1, 1)
			}
			spot.OnClick(func() tea.Cmd { return tap(hint, key) })
		}
		x = end + hintGap
	}
	return x
}
