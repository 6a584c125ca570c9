package workflow

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/tui/keymap"
	"conduit/tui/widget"
)

// rowsMoved returns how many rows an action moves.
func (p *Panel) rowsMoved(action keymap.Action) int {
	const all = 1 << 30
	page := max(p.page-1, 1)
	return map[keymap.Action]int{up: -1, down: 1, pageUp: -page, pageDown: page, first: -all, last: all}[action]
}

func (p *Panel) perform(action keymap.Action) tea.Cmd {
	card, exists := p.current()
	switch by := p.rowsMoved(action); {
	case by != 0 && p.opened():
		p.detail.top = max(p.detail.top+by, 0)
	case by != 0:
		p.moveDown(by)
	case action == leave, action == open && p.opened():
		return p.back()
	case action == history, action == workflows:
		return p.changeQuery(func(q *api.BoardQuery) { q.Runs, q.Workflows = action == history, action == workflows })
	case slices.Contains([]keymap.Action{pause, resume, comment, add, edit, retry, start}, action) && p.query.Run != "":
		p.host.Notify("This is a past run, which does not change.")
	case action == pause:
		return p.sendOrder(api.BoardCommand{Do: api.PauseRun}, "", func() {})
	case action == resume:
		return p.sendOrder(api.BoardCommand{Do: api.ResumeRun}, "", func() {})
	case action == add && p.board.Revision != 0:
		p.addCard()
	case action == start && p.canStart():
		return p.offerStart()
	case action == start:
		p.host.Notify(p.whyNoStart())
	case !exists:
	case (action == comment || action == edit || action == retry) && card.Phase != api.PhaseWork:
		p.host.Notify("That is for the workflow's own cards.")
	case action == edit && (card.Column == api.CardRunning || card.Column == api.CardChecking):
		p.host.Notify(card.Title + " is being worked on; comment on it instead.")
	case action == edit:
		return p.editCard()
	case action == retry:
		return p.retryCard(card)
	case action == comment:
		p.comment = widget.NewProseField("Comment › ", "What should "+card.Title+" do differently next run?")
		p.chosen = true
	case action == toWorker && card.Worker.AgentID == "":
		p.host.Notify(card.Title + " has no worker's pane now.")
	case action == toWorker:
		p.host.Close(p)
		p.host.Focus(card.Worker.AgentID)
	case p.opened():
	case action == open:
		return p.openCard()
	case action == left:
		p.moveAcross(-1)
	case action == right:
		p.moveAcross(1)
	case action == flip:
		p.flipped = !p.flipped
		if !p.chosen {
			p.selected = p.mostUrgent()
		}
	}
	return nil
}

func (p *Panel) openCard() tea.Cmd {
	p.chosen = true
	p.detail = cardDetail{}
	p.board.Detail = nil
	return p.changeQuery(func(q *api.BoardQuery) { q.Card = p.selected })
}

// back leaves a card, then a past run, then the board.
func (p *Panel) back() tea.Cmd {
	switch {
	case p.opened():
		return p.changeQuery(func(q *api.BoardQuery) { q.Card = api.CardKey{} })
	case p.query.Run != "":
		return p.changeQuery(func(q *api.BoardQuery) { q.Run = "" })
	}
	p.host.Close(p)
	return nil
}

func (p *Panel) editComment(msg tea.Msg) tea.Cmd {
	switch field := p.comment; widget.Action(p.host.Keys(), msg) {
	case widget.Cancel:
		p.comment = nil
	case widget.Accept:
		p.comment = nil
		if strings.TrimSpace(field.Value()) != "" {
			order := api.BoardCommand{Do: api.CommentOn, Card: p.selected.ID, Text: field.Value()}
			return p.sendOrder(order, "Comment saved; the next run learns from it.", func() { p.comment = field })
		}
	default:
		field.Update(msg)
	}
	return nil
}
