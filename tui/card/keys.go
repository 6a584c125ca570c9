package card

import (
	tea "charm.land/bubbletea/v2"

	"conduit/tui/keymap"
	"conduit/tui/widget"
)

// Mode is that of a chosen card, or row of the list of needs.
const Mode keymap.Mode = "card"

// The actions on a card.
const (
	DiffAction     keymap.Action = "card-diff"
	CheckAction    keymap.Action = "card-check"
	TimelineAction keymap.Action = "card-timeline"
)

// Keys are the default keys. The board's and the list's own keys come before them.
var Keys = keymap.Section{Title: "On the board, and in the list of needs", Mode: Mode, Bindings: []keymap.Binding{
	keymap.Bind(DiffAction, "v", "its changes: review, merge", "diff"),
	keymap.Bind(CheckAction, "c", "its check", "check"),
	keymap.Bind(TimelineAction, "h", "its timeline, with whole replies", "timeline"),
}}

// Pressed returns what a message means on a card, or "".
func Pressed(keys *keymap.Map, msg tea.Msg) keymap.Action { return widget.Pressed(keys, Mode, msg) }
