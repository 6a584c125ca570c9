package layout

import (
	"image"
	"slices"
)

const (
	headingHeight = 2
	cardHeight    = 5
	minCardWidth  = 19
)

// Column is one group of the board.
type Column struct {
	Heading image.Rectangle
	Cards   []Slot
}

// Cards lays groups of agents out side by side or, in a narrow area, one under
// another. It scrolls to the focused card, so others may lie outside the area.
func Cards(area image.Rectangle, groups [][]string, focus string) []Column {
	columns := make([]Column, len(groups))
	beside := area.Dx() >= minCardWidth*len(groups)
	y := area.Min.Y
	for i, group := range groups {
		left, right := area.Min.X, area.Max.X
		if beside {
			left, right = left+area.Dx()*i/len(groups), left+area.Dx()*(i+1)/len(groups)
			y = area.Min.Y
		}
		columns[i].Heading = image.Rect(left, y, right, y+headingHeight)
		y += headingHeight
		for _, id := range group {
			columns[i].Cards = append(columns[i].Cards, Slot{id, image.Rect(left, y, right, y+cardHeight)})
			y += cardHeight
		}
	}
	for i, group := range groups {
		at := slices.Index(group, focus)
		if at < 0 {
			continue
		}
		over := max(columns[i].Cards[at].Area.Max.Y-area.Max.Y, 0)
		if beside {
			columns[i].scroll((over + cardHeight - 1) / cardHeight * cardHeight)
			continue
		}
		for j := range columns {
			columns[j].Heading = columns[j].Heading.Add(Up.Mul(over))
			columns[j].scroll(over)
		}
	}
	return columns
}

func (c Column) scroll(rows int) {
	for i := range c.Cards {
		c.Cards[i].Area = c.Cards[i].Area.Add(Up.Mul(rows))
	}
}
