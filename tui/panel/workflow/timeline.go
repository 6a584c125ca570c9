package workflow

import (
	"slices"
	"strings"
	"time"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/tui/draw"
)

// timelineRows lists each stage's cards in the order in which they began.
func (p *Panel) timelineRows() (rows []row) {
	cards := p.board.Cards
	for s, stage := range p.board.Stages {
		var begun, waiting []row
		for i, card := range cards {
			switch {
			case card.Phase != stage.Phase:
			case card.Began.IsZero():
				waiting = append(waiting, row{titleRow, i})
			default:
				begun = append(begun, row{titleRow, i})
			}
		}
		slices.SortStableFunc(begun, func(a, b row) int { return cards[a.index].Began.Compare(cards[b.index].Began) })
		if s > 0 {
			rows = append(rows, row{})
		}
		rows = slices.Concat(rows, []row{{headingRow, s}}, begun, waiting)
	}
	return rows
}

// span is the stretch of the clock that a stage's bars are drawn against. Each
// stage has its own, since a compile may be hours before its run.
type span struct {
	from   time.Time
	length time.Duration
}

func (s span) cell(at time.Time, width int) int {
	return max(min(int(float64(width)*float64(at.Sub(s.from))/float64(max(s.length, 1))), width-1), 0)
}

func (p *Panel) spanOf(phase api.Phase, now time.Time) span {
	for _, stage := range p.board.Stages {
		switch {
		case stage.Phase != phase || stage.Began.IsZero():
		case stage.State.Finished():
			return span{stage.Began, stage.Last.Sub(stage.Began)}
		default:
			return span{stage.Began, now.Sub(stage.Began)}
		}
	}
	return span{}
}

func (p *Panel) drawTimeline(c draw.Canvas, now time.Time) {
	const tookWidth, roomForSummaries = 8, 100
	t := c.Theme
	names := len(api.PhaseIntegrate)
	for _, card := range p.board.Cards {
		names = max(names, len(card.Title))
	}
	names = min(names, c.Width()*2/5, 40) + 6
	bars := c.Width() - names - tookWidth
	if c.Width() >= roomForSummaries {
		bars = bars * 9 / 20
	} else if card, exists := p.current(); exists && c.Height() > 8 {
		c.Put(2, c.Height()-1, summary(t, card))
		c = c.Rows(0, c.Height()-1)
	}
	p.drawRows(c, p.timelineRows(), func(r row, line draw.Canvas) {
		track := line.Sub(names, 0, bars, 1)
		switch r.kind {
		case headingRow:
			stage := p.board.Stages[r.index]
			line.Put(2, 0, t.Strong.Render(draw.Brief(string(stage.Phase))))
			track.Put(0, 0, t.Border.Render("├"+strings.Repeat("─", max(bars-2, 0))+"┤"))
			line.Sub(names+bars, 0, tookWidth, 1).PutRight(0, t.Strong.Render(textfmt.Stopwatch(p.spanOf(stage.Phase, now).length)))
		case titleRow:
			card := p.board.Cards[r.index]
			line.Put(2, 0, cardSign(t, card).String()+" "+draw.Fit(draw.Brief(card.Title), names-6))
			p.drawBar(track, card, now)
			line.Sub(names+bars, 0, tookWidth, 1).PutRight(0, t.Muted.Render(p.elapsed(card, now)))
			line.Put(names+bars+tookWidth+2, 0, summary(t, card))
		}
	})
}

// drawBar draws when a card ran, with a cross at each failed check.
func (p *Panel) drawBar(track draw.Canvas, card api.Card, now time.Time) {
	if card.Began.IsZero() || card.Column == api.CardPending {
		return
	}
	t := track.Theme
	span := p.spanOf(card.Phase, now)
	width := track.Width()
	from, to := span.cell(card.Began, width), span.cell(p.end(card, now), width)
	track.Put(from, 0, cardSign(t, card).style.Render(strings.Repeat("━", max(to-from, 0)+1)))
	for _, at := range card.FailedChecks {
		track.Put(span.cell(at, width), 0, t.Bad.Render("✗"))
	}
}
