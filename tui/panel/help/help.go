// Package help lists the keys that are in force, and what the signs mean.
package help

import (
	"slices"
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
	{Keys: "$", Help: "a shell, and not an agent"},
	{Keys: "✓ ✗", Help: "finished, failed: not yet seen"},
	{Keys: "✓ check", Help: "the project's check has passed"},
	{Keys: "suspended", Help: "ended with Conduit; resume it"},
	{Keys: "frozen", Help: "stopped; typing is dropped"},
	{Keys: "2 queued", Help: "messages that wait their turn"},
}

// essentials are the actions that the help opens with.
var essentials = []keymap.Action{
	keymap.NewAction, keymap.AttendAction, "next", "diff", keymap.TimelineAction, keymap.StopAction,
	keymap.ShellAction, keymap.PopupAction, "zoom", "scrollback", keymap.PaletteAction, keymap.DetachAction,
}

const (
	mode         keymap.Mode   = "help"
	searchAction keymap.Action = "help-search"
)

// Keys are the default keys of the help.
var Keys = keymap.Section{Title: "In the help", Mode: mode, Bindings: []keymap.Binding{keymap.Bind(searchAction, "/", "search the keys", "search")}}

// Panel is the help.
type Panel struct {
	host    panel.Host
	replace func(panel.Panel)
	text    widget.Text
}

// New returns the help, scrolled to its top. It calls replace to open its search in its place.
func New(host panel.Host, replace func(panel.Panel)) *Panel {
	return &Panel{host: host, replace: replace}
}

// Passive implements panel.Passive.
func (*Panel) Passive() {}

// Update implements panel.Panel. Any key that does not scroll or search closes the help.
func (p *Panel) Update(msg tea.Msg) tea.Cmd {
	_, isKey := msg.(tea.KeyPressMsg)
	switch action := widget.Action(p.host.Keys(), msg); {
	case widget.Moves(action):
		p.text.Scroll(action)
	case widget.Pressed(p.host.Keys(), mode, msg) == searchAction:
		p.replace(newSearch(p.host))
	case isKey:
		p.host.Close(p)
	}
	return nil
}

// topic is a titled part of the help.
type topic struct {
	title string
	// prefix is set if its keys follow that.
	prefix string
	rows   []keymap.Row
}

// topics puts the panels last, since each shows its own keys when it is open.
func topics(keys *keymap.Map) []topic {
	var prefixed, panels []topic
	for _, s := range keys.Sections() {
		if s.Mode == keymap.Prefixed {
			prefixed = append(prefixed, topic{s.Title, keys.Prefixes()[0], s.Rows()})
		} else {
			panels = append(panels, topic{title: s.Title, rows: s.Rows()})
		}
	}
	return slices.Concat(prefixed, []topic{{title: "On a pane", rows: legend}}, panels)
}

func (t topic) lines(theme *draw.Theme, width int) []string {
	title := theme.Strong.Render(t.title)
	if t.prefix != "" {
		title += theme.Muted.Render("  after " + t.prefix)
	}
	return append([]string{"", title}, rowLines(theme, t.rows, width)...)
}

// essentialLines spreads the essentials over the columns.
func essentialLines(t *draw.Theme, keys *keymap.Map, columns, width int) []string {
	all := topics(keys)
	var rows []keymap.Row
	for _, action := range essentials {
		for _, part := range all {
			if i := slices.IndexFunc(part.rows, func(r keymap.Row) bool { return slices.Contains(r.Actions, action) }); i >= 0 {
				rows = append(rows, keymap.Row{Keys: keys.Label(action), Help: part.rows[i].Help})
			}
		}
	}
	if len(rows) == 0 {
		return nil
	}
	var stacks [][]string
	for column := range slices.Chunk(rows, (len(rows)+columns-1)/columns) {
		stacks = append(stacks, rowLines(t, column, width))
	}
	heading := topic{title: "Start here", prefix: keys.Prefixes()[0]}.lines(t, width)[1]
	return append([]string{heading}, sideBySide(stacks, width)...)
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
	for _, t := range topics(keys) {
		shortest := 0
		for i := range stacks {
			if len(stacks[i]) < len(stacks[shortest]) {
				shortest = i
			}
		}
		stacks[shortest] = append(stacks[shortest], t.lines(c.Theme, width)...)
	}

	lines := append(essentialLines(c.Theme, keys, columns, width), "")
	lines = append(lines, draw.Wrap(c.Theme.Text, "The prefix is "+strings.Join(keys.Prefixes(), " or ")+
		"; press it twice to send it on. Every other key goes to the agent.", room)...)
	lines = append(lines, c.Theme.Rule(room))
	lines = append(lines, sideBySide(stacks, width)...)
	p.text.Draw(dialog.Draw(c, len(lines)), lines)
}

func rowLines(t *draw.Theme, rows []keymap.Row, width int) []string {
	keyWidth := 0
	for _, row := range rows {
		keyWidth = min(max(keyWidth, draw.Width(row.Keys)+2), width*2/5)
	}
	var lines []string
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
func (p *Panel) Hints() []keymap.Hint {
	return append(p.host.Keys().Hints(mode), widget.ReadingHints(p.host.Keys())...)
}
