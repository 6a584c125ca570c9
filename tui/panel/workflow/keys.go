package workflow

import (
	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/tui/keymap"
	"conduit/tui/widget"
)

const inWorkflow keymap.Mode = "workflow"

const (
	left      keymap.Action = "workflow-left"
	down      keymap.Action = "workflow-down"
	up        keymap.Action = "workflow-up"
	right     keymap.Action = "workflow-right"
	pageUp    keymap.Action = "workflow-page-up"
	pageDown  keymap.Action = "workflow-page-down"
	first     keymap.Action = "workflow-top"
	last      keymap.Action = "workflow-bottom"
	open      keymap.Action = "workflow-open"
	toWorker  keymap.Action = "workflow-worker"
	comment   keymap.Action = "workflow-comment"
	add       keymap.Action = "workflow-add"
	edit      keymap.Action = "workflow-edit"
	retry     keymap.Action = "workflow-retry"
	start     keymap.Action = "workflow-start"
	breakLine keymap.Action = "workflow-new-line"
	pause     keymap.Action = "workflow-pause"
	resume    keymap.Action = "workflow-resume"
	flip      keymap.Action = "workflow-timeline"
	history   keymap.Action = "workflow-history"
	workflows keymap.Action = "workflow-switch"
	leave     keymap.Action = "workflow-close"
)

// Keys are the panel's default keys.
var Keys = keymap.Section{Title: "On the workflow board", Mode: inWorkflow, Bindings: []keymap.Binding{
	keymap.Bind(left, "left h", "choose a card", ""),
	keymap.Bind(down, "down j", "choose a card", ""),
	keymap.Bind(up, "up k", "choose a card", ""),
	keymap.Bind(right, "right l", "choose a card", ""),
	keymap.Bind(pageUp, "pgup", "a page up or down", ""),
	keymap.Bind(pageDown, "pgdown space", "a page up or down", ""),
	keymap.Bind(first, "g home", "top or bottom", ""),
	keymap.Bind(last, "G end", "top or bottom", ""),
	keymap.Bind(open, "enter", "open the card", ""),
	keymap.Bind(toWorker, "w", "go to its worker", ""),
	keymap.Bind(comment, "c", "comment on it", ""),
	keymap.Bind(add, "a", "add a card", ""),
	keymap.Bind(edit, "e", "edit or drop the card", ""),
	keymap.Bind(breakLine, "ctrl+j alt+enter shift+enter", "a new line in its text", ""),
	keymap.Bind(retry, "R", "retry a failed card", ""),
	keymap.Bind(start, "s", "start workers", ""),
	keymap.Bind(pause, "p", "pause or resume the run", ""),
	keymap.Bind(resume, "r", "pause or resume the run", ""),
	keymap.Bind(flip, "t", "timeline or columns", ""),
	keymap.Bind(history, "H", "past runs", ""),
	keymap.Bind(workflows, "tab", "the project's workflows", ""),
	keymap.Bind(leave, "q esc ctrl+c", "back, or close", ""),
}}

// Update implements panel.Panel.
func (p *Panel) Update(msg tea.Msg) tea.Cmd {
	keys := p.host.Keys()
	var action keymap.Action
	if key, pressed := msg.(tea.KeyPressMsg); pressed {
		action = keys.Pressed(inWorkflow, key)
	} else {
		action = map[keymap.Action]keymap.Action{widget.Up: up, widget.Down: down}[widget.Action(keys, msg)]
	}
	switch {
	case p.dialog != nil:
		return p.dialog.update(msg)
	case p.comment != nil:
		return p.editComment(msg)
	case p.picking():
		return p.pick(action)
	}
	return p.perform(action)
}

// Hints implements panel.Panel.
func (p *Panel) Hints() (hints []keymap.Hint) {
	keys := p.host.Keys()
	switch {
	case p.dialog != nil:
		return p.dialog.hints()
	case p.comment != nil:
		return []keymap.Hint{keys.Hint(widget.Accept, "save"), keys.Hint(widget.Cancel, "cancel")}
	case p.picking():
		return []keymap.Hint{widget.UpDown(keys, "choose"), keys.Hint(open, "show"), keys.Hint(leave, "back")}
	}
	offer := func(when bool, action keymap.Action, does string) {
		if when {
			hints = append(hints, keys.Hint(action, does))
		}
	}
	card, exists := p.current()
	stage := p.board.Active
	present := p.query.Run == ""
	cards := exists && !p.opened()
	started := stage.State != api.RunUnstarted
	if p.opened() {
		hints = append(hints, widget.UpDown(keys, "scroll"))
	}
	own := present && card.Phase == api.PhaseWork
	offer(stage.State == api.RunPaused, resume, "resume")
	offer(own && card.Column == api.CardFailed, retry, "retry")
	offer(p.canStart() && len(p.columns[api.CardRunning]) == 0, start, "start")
	offer(present && !p.opened() && (len(p.board.Stages) == 0 || p.onQueue()), add, "add")
	offer(cards, open, "open")
	offer(card.Worker.AgentID != "", toWorker, "worker")
	offer(own && (card.Column == api.CardPending || card.Column == api.CardFailed), edit, "edit")
	offer(stage.State == api.RunRunning && stage.Phase == api.PhaseWork && !p.waiting(), pause, "pause")
	offer(cards && p.onTimeline(), flip, "columns")
	offer(present && started && card.Phase == api.PhaseWork, comment, "comment")
	offer(cards && started && !p.onTimeline(), flip, "timeline")
	offer(cards, history, "history")
	offer(present && cards && !p.onQueue(), add, "add")
	offer(p.board.Others > 0 && !p.opened(), workflows, "workflows")
	offer(p.opened() || !present, leave, "back")
	offer(!p.opened() && present, leave, "close")
	return hints
}
