package workflow

import (
	"fmt"
	"time"

	"charm.land/lipgloss/v2"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/tui/draw"
)

// sign is a state's mark, which tells it apart without its colour.
type sign struct {
	mark  string
	style lipgloss.Style
}

func (s sign) String() string { return s.style.Render(s.mark) }

var columnNames = [api.Columns]string{"Pending", "Running", "Checking", "Done", "Failed"}

func columnSign(t *draw.Theme, column api.Column) sign {
	return [api.Columns]sign{{"○", t.Muted}, {"●", t.Accent}, {"◐", t.Warn}, {"✓", t.Good}, {"✗", t.Bad}}[column]
}

func cardSign(t *draw.Theme, card api.Card) sign {
	if atGate(card) {
		return sign{"◆", t.Warn}
	}
	return columnSign(t, card.Column)
}

func stateSign(t *draw.Theme, state api.RunState) sign {
	switch state {
	case api.RunRunning:
		return columnSign(t, api.CardRunning)
	case api.RunPaused:
		return sign{"‖", t.Warn}
	case api.RunDone:
		return columnSign(t, api.CardDone)
	case api.RunFailed:
		return columnSign(t, api.CardFailed)
	}
	return columnSign(t, api.CardPending)
}

func atGate(card api.Card) bool { return card.Worker.GateID != "" }

// number is what a card is called by: its index, or for a shaping card its phase.
func number(card api.Card) string {
	if card.Phase != api.PhaseWork {
		return draw.Brief(string(card.Phase))
	}
	return "#" + draw.Brief(card.ID)
}

// statusLine returns the card's latest status, safe to draw, and its style.
func statusLine(t *draw.Theme, card api.Card) (string, lipgloss.Style) {
	switch {
	case atGate(card):
		return "needs you: " + draw.Brief(card.Worker.Question), t.Warn
	case card.Column == api.CardFailed:
		return draw.Brief(card.Line), t.Bad
	}
	return draw.Brief(card.Line), t.Muted
}

// labels are what is out of the ordinary about a card, styled.
func labels(t *draw.Theme, card api.Card) (all []string) {
	if card.Attempt > 1 || card.Column == api.CardFailed && card.Attempt > 0 {
		all = append(all, t.Warn.Render(fmt.Sprintf("attempt %d/%d", card.Attempt, card.MaxAttempts)))
	}
	if card.SelfChecked {
		all = append(all, t.Warn.Italic(true).Render("self-checked"))
	}
	if card.Tag != "" {
		all = append(all, t.Accent.Render(draw.Brief(card.Tag)))
	}
	if card.Comments > 0 {
		all = append(all, t.Accent.Render(textfmt.Count(card.Comments, "comment")))
	}
	return all
}

// end is when a card ended, or how far it has come.
func (p *Panel) end(card api.Card, now time.Time) time.Time {
	switch stage := p.board.Active; {
	case !card.Ended.IsZero():
		return card.Ended
	case stage.State.Finished():
		return stage.Last
	}
	return now
}

// elapsed is how long a card has been worked on, or "".
func (p *Panel) elapsed(card api.Card, now time.Time) string {
	if card.Column == api.CardPending || card.Began.IsZero() {
		return ""
	}
	return textfmt.Stopwatch(p.end(card, now).Sub(card.Began))
}
