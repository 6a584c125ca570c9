package harness

import (
	"fmt"
	"image"
	"image/color"
	"slices"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
)

// Mirror is one program run twice at one size, in a pane of Conduit's TUI and in
// plain tmux, to see that it looks and types the same in both.
type Mirror struct {
	// Backgrounds has Agree compare the background of blanks too, up to each row's last character.
	Backgrounds bool

	s               *Sandbox
	inside, outside *Terminal
	pane            image.Rectangle
}

// Mirror starts the command as an agent of the kind, and again outside Conduit.
// Unless the kind is exec, the command's first word is the kind's own program.
func (s *Sandbox) Mirror(kind string, command ...string) *Mirror {
	s.t.Helper()
	const cols, rows = 130, 36
	s.TerminalColors("#d8dae0", "#16181d")
	pane, terminfo := s.probe(cols, rows)
	m := &Mirror{s: s, pane: pane}
	args := command
	if kind != "exec" {
		args = command[1:]
	}
	size := fmt.Sprintf("%dx%d", m.pane.Dx(), m.pane.Dy())
	m.inside = s.Attach(cols, rows, "attach", s.Must(append([]string{"new", kind, "--size", size, "--"}, args...)...))
	// Some programs use fewer colours when they know that they are in tmux.
	outside := []string{"env", "-u", "TMUX", "-u", "TERM_PROGRAM", "TERM=" + terminfo}
	m.outside = s.Terminal(m.pane.Dx(), m.pane.Dy(), append(outside, command...)...)
	return m
}

// probe finds where the TUI puts a lone pane, and what its TERM is.
func (s *Sandbox) probe(cols, rows int) (area image.Rectangle, terminfo string) {
	s.t.Helper()
	probe := s.StandIn("probe", "--size", "7x7")
	term := s.Attach(cols, rows, "attach", probe.Name)
	probe.Print("origin")
	x, y := term.Find("origin")
	width, height := probe.Size()
	terminfo = probe.Run(`printf %s "$TERM"`).Stdout
	term.Close()
	s.Must("rm", "--force", probe.Name)
	return image.Rect(x, y, x+width, y+height), terminfo
}

// Size returns the size that the stand-in's terminal has now.
func (a *StandIn) Size() (cols, rows int) {
	a.s.t.Helper()
	_, err := fmt.Sscan(a.Run("stty size </dev/tty").Stdout, &rows, &cols)
	a.s.Check(err)
	return cols, rows
}

// Inside is the terminal that shows Conduit.
func (m *Mirror) Inside() *Terminal { return m.inside }

// Keys presses the keys in both terminals.
func (m *Mirror) Keys(keys ...string) {
	m.s.t.Helper()
	m.inside.Keys(keys...)
	m.outside.Keys(keys...)
}

// Press presses one key in each terminal, and waits for that to change its look.
func (m *Mirror) Press(key string) {
	m.s.t.Helper()
	for _, term := range []*Terminal{m.inside, m.outside} {
		before := term.Styled()
		term.Keys(key)
		m.s.Until(key+" changes the screen", func() bool { return term.Styled() != before })
	}
}

// WaitFor waits for both terminals to show the texts.
func (m *Mirror) WaitFor(texts ...string) {
	m.s.t.Helper()
	m.inside.WaitFor(texts...)
	m.outside.WaitFor(texts...)
}

// Paste pastes into both terminals.
func (m *Mirror) Paste(text string) {
	m.s.t.Helper()
	m.inside.Paste(text)
	m.outside.Paste(text)
}

// Agree waits until both show the texts, and agree in every character, its
// colours and attributes, and the cursor.
func (m *Mirror) Agree(texts ...string) {
	m.s.t.Helper()
	m.AgreeFrom(0, texts...)
}

// AgreeFrom is Agree for the rows from this one down.
func (m *Mirror) AgreeFrom(row int, texts ...string) {
	m.s.t.Helper()
	m.WaitFor(texts...)
	area := m.pane
	area.Min.Y += row
	var inside, outside []string
	if eventually(func() bool {
		inside = m.inside.describe(area, m.Backgrounds)
		outside = m.outside.describe(area.Sub(m.pane.Min), m.Backgrounds)
		return slices.Equal(inside, outside)
	}) {
		return
	}
	for i := range inside {
		if inside[i] != outside[i] {
			m.s.t.Fatalf("with %q showing, Conduit has %s where tmux has %s", texts, inside[i], outside[i])
		}
	}
}

// describe puts each cell of an area into words, and then the cursor.
func (term *Terminal) describe(area image.Rectangle, backgrounds bool) []string {
	term.s.t.Helper()
	styled := uv.NewStyledString(term.Styled())
	screen := uv.NewScreenBuffer(max(styled.UnicodeWidth(), area.Max.X), area.Max.Y)
	screen.Method = ansi.GraphemeWidth
	styled.Draw(screen, screen.Bounds())

	var cells []string
	for y := range area.Dy() {
		end := area.Dx()
		for end > 0 && strings.TrimSpace(screen.CellAt(area.Min.X+end-1, area.Min.Y+y).Content) == "" {
			end--
		}
		for x := range area.Dx() {
			cell := screen.CellAt(area.Min.X+x, area.Min.Y+y)
			look := "a blank"
			// A blank's style depends on how it was erased: see Styled.
			if style := cell.Style; strings.TrimSpace(cell.Content) != "" {
				look = fmt.Sprintf("%q in %s on %s, attributes %b, underline %d", cell.Content, name(style.Fg), name(style.Bg), style.Attrs, style.Underline)
			} else if backgrounds && x < end && cell.Content != "" {
				look = fmt.Sprintf("a blank on %s, reversed: %t", name(style.Bg), style.Attrs&uv.AttrReverse != 0)
			}
			cells = append(cells, fmt.Sprintf("%s at %d,%d", look, x, y))
		}
	}
	if x, y, visible := term.Cursor(); visible {
		return append(cells, fmt.Sprintf("the cursor at %d,%d", x-area.Min.X, y-area.Min.Y))
	}
	return append(cells, "no cursor")
}

func name(c color.Color) string {
	switch c.(type) {
	case nil:
		return "the default"
	case ansi.BasicColor, ansi.IndexedColor:
		return fmt.Sprintf("colour %d", c)
	}
	return fmt.Sprint(color.RGBAModel.Convert(c))
}
