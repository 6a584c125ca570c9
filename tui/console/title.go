package console

import (
	"github.com/charmbracelet/x/ansi"

	"conduit/internal/textfmt"
)

const (
	pushTitle = "\x1b[22;2t"
	// A terminal that keeps no stack of titles takes an empty one as its default.
	popTitle = "\x1b]2;\x1b\\" + "\x1b[23;2t"
)

// SetTitle shows a title in place of the person's own, which "" brings back.
func (c *Console) SetTitle(title string) {
	set := "\x1b]2;" + textfmt.VisibleLine(title) + "\x1b\\"
	switch {
	case title == c.title:
	case title == "":
		c.Write(popTitle)
	case c.title == "":
		c.Write(pushTitle + set)
	default:
		c.Write(set)
	}
	c.title = title
}

// Ring sounds the bell.
func (c *Console) Ring() { c.Write(string(rune(ansi.BEL))) }

// HasTitle reports whether a title is shown in place of the person's own.
func (c *Console) HasTitle() bool { return c.title != "" }
