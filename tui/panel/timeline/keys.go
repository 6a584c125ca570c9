package timeline

import (
	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/tui/keymap"
	"conduit/tui/panel/diff"
	"conduit/tui/panel/flags"
	"conduit/tui/widget"
)

const inTimeline keymap.Mode = "timeline"

const (
	down        keymap.Action = "timeline-down"
	up          keymap.Action = "timeline-up"
	first       keymap.Action = "timeline-top"
	last        keymap.Action = "timeline-bottom"
	open        keymap.Action = "timeline-open"
	rewind      keymap.Action = "timeline-rewind"
	restoreFile keymap.Action = "timeline-restore-file"
	redo        keymap.Action = "timeline-redo"
	addWords    keymap.Action = "timeline-say"
	back        keymap.Action = "timeline-close"
)

// Keys are the panel's default keys. An open turn is moved through as a diff is.
var Keys = keymap.Section{Title: "In a timeline", Mode: inTimeline, Bindings: []keymap.Binding{
	keymap.Bind(down, "down j", "choose a turn", ""),
	keymap.Bind(up, "up k", "choose a turn", ""),
	keymap.Bind(first, "g home", "first or latest", ""),
	keymap.Bind(last, "G end", "first or latest", ""),
	keymap.Bind(open, "enter", "its calls and its diff", ""),
	keymap.Bind(rewind, "r", "rewind to before it, after asking", ""),
	keymap.Bind(restoreFile, "f", "restore one file, after asking", ""),
	keymap.Bind(redo, "R", "redo, after asking", ""),
	keymap.Bind(addWords, "a", "when asked: add words for the agent", ""),
	keymap.Bind(back, "q esc", "back, or close", ""),
}}

// Update implements panel.Panel.
func (p *Panel) Update(msg tea.Msg) tea.Cmd {
	if p.dialog != nil {
		return p.dialog.update(msg)
	}
	if p.message != nil {
		return p.message.Update(msg)
	}
	keys := p.host.Keys()
	switch action := widget.Pressed(keys, inTimeline, msg); {
	case action == rewind:
		return p.askToRewind()
	case action == restoreFile:
		return p.askToRestoreFile()
	case action == redo:
		return p.ask(api.RewindRequest{Redo: true})
	case action == back && p.detail != nil:
		p.detail = nil
	case action == back:
		p.host.Close(p)
	case action == "" && flags.Pressed(keys, msg) != "":
		return p.actOnFlag(flags.Pressed(keys, msg))
	case p.detail != nil:
		p.detail.view.Navigate(keys, msg)
	case action == open:
		return p.openSelected()
	case action == down:
		p.list.Move(widget.Down, len(p.turns))
	case action == up:
		p.list.Move(widget.Up, len(p.turns))
	case action == first:
		p.list.Current = 0
	case action == last:
		p.list.Current = max(len(p.turns)-1, 0)
	default:
		p.list.Move(widget.Action(keys, msg), len(p.turns))
	}
	return nil
}

// Hints implements panel.Panel.
func (p *Panel) Hints() []keymap.Hint {
	if p.dialog != nil {
		return p.dialog.hints()
	}
	if p.message != nil {
		return p.message.Hints()
	}
	keys := p.host.Keys()
	var hints []keymap.Hint
	offer := func(applies bool, hint keymap.Hint) {
		if applies {
			hints = append(hints, hint)
		}
	}
	writable := p.host.ReadOnlyReason() == "" && len(p.turns) > 0
	if p.detail != nil {
		hints = p.flagHints()
		offer(writable, keys.Hint(rewind, "rewind"))
		offer(writable && p.detail.view.Path() != "", keys.Hint(restoreFile, "restore file"))
		offer(len(p.detail.turn.Files) > 0, diff.FileHint(keys))
		offer(writable, keys.Hint(redo, "redo"))
		return append(hints, keys.Hint(back, "back"))
	}
	offer(len(p.turns) > 0, keys.Hint(open, "open"))
	offer(writable, keys.Hint(rewind, "rewind"))
	hints = append(hints, p.flagHints()...)
	offer(writable, keys.Hint(redo, "redo"))
	offer(len(p.turns) > 1, keys.Pair(up, down, "choose"))
	return append(hints, keys.Hint(back, "close"))
}
