package diff

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/rpc"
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

	search        keymap.Action = "diff-search"
	previousMatch keymap.Action = "diff-previous-match"
	moreContext   keymap.Action = "diff-more-context"
	lessContext   keymap.Action = "diff-less-context"
	sinceComments keymap.Action = "diff-since-comments"
	edit          keymap.Action = "diff-edit"
	revertFile    keymap.Action = "diff-revert"
	showCheck     keymap.Action = "diff-check"
	skipCheck     keymap.Action = "diff-no-check"
	pullRequest   keymap.Action = "diff-pull-request"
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
	keymap.Bind(search, "/", "search; the keys for files then go to matches", ""),
	keymap.Bind(previousMatch, "N", "previous match", ""),
	keymap.Bind(moreContext, "+ =", "more or less context", ""),
	keymap.Bind(lessContext, "-", "more or less context", ""),
	keymap.Bind(sinceComments, "v", "only what is new since your comments", ""),
	keymap.Bind(addComment, "c enter", "comment on the line", ""),
	keymap.Bind(sendComments, "s", "send the comments", ""),
	keymap.Bind(edit, "e", "edit the file; when asked, the message", ""),
	keymap.Bind(revertFile, "R", "revert the file, after asking", ""),
	keymap.Bind(showCheck, "C", "the check's output", ""),
	keymap.Bind(merge, "m", "merge or squash, after asking", ""),
	keymap.Bind(squash, "M", "merge or squash, after asking", ""),
	keymap.Bind(skipCheck, "u", "when asked: merge without the check", ""),
	keymap.Bind(pullRequest, "P", "open a pull request, after asking", ""),
	keymap.Bind(remove, "x", "remove the worktree, after asking", ""),
	keymap.Bind(reload, "r", "read it again", ""),
	keymap.Bind(leave, "q esc", "end a search, or close", ""),
}}

func (p *Panel) perform(action keymap.Action) tea.Cmd {
	calling := []keymap.Action{sendComments, edit, revertFile, showCheck, merge, squash, pullRequest, remove}
	if p.busy != "" && slices.Contains(calling, action) {
		p.pending = action
		return nil
	}
	switch action {
	case listFiles:
		p.view.listing = !p.view.listing
	case search:
		p.beginSearch()
	case moreContext:
		return p.stepContext(1)
	case lessContext:
		return p.stepContext(-1)
	case sinceComments:
		return p.toggleSinceComments()
	case addComment:
		p.beginComment()
	case sendComments:
		return p.send()
	case edit:
		return p.edit()
	case revertFile:
		return p.askToRevert()
	case showCheck:
		return p.showCheck()
	case merge, squash:
		return p.askToLand(func(w *api.Worktree) *landingDialog { return p.mergeQuestion(w, action == squash) })
	case pullRequest:
		return p.askToLand(p.pullRequestQuestion)
	case remove:
		return p.askToRemove()
	case reload:
		p.done = ""
		return p.reload()
	case leave:
		p.back()
	default:
		p.view.move(action)
	}
	return nil
}

// Hints implements panel.Panel.
func (p *Panel) Hints() []keymap.Hint {
	keys := p.host.Keys()
	switch {
	case p.dialog != nil:
		return p.dialog.Hints()
	case p.field != nil:
		return []keymap.Hint{keys.Hint(widget.Accept, "keep"), keys.Hint(widget.Cancel, "cancel")}
	case p.search != nil:
		return []keymap.Hint{keys.Hint(widget.Accept, "search"), keys.Hint(widget.Cancel, "cancel")}
	case p.view.listing:
		return []keymap.Hint{keys.Pair(up, down, "choose"), keys.Hint(listFiles, "its lines"), keys.Hint(leave, "close")}
	}
	var hints []keymap.Hint
	offer := func(applies bool, more ...keymap.Hint) {
		if applies {
			hints = append(hints, more...)
		}
	}
	d := p.view.diff
	searching, hasRows, failed := p.view.pattern != nil, len(p.view.rows) > 0, p.landing.failure != nil
	check := p.latest().Check
	urgent := failed || check == api.CheckFailed
	owns, speaks := p.host.Refusal(rpc.Owner) == "", p.host.Refusal(rpc.Reviewer) == ""
	offer(searching, keys.Pair(nextFile, previousMatch, "match"))
	offer(speaks && len(p.view.comments) > 0, keys.Hint(sendComments, "send"))
	offer(urgent, keys.Hint(showCheck, "check"))
	offer(d.SinceComments, keys.Hint(sinceComments, "all"))
	offer(!d.SinceComments && !d.CommentsSent.IsZero(), keys.Hint(sinceComments, "since comments"))
	offer(speaks && hasRows, keys.Hint(addComment, "comment"))
	offer(hasRows, keys.Hint(listFiles, "files"))
	offer(owns && d.Worktree != nil, keys.Hint(merge, "merge"), keys.Hint(squash, "squash"), keys.Hint(pullRequest, "PR"), keys.Hint(remove, "remove"))
	offer(hasRows, keys.Hint(search, "search"))
	offer(owns && hasRows, keys.Hint(edit, "edit"), keys.Hint(revertFile, "revert"))
	offer(hasRows, keys.Pair(moreContext, lessContext, "context"))
	offer(hasRows && !searching, FileHint(keys))
	offer(hasRows, keys.Pair(nextHunk, previousHunk, "hunk"))
	offer(!urgent && check != "", keys.Hint(showCheck, "check"))
	hints = append(hints, keys.Hint(reload, "reload"))
	switch {
	case searching:
		return append(hints, keys.Hint(leave, "end search"))
	case failed:
		return append(hints, keys.Hint(leave, "dismiss"))
	}
	return append(hints, keys.Hint(leave, "close"))
}
