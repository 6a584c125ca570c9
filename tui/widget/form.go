package widget

import (
	tea "charm.land/bubbletea/v2"

	"conduit/internal/textfmt"
	"conduit/tui/draw"
	"conduit/tui/keymap"
)

// Control is one row of a Form.
type Control interface {
	Update(tea.Msg)
	Draw(c draw.Canvas, active bool)
}

// Form is controls of which one is active.
type Form struct {
	Controls []Control
	// Blurred means that the keyboard is elsewhere in the dialog. A click on a row ends that.
	Blurred bool
	active  int
}

// Active returns the control that has the keyboard.
func (f *Form) Active() Control { return f.Controls[f.active] }

// Index returns the place of the active control among the Controls.
func (f *Form) Index() int { return f.active }

// Focus gives the keyboard to the control at an index.
func (f *Form) Focus(i int) {
	f.active = i
	f.Blurred = false
}

// Choosing reports whether the active control has another value to change to.
func (f *Form) Choosing() bool {
	choice, is := f.Active().(*Choice)
	return is && len(choice.Values) > 1
}

// Step makes a later or an earlier control active.
func (f *Form) Step(by int) { f.active = (f.active + by + len(f.Controls)) % len(f.Controls) }

// Draw draws a control a row, scrolling to the active one if they do not fit. A
// click on the arrow that says so goes on that way.
func (f *Form) Draw(c draw.Canvas) {
	const arrowWidth = 3
	top := max(f.active-c.Height()+1, 0)
	activate := func(spot draw.Canvas, i int) {
		spot.OnClick(func() tea.Cmd {
			f.Focus(i)
			return nil
		})
	}
	for y := range min(c.Height(), len(f.Controls)-top) {
		i := top + y
		row := c.Rows(y, 1)
		above, below := y == 0 && i > 0, y == c.Height()-1 && i < len(f.Controls)-1
		if above || below {
			arrow := row.Sub(row.Width()-arrowWidth, 0, arrowWidth, 1)
			to := i - 1
			if below {
				to = i + 1
			}
			arrow.PutRight(0, overflowArrow(c.Theme, above, below))
			activate(arrow, to)
			row = row.Sub(0, 0, row.Width()-arrowWidth, 1)
		}
		activate(row, i)
		f.Controls[i].Draw(row, i == f.active && !f.Blurred)
	}
}

// Choice is one of a few values.
type Choice struct {
	Keys    *keymap.Map
	Label   string
	Values  []string
	Current int
	// Clicked, if set, follows a change by the mouse.
	Clicked func() tea.Cmd
}

// Update takes a key press.
func (c *Choice) Update(msg tea.Msg) {
	switch Action(c.Keys, msg) {
	case Left:
		c.step(-1)
	case Right:
		c.step(1)
	}
}

func (c *Choice) step(by int) { c.Current = (c.Current + by + len(c.Values)) % len(c.Values) }

// Draw draws the label and the value. A click on an active one changes it.
func (c *Choice) Draw(row draw.Canvas, active bool) {
	style := labelStyle(row.Theme, active)
	x := row.Put(0, 0, style.Render(c.Label))
	value := draw.Fit(textfmt.VisibleLine(c.Values[c.Current]), row.Width()-x-4)
	if len(c.Values) > 1 {
		value = style.Render("‹ ") + value + style.Render(" ›")
	}
	row.Put(x, 0, value)
	if active {
		row.Highlight()
		row.OnClick(func() tea.Cmd {
			c.step(1)
			if c.Clicked == nil {
				return nil
			}
			return c.Clicked()
		})
	}
}

// LeftRight is the hint for the keys that change a Choice.
func LeftRight(keys *keymap.Map, does string) keymap.Hint { return keys.Pair(Left, Right, does) }
