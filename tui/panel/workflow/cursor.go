package workflow

import (
	"slices"

	"conduit/internal/api"
)

// applyBoard shows a new snapshot of the board.
func (p *Panel) applyBoard(b api.Board) {
	if len(b.Stages) == 0 && b.Error != "" && b.Root == p.board.Root {
		// A restarted server has no earlier snapshot of a broken file, so keep showing ours.
		p.board.Error = b.Error
		p.query.Seen = b.Revision
		return
	}
	if b.RunID != p.board.RunID || b.Root != p.board.Root {
		p.flipped = false
		p.chosen = p.chosen && (p.comment != nil || p.opened())
	}
	if b.Active.State.Finished() != p.board.Active.State.Finished() {
		p.flipped = false
	}
	arrived := p.query.Seen == 0
	p.board = b
	p.query.Seen = b.Revision
	p.detail.lines = nil
	if len(b.Stages) > 0 && p.query.Root == (api.BoardRoot{}) {
		p.query.Root = b.Root // or it would follow whichever workflow was written last
	}
	if arrived {
		p.picker.Current = max(slices.IndexFunc(p.choices(), p.isShown), 0)
	}
	p.picker.Move("", len(p.choices()))
	if e, editing := p.dialog.(*editor); editing {
		e.load(b)
	}

	p.columns = [api.Columns][]int{}
	p.at = make(map[api.CardKey]int, len(b.Cards))
	for i, card := range b.Cards {
		p.columns[card.Column] = append(p.columns[card.Column], i)
		p.at[card.CardKey] = i
	}
	// What has just been done, and what needs the person, is at the top.
	slices.SortStableFunc(p.columns[api.CardDone], func(i, j int) int { return b.Cards[j].Ended.Compare(b.Cards[i].Ended) })
	slices.SortStableFunc(p.columns[api.CardRunning], func(i, j int) int {
		return min(len(b.Cards[j].Worker.GateID), 1) - min(len(b.Cards[i].Worker.GateID), 1)
	})
	if _, exists := p.current(); !exists {
		p.chosen = false
		p.comment = nil
		p.query.Card = api.CardKey{}
	}
	if !p.chosen {
		p.selected = p.mostUrgent()
	}
}

// columnsByUrgency is the order in which columns are stacked and searched for a card to
// select.
var columnsByUrgency = []api.Column{api.CardFailed, api.CardRunning, api.CardChecking, api.CardPending, api.CardDone}

func (p *Panel) mostUrgent() api.CardKey {
	if rows := p.listed(); p.board.Active.State == api.RunDone && len(rows) > 1 && rows[1].kind == titleRow {
		return p.board.Cards[rows[1].index].CardKey // a run is read from its start
	}
	for _, column := range columnsByUrgency {
		if cards := p.columns[column]; len(cards) > 0 {
			return p.board.Cards[cards[0]].CardKey
		}
	}
	return api.CardKey{}
}

func (p *Panel) current() (api.Card, bool) {
	if i, exists := p.at[p.selected]; exists {
		return p.board.Cards[i], true
	}
	return api.Card{}, false
}

func (p *Panel) choose(card int) {
	p.selected = p.board.Cards[card].CardKey
	p.chosen = true
}

// moveDown goes through the list, or through the selected card's column.
func (p *Panel) moveDown(by int) {
	card, exists := p.current()
	if !exists {
		return
	}
	order := p.columns[card.Column]
	if rows := p.listed(); rows != nil {
		order = nil
		for _, r := range rows {
			if r.kind == titleRow {
				order = append(order, r.index)
			}
		}
	}
	p.choose(order[min(max(slices.Index(order, p.at[p.selected])+by, 0), len(order)-1)])
}

// moveAcross goes to the nearest column that way which has a card.
func (p *Panel) moveAcross(direction api.Column) {
	card, exists := p.current()
	if !exists || p.onTimeline() {
		return
	}
	depth := max(slices.Index(p.columns[card.Column], p.at[p.selected])-p.tops[card.Column], 0)
	for column := card.Column + direction; column >= 0 && column < api.Columns; column += direction {
		if cards := p.columns[column]; len(cards) > 0 {
			p.choose(cards[min(p.tops[column]+depth, len(cards)-1)])
			return
		}
	}
}

// onTimeline reports whether the timeline is shown, as it is at first for a finished run.
// A queue keeps its columns: its cards may be days apart, and more will come.
func (p *Panel) onTimeline() bool {
	stage := p.board.Active
	return (stage.Phase == api.PhaseWork && stage.State.Finished() && !p.onQueue()) != p.flipped
}

func (p *Panel) onQueue() bool { return p.board.Root.Dir == p.board.Queue.Dir }

func (p *Panel) opened() bool { return p.query.Card != api.CardKey{} }

func (p *Panel) picking() bool { return p.query.Runs || p.query.Workflows }
