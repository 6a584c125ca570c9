package diff

import (
	tea "charm.land/bubbletea/v2"

	"conduit/tui/keymap"
	"conduit/tui/widget"
)

const inDiff keymap.Mode = "diff"

const (
	down         keymap.Action = "diff-down"
	up           keymap.Action = "diff-up"
	pageUp       keymap.Action = "diff-page-up"
	pageDown     keymap.Action = "diff-page-down"
	first        keymap.Action = "diff-top"
	last         keymap.Action = "diff-bottom"
	nextFile     keymap.Action = "diff-next-file"
	previousFile keymap.Action = "diff-previous-file"
	nextHunk     keymap.Action = "diff-next-hunk"
	previousHunk keymap.Action = "diff-previous-hunk"
	listFiles    keymap.Action = "diff-files"
	addComment   keymap.Action = "diff-comment"
	sendComments keymap.Action = "diff-send"
	merge        keymap.Action = "diff-merge"
	squash       keymap.Action = "diff-squash"
	remove       keymap.Action = "diff-remove"
	reload       keymap.Action = "diff-reload"
	leave        keymap.Action = "diff-close"
)

// Keys are the panel's default keys.
var Keys = keymap.Section{Title: "In a diff", Mode: inDiff, Bindings: []keymap.Binding{
	keymap.Bind(down, "down j", "move", ""),
	keymap.Bind(up, "up k", "move", ""),
	keymap.Bind(pageUp, "pgup", "a page up or down", ""),
	keymap.Bind(pageDown, "pgdown space", "a page up or down", ""),
	keymap.Bind(first, "g home", "top or bottom", ""),
	keymap.Bind(last, "G end", "top or bottom", ""),
	keymap.Bind(nextFile, "n", "next or previous file", ""),
	keymap.Bind(previousFile, "p", "next or previous file", ""),
	keymap.Bind(nextHunk, "]", "next or previous hunk", ""),
	keymap.Bind(previousHunk, "[", "next or previous hunk", ""),
	keymap.Bind(listFiles, "tab", "the list of files", ""),
	keymap.Bind(addComment, "c enter", "comment on the line", ""),
	keymap.Bind(sendComments, "s", "send the comments", ""),
	keymap.Bind(merge, "m", "merge or squash, after asking", ""),
	keymap.Bind(squash, "M", "merge or squash, after asking", ""),
	keymap.Bind(remove, "x", "remove the worktree, after asking", ""),
	keymap.Bind(reload, "r", "read it again", ""),
	keymap.Bind(leave, "q esc", "close", ""),
}}

func (p *Panel) perform(action keymap.Action) tea.Cmd {
	switch action {
	case listFiles:
		p.view.listing = !p.view.listing
	case addComment:
		p.beginComment()
	case sendComments:
		return p.send()
	case merge, squash:
		return p.reloadThen(func() { p.askToMerge(action == squash) })
	case remove:
		return p.askToRemove()
	case reload:
		return p.reloadThen(func() {})
	case leave:
		p.close()
	default:
		p.view.move(action)
	}
	return nil
}

// Hints implements panel.Panel.
func (p *Panel) Hints() []keymap.Hint {
	keys := p.host.Keys()
	switch {
	case p.question != nil:
		return p.question.Hints()
	case p.field != nil:
		return []keymap.Hint{keys.Hint(widget.Accept, "keep"), keys.Hint(widget.Cancel, "cancel")}
	case p.view.listing:
		return []keymap.Hint{keys.Pair(up, down, "choose"), keys.Hint(listFiles, "its lines"), keys.Hint(leave, "close")}
	}
	var hints []keymap.Hint
	if len(p.view.comments) > 0 {
		hints = append(hints, keys.Hint(sendComments, "send"))
	}
	if len(p.view.rows) > 0 {
		hints = append(hints, keys.Hint(addComment, "comment"), keys.Hint(listFiles, "files"))
	}
	if p.view.diff.Worktree != nil {
		hints = append(hints, keys.Hint(merge, "merge"), keys.Hint(squash, "squash"), keys.Hint(remove, "remove"))
	}
	return append(hints, FileHint(keys), keys.Pair(nextHunk, previousHunk, "hunk"),
		keys.Hint(reload, "reload"), keys.Hint(leave, "close"))
}
