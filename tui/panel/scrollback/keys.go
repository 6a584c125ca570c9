package scrollback

import (
	"image"

	tea "charm.land/bubbletea/v2"

	"conduit/tui/keymap"
	"conduit/tui/widget"
)

const inScrollback keymap.Mode = "scrollback"

type command struct {
	keymap.Binding
	run func(*Panel)
}

const (
	copyAction     keymap.Action = "scroll-copy"
	pageUpAction   keymap.Action = "scroll-page-up"
	pageDownAction keymap.Action = "scroll-page-down"
	leaveAction    keymap.Action = "scroll-leave"
)

// OpenAction is the action after the prefix that opens the scrollback with all its keys.
const OpenAction keymap.Action = "scrollback"

var commands = []command{
	{keymap.Bind("scroll-left", "left h", "move", ""), func(p *Panel) { p.move(-1, 0) }},
	{keymap.Bind("scroll-down", "down j", "move", ""), func(p *Panel) { p.move(0, 1) }},
	{keymap.Bind("scroll-up", "up k", "move", ""), func(p *Panel) { p.move(0, -1) }},
	{keymap.Bind("scroll-right", "right l", "move", ""), func(p *Panel) { p.move(1, 0) }},
	{keymap.Bind(pageUpAction, "pgup", "a page up or down", "page"), func(p *Panel) { p.scroll(-p.area.Dy()) }},
	{keymap.Bind(pageDownAction, "pgdown", "a page up or down", "page"), func(p *Panel) { p.scroll(p.area.Dy()) }},
	{keymap.Bind("scroll-half-up", "ctrl+u", "half a page", ""), func(p *Panel) { p.scroll(-p.area.Dy() / 2) }},
	{keymap.Bind("scroll-half-down", "ctrl+d", "half a page", ""), func(p *Panel) { p.scroll(p.area.Dy() / 2) }},
	{keymap.Bind("scroll-top", "g", "top or bottom", ""), func(p *Panel) { p.moveTo(image.Point{}) }},
	{keymap.Bind("scroll-bottom", "G", "top or bottom", ""), func(p *Panel) { p.moveTo(image.Pt(0, len(p.text))) }},
	{keymap.Bind("scroll-line-start", "0 home", "start or end of the row", ""), func(p *Panel) { p.cursor.X = 0 }},
	{keymap.Bind("scroll-line-end", "$ end", "start or end of the row", ""), func(p *Panel) { p.moveTo(image.Pt(p.text.end(p.cursor.Y)-1, p.cursor.Y)) }},
	{keymap.Bind("scroll-word-back", "b", "previous or next word", ""), func(p *Panel) { p.moveTo(p.text.wordFrom(p.cursor, true)) }},
	{keymap.Bind("scroll-word", "w", "previous or next word", ""), func(p *Panel) { p.moveTo(p.text.wordFrom(p.cursor, false)) }},
	{keymap.Bind("scroll-search", "/ ctrl+s", "search down or up", "search"), func(p *Panel) { p.beginSearch("/", false) }},
	{keymap.Bind("scroll-search-back", "? ctrl+r", "search down or up", "search"), func(p *Panel) { p.beginSearch("?", true) }},
	{keymap.Bind("scroll-match", "n", "next or previous match", "match"), func(p *Panel) { p.jump(p.backward) }},
	{keymap.Bind("scroll-match-back", "N", "next or previous match", "match"), func(p *Panel) { p.jump(!p.backward) }},
	{keymap.Bind("scroll-select", "v space", "select", "select"), func(p *Panel) { p.toggleSelection(byCell) }},
	{keymap.Bind("scroll-select-rows", "V", "select whole rows", ""), func(p *Panel) { p.toggleSelection(byRow) }},
	{keymap.Bind(copyAction, "y enter", "copy the selection, or the row", "copy"), nil},
	{keymap.Bind(leaveAction, "q esc ctrl+c", "leave", "leave"), func(p *Panel) { p.host.Close(p) }},
}

// Keys returns the scrollback's default keys.
func Keys() keymap.Section {
	section := keymap.Section{Title: "In scrollback", Mode: inScrollback}
	for _, c := range commands {
		section.Bindings = append(section.Bindings, c.Binding)
	}
	return section
}

// TakeKeys makes every key the scrollback's own.
func (p *Panel) TakeKeys() {
	p.nextGesture()
	p.hasKeys = true
}

// YieldsTo reports whether a key or a paste is meant for the agent, and so ends the
// scrollback. Until TakeKeys, only paging and leaving are not, by keys that type nothing.
func (p *Panel) YieldsTo(msg tea.Msg) bool {
	key, pressed := msg.(tea.KeyPressMsg)
	switch action := p.host.Keys().Pressed(inScrollback, key); {
	case p.hasKeys:
		return false
	case !pressed || key.Text != "":
		return true
	default:
		return action != pageUpAction && action != pageDownAction && action != leaveAction
	}
}

func (p *Panel) press(key tea.KeyPressMsg) tea.Cmd {
	p.nextGesture()
	p.byWheel = !p.hasKeys
	action := p.host.Keys().Pressed(inScrollback, key)
	if action == copyAction {
		return p.copy()
	}
	for _, c := range commands {
		if c.Action == action {
			c.run(p)
		}
	}
	return nil
}

// Hints implements panel.Panel.
func (p *Panel) Hints() []keymap.Hint {
	keys := p.host.Keys()
	if p.query != nil {
		return []keymap.Hint{keys.Hint(widget.Accept, "search"), keys.Hint(widget.Cancel, "cancel")}
	}
	if !p.hasKeys {
		return []keymap.Hint{keys.Hint(widget.Cancel, "leave, or just type"), keys.Hint(OpenAction, "search, select")}
	}
	return keys.Hints(inScrollback)
}
