package layout

import (
	"image"
	"slices"
)

const (
	headingHeight = 2
	// Cards share their column's height, within these bounds. If it has to scroll anyway,
	// they get scrollingCardHeight.
	minCardHeight, maxCardHeight = 6, 14
	scrollingCardHeight          = 7
	minCardWidth                 = 30
	// emptyWidth is the width of a column that has only its heading.
	emptyWidth = 14
)

// Column is one group of the board.
type Column struct {
	Heading image.Rectangle
	Cards   []Slot
}

// Cards lays groups of agents out side by side or, in a narrow area, one under another.
// Empty groups leave their room to the others. It scrolls to the focused card, so others
// may lie outside the area.
func Cards(area image.Rectangle, groups [][]string, focus string) []Column {
	filled := 0
	for _, group := range groups {
		filled += min(len(group), 1)
	}
	width := (area.Dx() - emptyWidth*(len(groups)-filled)) / max(filled, 1)
	if width < minCardWidth {
		return stackCards(area, groups, focus, filled)
	}
	columns := make([]Column, len(groups))
	x := area.Min.X
	for i, group := range groups {
		room := image.Rect(x, area.Min.Y, x+width, area.Max.Y)
		if len(group) == 0 {
			room.Max.X = x + emptyWidth
		}
		height := cardHeight(area, len(group), 1)
		columns[i] = newColumn(room, group, height)
		over := columns[i].overflow(area, focus)
		columns[i].scroll((over + height - 1) / height * height)
		x = room.Max.X
	}
	return columns
}

// stackCards gives an empty group no heading.
func stackCards(area image.Rectangle, groups [][]string, focus string, filled int) []Column {
	columns := make([]Column, len(groups))
	height := cardHeight(area, len(slices.Concat(groups...)), filled)
	room := area
	over := 0
	for i, group := range groups {
		if len(group) > 0 {
			columns[i] = newColumn(room, group, height)
			room.Min.Y += headingHeight + len(group)*height
			over += columns[i].overflow(area, focus)
		}
	}
	for i := range columns {
		columns[i].Heading = columns[i].Heading.Add(Up.Mul(over))
		columns[i].scroll(over)
	}
	return columns
}

// cardHeight shares an area's height among cards, under so many headings.
func cardHeight(area image.Rectangle, cards, headings int) int {
	height := min((area.Dy()-headings*headingHeight)/max(cards, 1), maxCardHeight)
	if height < minCardHeight {
		height = scrollingCardHeight
	}
	return clamp(height, 1, area.Dy()-headingHeight)
}

// newColumn starts at the top of room, and may run past its bottom.
func newColumn(room image.Rectangle, agents []string, height int) Column {
	y := room.Min.Y + headingHeight
	c := Column{Heading: image.Rect(room.Min.X, room.Min.Y, room.Max.X, y)}
	for _, id := range agents {
		c.Cards = append(c.Cards, Slot{id, image.Rect(room.Min.X, y, room.Max.X, y+height)})
		y += height
	}
	return c
}

// overflow is how far an agent's card, if it is in this column, reaches below an area.
func (c Column) overflow(area image.Rectangle, agent string) int {
	if i := slices.IndexFunc(c.Cards, func(s Slot) bool { return s.Agent == agent }); i >= 0 {
		return max(c.Cards[i].Area.Max.Y-area.Max.Y, 0)
	}
	return 0
}

func (c Column) scroll(rows int) {
	for i := range c.Cards {
		c.Cards[i].Area = c.Cards[i].Area.Add(Up.Mul(rows))
	}
}
