// Package help lists the keys that are in force, and what the signs mean.
package help

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"conduit/tui/draw"
	"conduit/tui/keymap"
	"conduit/tui/panel"
	"conduit/tui/widget"
)

const (
	minColumnWidth, maxColumnWidth = 35, 52
	gutter                         = 3
)

// legend explains the words on a pane's border.
var legend = []keymap.Row{
	{Keys: "hook guard", Help: "held before a command runs"},
	{Keys: "screen guard", Help: "frozen when it prints one"},
	{Keys: "idle?", Help: "a state guessed from output"},
	{Keys: "✓ ✗", Help: "finished, failed: not yet seen"},
	{Keys: "✓ check", Help: "the project's check has passed"},
	{Keys: "suspended", Help: "ended with Conduit; resume it"},
	{Keys: "frozen", Help: "stopped; typing is dropped"},
	{Keys: "2 queued", Help: "messages that wait their turn"},
}

// Panel is the help.
type Panel struct {
	host panel.Host
	text widget.Text
}

// New returns the help, scrolled to its top.
func New(host panel.Host) *Panel { return &Panel{host: host} }

// Passive implements panel.Passive.
func (*Panel) Passive() {}

// Update implements panel.Panel. Any key that does not scroll closes the help.
func (p *Panel) Update(msg tea.Msg) tea.Cmd {
	switch action := widget.Action(p.host.Keys(), msg); action {
	case widget.Up, widget.Down, widget.PageUp, widget.PageDown:
		p.text.Scroll(action)
	default:
		if _, key := msg.(tea.KeyPressMsg); key {
			p.host.Close(p)
		}
	}
	return nil
}

// Draw implements panel.Panel.
func (p *Panel) Draw(c draw.Canvas) {
	dialog := widget.Dialog{Title: "Keys", Width: 3*(maxColumnWidth+gutter) - gutter}
	room := dialog.Room(c)
	keys := p.host.Keys()
	columns := min(max((room+gutter)/(minColumnWidth+gutter), 1), max(room/maxColumnWidth+1, 2), 3)
	width := (room+gutter)/columns - gutter

	// Each section goes to the column that is shortest so far.
	stacks := make([][]string, columns)
	add := func(title string, rows []keymap.Row) {
		shortest := 0
		for i := range stacks {
			if len(stacks[i]) < len(stacks[shortest]) {
				shortest = i
			}
		}
		stacks[shortest] = append(stacks[shortest], section(c.Theme, title, rows, width)...)
	}
	for _, s := range keys.Sections() {
		if s.Mode == keymap.Prefixed {
			add(c.Theme.Strong.Render(s.Title)+c.Theme.Muted.Render("  after "+keys.Prefixes()[0]), s.Rows())
		}
	}
	// The panels come last, since each shows its own keys when it is open.
	add(c.Theme.Strong.Render("On a pane"), legend)
	for _, s := range keys.Sections() {
		if s.Mode != keymap.Prefixed {
			add(c.Theme.Strong.Render(s.Title), s.Rows())
		}
	}

	lines := draw.Wrap(c.Theme.Text, "The prefix is "+strings.Join(keys.Prefixes(), " or ")+
		"; press it twice to send it on. Every other key goes to the agent.", room)
	lines = append(lines, sideBySide(stacks, width)...)
	p.text.Draw(dialog.Draw(c, len(lines)), lines)
}

func section(t *draw.Theme, title string, rows []keymap.Row, width int) []string {
	keyWidth := 0
	for _, row := range rows {
		keyWidth = min(max(keyWidth, draw.Width(row.Keys)+2), width*2/5)
	}
	lines := []string{"", title}
	for _, row := range rows {
		keys := draw.Wrap(t.Accent, row.Keys, keyWidth-1)
		help := draw.Wrap(t.Text, row.Help, width-keyWidth)
		for i := range max(len(keys), len(help)) {
			lines = append(lines, draw.Pad(line(keys, i), keyWidth)+line(help, i))
		}
	}
	return lines
}

func sideBySide(stacks [][]string, width int) []string {
	left := stacks[0]
	if len(stacks) == 1 {
		return left
	}
	right := sideBySide(stacks[1:], width)
	lines := make([]string, max(len(left), len(right)))
	for i := range lines {
		lines[i] = draw.Pad(line(left, i), width+gutter) + line(right, i)
	}
	return lines
}

func line(lines []string, i int) string {
	if i < len(lines) {
		return lines[i]
	}
	return ""
}

// Hints implements panel.Panel.
func (p *Panel) Hints() []keymap.Hint { return widget.ReadingHints(p.host.Keys()) }
