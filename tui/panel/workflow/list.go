package workflow

import (
	"slices"
	"time"

	"conduit/internal/api"
	"conduit/tui/draw"
)

// row is a line of the timeline, or of the columns when they are stacked.
type row struct {
	kind rowKind
	// index is of a card, or for a heading of a column or a stage.
	index int
}

type rowKind int

const (
	blankRow rowKind = iota
	headingRow
	titleRow
	statusRow
)

// listed returns the rows, or nil while the columns are side by side.
func (p *Panel) listed() []row {
	switch {
	case p.onTimeline():
		return p.timelineRows()
	case p.narrow:
		return p.stackRows()
	}
	return nil
}

// drawRows has draw fill each row that is in view, keeping the selected card there.
func (p *Panel) drawRows(c draw.Canvas, rows []row, draw func(row, draw.Canvas)) {
	selected := p.at[p.selected]
	page := c.Height()
	if len(rows) > page {
		page = max(page-1, 1)
	}
	at := slices.Index(rows, row{titleRow, selected})
	if !p.chosen {
		p.rowsTop = 0
	}
	p.rowsTop = min(max(p.rowsTop, at+2-page), at-min(page-1, 1))
	p.page = page / 2
	p.rowsTop = max(min(p.rowsTop, len(rows)-page), 0)
	end := min(p.rowsTop+page, len(rows))
	for y, r := range rows[p.rowsTop:end] {
		line := c.Rows(y, 1)
		draw(r, line)
		if r.kind >= titleRow {
			p.makeClickable(line, r.index)
		}
		if r == (row{titleRow, selected}) {
			line.Put(0, 0, c.Theme.Accent.Render("▸"))
			line.Highlight()
		}
	}
	c.Put(2, page, c.Theme.Muted.Render(overflowText(countCards(rows[:p.rowsTop]), countCards(rows[end:]))))
}

func countCards(rows []row) (n int) {
	for _, r := range rows {
		if r.kind == titleRow {
			n++
		}
	}
	return n
}

// stackRows puts the columns one above another, the most pressing first.
func (p *Panel) stackRows() (rows []row) {
	for _, column := range columnsByUrgency {
		if len(p.columns[column]) == 0 {
			continue
		}
		if len(rows) > 0 {
			rows = append(rows, row{})
		}
		rows = append(rows, row{headingRow, int(column)})
		for _, i := range p.columns[column] {
			rows = append(rows, row{titleRow, i})
			if column != api.CardPending {
				rows = append(rows, row{statusRow, i})
			}
		}
	}
	return rows
}

func (p *Panel) drawStack(c draw.Canvas, now time.Time) {
	t := c.Theme
	p.drawRows(c, p.stackRows(), func(r row, line draw.Canvas) {
		switch r.kind {
		case headingRow:
			line.Put(0, 0, p.heading(t, api.Column(r.index)))
		case titleRow:
			card := p.board.Cards[r.index]
			end := line.PutRight(0, t.Muted.Render(p.elapsed(card, now)))
			line.Put(2, 0, draw.Fit(draw.Brief(card.Title), end-3))
		case statusRow:
			line.Put(4, 0, summary(t, p.board.Cards[r.index]))
		}
	})
}

// summary is a card's labels and status on one line.
func summary(t *draw.Theme, card api.Card) string {
	line, style := statusLine(t, card)
	return draw.Join(t.Border.Render(" · "), append(labels(t, card), style.Render(line))...)
}
