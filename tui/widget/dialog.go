// Package widget holds the parts that panels are made of. Each is a plain
// struct that draws into the canvas it is given, and none keeps a timer.
package widget

import (
	tea "charm.land/bubbletea/v2"

	"conduit/tui/draw"
	"conduit/tui/keymap"
)

// InDialog is the mode of lists and forms.
const InDialog keymap.Mode = "dialog"

// The actions of lists and forms.
const (
	Up       keymap.Action = "dialog-up"
	Down     keymap.Action = "dialog-down"
	Left     keymap.Action = "dialog-left"
	Right    keymap.Action = "dialog-right"
	PageUp   keymap.Action = "dialog-page-up"
	PageDown keymap.Action = "dialog-page-down"
	Next     keymap.Action = "dialog-next"
	Previous keymap.Action = "dialog-previous"
	Accept   keymap.Action = "dialog-accept"
	Cancel   keymap.Action = "dialog-cancel"
	Yes      keymap.Action = "dialog-yes"
	No       keymap.Action = "dialog-no"
)

// Keys are the default keys of lists and forms.
var Keys = keymap.Section{Title: "In a dialog", Mode: InDialog, Bindings: []keymap.Binding{
	keymap.Bind(Up, "up ctrl+p", "choose, or scroll", ""),
	keymap.Bind(Down, "down ctrl+n", "choose, or scroll", ""),
	keymap.Bind(Left, "left", "change a ‹ choice ›", ""),
	keymap.Bind(Right, "right space", "change a ‹ choice ›", ""),
	keymap.Bind(PageUp, "pgup", "a page at a time", ""),
	keymap.Bind(PageDown, "pgdown", "a page at a time", ""),
	keymap.Bind(Next, "tab", "next or previous field", ""),
	keymap.Bind(Previous, "shift+tab", "next or previous field", ""),
	keymap.Bind(Accept, "enter", "accept", ""),
	keymap.Bind(Cancel, "esc ctrl+c", "cancel", ""),
	keymap.Bind(Yes, "y", "answer yes or no", ""),
	keymap.Bind(No, "n", "answer yes or no", ""),
}}

// Action returns what a message means in a dialog. The wheel is Up and Down.
func Action(keys *keymap.Map, msg tea.Msg) keymap.Action {
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		return keys.Pressed(InDialog, msg)
	case tea.MouseWheelMsg:
		switch msg.Button {
		case tea.MouseWheelUp:
			return Up
		case tea.MouseWheelDown:
			return Down
		}
	}
	return ""
}

// Pressed returns what a message means in a panel's own mode, if it is a key.
func Pressed(keys *keymap.Map, mode keymap.Mode, msg tea.Msg) keymap.Action {
	if key, is := msg.(tea.KeyPressMsg); is {
		return keys.Pressed(mode, key)
	}
	return ""
}

// UpDown is the hint for the keys that move through a list.
func UpDown(keys *keymap.Map, does string) keymap.Hint { return keys.Pair(Up, Down, does) }

// Dialog is a titled box in the middle of a dimmed canvas.
type Dialog struct {
	Title string
	// Width is the most that its content wants.
	Width int
}

// Room returns how wide the content can be.
func (d Dialog) Room(c draw.Canvas) int { return max(min(d.Width, c.Width()-2-2*Padding(c)), 1) }

// Draw draws the box round height rows of content, and returns the room for them.
func (d Dialog) Draw(c draw.Canvas, height int) draw.Canvas {
	margin := 1
	if height+4 > c.Height() && (c.Height() < 20 || c.Width() < draw.Narrow) {
		margin = 0
	}
	width, height := d.Room(c)+2+2*Padding(c), min(height+2+2*margin, c.Height())
	x, y := (c.Width()-width)/2, (c.Height()-height)*2/5
	c.Dim()
	c.Sub(x-1, y, width+2, height).Clear()
	box := c.Sub(x, y, width, height)
	inside := box.Box(c.Theme.Accent, true)
	box.Label(0, c.Theme.Strong.Render(d.Title), "")
	return inside.Inset(Padding(c), margin)
}

// Padding is the space to leave inside a box's sides.
func Padding(c draw.Canvas) int {
	if c.Width() < draw.Narrow {
		return 1
	}
	return 2
}
