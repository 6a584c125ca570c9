package workflow

import (
	"fmt"
	"time"

	"charm.land/lipgloss/v2"

	"conduit/tui/draw"
	"conduit/wire"
)

// sign is a state's mark, which tells it apart without its colour.
type sign struct {
	mark  string
	style lipgloss.Style
}

func (s sign) String() string { return s.style.Render(s.mark) }

var columnNames = [wire.Columns]string{"Pending", "Running", "Checking", "Done", "Failed"}

func columnSign(t *draw.Theme, column wire.Column) sign {
	return [wire.Columns]sign{{"○", t.Muted}, {"●", t.Accent}, {"◐", t.Warn}, {"✓", t.Good}, {"✗", t.Bad}}[column]
}

func cardSign(t *draw.Theme, card wire.Card) sign {
	if atGate(card) {
		return sign{"◆", t.Warn}
	}
	return columnSign(t, card.Column)
}

func stateSign(t *draw.Theme, state wire.RunState) sign {
	switch state {
	case wire.RunRunning:
		return columnSign(t, wire.CardRunning)
	case wire.RunPaused:
		return sign{"‖", t.Warn}
	case wire.RunDone:
		return columnSign(t, wire.CardDone)
	case wire.RunFailed:
		return columnSign(t, wire.CardFailed)
	}
	return columnSign(t, wire.CardPending)
}

func atGate(card wire.Card) bool { return card.Worker.GateID != "" }

// number is what a card is called by: its index, or for a shaping card its phase.
func number(card wire.Card) string {
	if card.Phase != wire.PhaseWork {
		return draw.Brief(string(card.Phase))
	}
	return "#" + draw.Brief(card.ID)
}

// news returns the card's line, safe to draw, and its style.
func news(t *draw.Theme, card wire.Card) (string, lipgloss.Style) {
	switch {
	case atGate(card):
		return "needs you: " + draw.Brief(card.Worker.Question), t.Warn
	case card.Column == wire.CardFailed:
		return draw.Brief(card.Line), t.Bad
	}
	return draw.Brief(card.Line), t.Muted
}

// labels are what is out of the ordinary about a card, styled.
func labels(t *draw.Theme, card wire.Card) (all []string) {
	if card.Attempt > 1 || card.Column == wire.CardFailed && card.Attempt > 0 {
		all = append(all, t.Warn.Render(fmt.Sprintf("attempt %d/%d", card.Attempt, card.MaxAttempts)))
	}
	if card.SelfChecked {
		all = append(all, t.Warn.Italic(true).Render("self-checked"))
	}
	if card.Tag != "" {
		all = append(all, t.Accent.Render(draw.Brief(card.Tag)))
	}
	if card.Comments > 0 {
		all = append(all, t.Accent.Render(wire.Count(card.Comments, "comment")))
	}
	return all
}

// end is when a card ended, or how far it has come.
func (p *Panel) end(card wire.Card, now time.Time) time.Time {
	switch stage := p.board.Active; {
	case !card.Ended.IsZero():
		return card.Ended
	case stage.State.Finished():
		return stage.Last
	}
	return now
}

// took is how long a card has been worked on, or "".
func (p *Panel) took(card wire.Card, now time.Time) string {
	if card.Column == wire.CardPending || card.Began.IsZero() {
		return ""
	}
	return wire.Stopwatch(p.end(card, now).Sub(card.Began))
}
