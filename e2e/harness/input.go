package harness

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Keys presses keys, by tmux's names for them: "C-b", "Enter", "y".
func (term *Terminal) Keys(keys ...string) {
	term.s.t.Helper()
	keys = slices.Clone(keys)
	for i, key := range keys {
		// A last semicolon would end the tmux command.
		if head, found := strings.CutSuffix(key, ";"); found {
			keys[i] = head + `\;`
		}
	}
	term.Tmux(append([]string{"send-keys", "--"}, keys...)...)
}

// Type sends exactly these bytes: text, or a key's own sequence.
func (term *Terminal) Type(text string) {
	term.s.t.Helper()
	for chunk := range slices.Chunk([]byte(text), 500) {
		term.Tmux(append([]string{"send-keys", "-H"}, strings.Fields(fmt.Sprintf("% x", chunk))...)...)
	}
}

// Paste pastes as a terminal does: newlines as returns, in brackets if asked for.
func (term *Terminal) Paste(text string) {
	term.s.t.Helper()
	term.s.Write(term.socket+".paste", text)
	term.Tmux("load-buffer", "-b", "paste", term.socket+".paste", ";", "paste-buffer", "-dp", "-b", "paste")
}

// Click presses and releases the left button on a cell.
func (term *Terminal) Click(x, y int) {
	term.s.t.Helper()
	term.Type(ansi.MouseSgr(leftButton, x, y, false) + ansi.MouseSgr(leftButton, x, y, true))
}

// Drag holds the left button from one cell to another.
func (term *Terminal) Drag(x, y, toX, toY int) {
	term.s.t.Helper()
	term.Type(ansi.MouseSgr(leftButton, x, y, false) + ansi.MouseSgr(leftButton|moving, toX, toY, false) + ansi.MouseSgr(leftButton, toX, toY, true))
}

// Wheel turns the wheel over a cell: up for negative notches, down for positive.
func (term *Terminal) Wheel(x, y, notches int) {
	term.s.t.Helper()
	button := byte(wheelDown)
	if notches < 0 {
		button = wheelUp
		notches = -notches
	}
	term.Type(strings.Repeat(ansi.MouseSgr(button, x, y, false), notches))
}

// Button codes of an SGR mouse report.
const (
	leftButton = 0
	moving     = 32
	wheelUp    = 64
	wheelDown  = 65
)
