package diff

import (
	"image/color"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/colorprofile"
	uv "github.com/charmbracelet/ultraviolet"

	"conduit/tui/draw"
	"conduit/tui/highlight"
)

// look is how one kind of row is drawn.
type look struct {
	// text has the style of each class of token.
	text [highlight.Classes]uv.Style
	// tint is behind the row, and strong behind its changed words. With no strong those
	// are underlined.
	tint, strong color.Color
}

// uniform has one style for all of a row.
func uniform(style lipgloss.Style) (l look) {
	var cell uv.Style
	if _, none := style.GetForeground().(lipgloss.NoColor); !none {
		cell.Fg = style.GetForeground()
	}
	if style.GetBold() {
		cell.Attrs |= uv.AttrBold
	}
	if style.GetFaint() {
		cell.Attrs |= uv.AttrFaint
	}
	for class := range l.text {
		l.text[class] = cell
	}
	return l
}

func signStyle(t *draw.Theme, sign byte) lipgloss.Style {
	switch sign {
	case '+':
		return t.Good
	case '-':
		return t.Bad
	}
	return t.Text
}

// codeLook shows a line's sign by a tint, which leaves the text's colours to its syntax.
// Under 256 colours there is no tint to be had, so the text takes the sign's colour.
func codeLook(t *draw.Theme, sign byte) look {
	if t.Profile < colorprofile.ANSI256 {
		return uniform(signStyle(t, sign))
	}
	pick := func(onLight, onDark string) color.Color {
		return lipgloss.LightDark(t.Dark)(lipgloss.Color(onLight), lipgloss.Color(onDark))
	}
	var l look
	if sign != ' ' {
		// The terminal's own colour would be lost on the tint if Dark were a wrong guess.
		l.text[highlight.Plain].Fg = pick("#24292f", "#dfe2ea")
	}
	l.text[highlight.Keyword].Fg = pick("#7c3aad", "#d2a8ff")
	l.text[highlight.Name].Fg = pick("#1f55c4", "#8cb8ff")
	l.text[highlight.String].Fg = pick("#0a6b72", "#86d9d0")
	l.text[highlight.Number].Fg = pick("#8f5200", "#f0b866")
	l.text[highlight.Comment].Fg = pick("#59606d", "#aeb5c5")
	// Of 256 colours, the nearest to a pale or a dark tint would be a grey.
	switch exact := t.Profile == colorprofile.TrueColor; {
	case sign == '+' && exact:
		l.tint, l.strong = pick("#e3f8e7", "#17301f"), pick("#abe9b9", "#1f5029")
	case sign == '-' && exact:
		l.tint, l.strong = pick("#ffebe9", "#3a1d22"), pick("#ffc0bd", "#722a33")
	case sign == '+':
		l.tint, l.strong = pick("194", "22"), pick("157", "28")
	case sign == '-':
		l.tint, l.strong = pick("224", "52"), pick("217", "88")
	}
	return l
}

// mark is all that is highlighted at one byte.
type mark struct {
	class          highlight.Class
	changed, found bool
}

func (l *look) style(m mark) uv.Style {
	style := l.text[m.class]
	switch {
	case m.found:
		style = uv.Style{Attrs: uv.AttrReverse}
	case m.changed && l.strong != nil:
		style.Bg = l.strong
	case m.changed:
		style.Underline = uv.UnderlineSingle
	}
	return style
}
