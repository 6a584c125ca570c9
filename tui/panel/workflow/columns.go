package workflow

import (
	"fmt"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/tui/draw"
)

const (
	// Below narrowest cells a column, the columns are stacked.
	minColumnWidth = 15
	// From padded cells on, a card has space inside its border.
	minPaddedWidth = 22
)

// drawColumns draws only the cards that are in view, however many there are.
func (p *Panel) drawColumns(c draw.Canvas, now time.Time) {
	count := int(api.Columns)
	if len(p.columns[api.CardFailed]) == 0 {
		count--
	}
	p.narrow = c.Width() < minColumnWidth*int(api.Columns) || c.Height() < 9
	if p.narrow {
		p.drawStack(c, now)
		return
	}
	gap := 0
	if c.Width()/count > minPaddedWidth {
		gap = 1
	}
	width := (c.Width() + gap) / count
	for column := range api.Column(count) {
		x := int(column) * width
		w := width - gap
		if int(column) == count-1 {
			w = c.Width() - x
		}
		p.drawColumn(c.Sub(x, 0, w, c.Height()), column, now)
	}
}

func (p *Panel) heading(t *draw.Theme, column api.Column) string {
	n := len(p.columns[column])
	style := t.Strong
	if n == 0 {
		style = t.Muted
	}
	return columnSign(t, column).String() + " " + style.Render(columnNames[column]) + " " + t.Muted.Render(fmt.Sprint(n))
}

func (p *Panel) drawColumn(c draw.Canvas, column api.Column, now time.Time) {
	t := c.Theme
	cards := p.columns[column]
	c.Put(1, 0, p.heading(t, column))
	pad := 0
	if c.Width() >= minPaddedWidth {
		pad = 1
	}
	// The last row is for the count of what is out of sight.
	room := c.Rows(1, c.Height()-2)
	text := func(i int) []string { return cardText(t, p.board.Cards[cards[i]], c.Width()-2-2*pad, room.Height()-2) }

	top := 0
	selected := slices.Index(cards, p.at[p.selected])
	if selected >= 0 {
		top = selected
		for used := len(text(selected)) + 2; top > p.tops[column]; top-- {
			used += len(text(top-1)) + 2
			if used > room.Height() {
				break
			}
		}
	}
	p.tops[column] = top

	next := top
	for y := 0; next < len(cards); next++ {
		lines := text(next)
		if y+len(lines)+2 > room.Height() {
			break
		}
		p.drawCard(room.Rows(y, len(lines)+2), cards[next], now).Inset(pad, 0).Lines(lines)
		y += len(lines) + 2
	}
	if selected >= 0 {
		p.page = next - top
	}
	c.Put(1, c.Height()-1, t.Muted.Render(overflowText(top, len(cards)-next)))
}

func overflowText(above, below int) string {
	switch {
	case above > 0 && below > 0:
		return fmt.Sprintf("↑ %d  ↓ %d", above, below)
	case above > 0:
		return fmt.Sprintf("↑ %d more", above)
	case below > 0:
		return fmt.Sprintf("↓ %d more", below)
	}
	return ""
}

// cardText is a card's title, status and labels, in no more than height lines.
func cardText(t *draw.Theme, card api.Card, width, height int) []string {
	title := t.Strong
	most := 3
	switch card.Column {
	case api.CardPending:
		title = t.Text
		most = 1
	case api.CardDone:
		title = t.Text
		most = 2
	}
	lines := draw.Clip(draw.Wrap(title, draw.Brief(card.Title), width), 3, width)
	if line, style := statusLine(t, card); line != "" {
		lines = append(lines, draw.Clip(draw.Wrap(style, line, width), most, width)...)
	}
	var foot []string
	for _, label := range labels(t, card) {
		if n := len(foot) - 1; n >= 0 && draw.Width(foot[n]+"  "+label) <= width {
			foot[n] += "  " + label
		} else {
			foot = append(foot, label)
		}
	}
	lines = append(lines[:min(len(lines), max(height-len(foot), 1))], foot...)
	return lines[:min(len(lines), height)]
}

// drawCard draws a card's frame, and returns the inside.
func (p *Panel) drawCard(c draw.Canvas, index int, now time.Time) draw.Canvas {
	t := c.Theme
	card := p.board.Cards[index]
	selected := card.CardKey == p.selected
	border := t.Border
	name := t.Muted.Render(number(card))
	if atGate(card) || card.Column == api.CardFailed {
		border = cardSign(t, card).style
	}
	if selected {
		if !atGate(card) && card.Column != api.CardFailed {
			border = t.Accent
		}
		name = border.Bold(true).Render("▸ " + number(card))
	}
	inside := c.Box(border, selected)
	took := t.Muted.Render(p.elapsed(card, now))
	if draw.Width(name+took) > c.LabelRoom() {
		c.Label(c.Height()-1, "", took)
		took = ""
	}
	c.Label(0, name, took)
	p.makeClickable(c, index)
	return inside
}

// makeClickable lets a click choose a card, and a second open it.
func (p *Panel) makeClickable(c draw.Canvas, index int) {
	key := p.board.Cards[index].CardKey
	c.OnClick(func() tea.Cmd {
		switch {
		case p.comment != nil || p.dialog != nil:
		case p.selected == key:
			return p.openCard()
		default:
			p.selected = key
			p.chosen = true
		}
		return nil
	})
}
