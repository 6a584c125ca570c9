package widget

import (
	"image/color"

	"conduit/tui/draw"
)

// Cache spares each repaint from laying long text out again.
type Cache[T any] struct {
	value T
	valid bool
	width int
	ink   color.Color
}

// Drop says that the text has changed.
func (k *Cache[T]) Drop() { k.valid = false }

// Get returns the text as laid out for the width and theme of c.
func (k *Cache[T]) Get(c draw.Canvas, layOut func(t *draw.Theme, width int) T) T {
	if ink := c.Theme.Accent.GetForeground(); !k.valid || k.width != c.Width() || k.ink != ink {
		*k = Cache[T]{layOut(c.Theme, c.Width()), true, c.Width(), ink}
	}
	return k.value
}
