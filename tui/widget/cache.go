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
	color color.Color
}

// Invalidate says that the text has changed.
func (k *Cache[T]) Invalidate() { k.valid = false }

// Get returns the text as laid out for the width and theme of c.
func (k *Cache[T]) Get(c draw.Canvas, layOut func(t *draw.Theme, width int) T) T {
	if color := c.Theme.Accent.GetForeground(); !k.valid || k.width != c.Width() || k.color != color {
		*k = Cache[T]{layOut(c.Theme, c.Width()), true, c.Width(), color}
	}
	return k.value
}
