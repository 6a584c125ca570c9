package help

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"conduit/tui/draw"
	"conduit/tui/keymap"
	"conduit/tui/panel"
	"conduit/tui/widget"
)

// search is the help, narrowed by what is typed. It is not panel.Passive, since a letter
// that is meant for it could decide a gate.
type search struct {
	host  panel.Host
	query *widget.Field
	text  widget.Text
}

func newSearch(host panel.Host) *search {
	return &search{host: host, query: widget.NewField("Find  ", "a key, or what it does")}
}

// Update implements panel.Panel.
func (s *search) Update(msg tea.Msg) tea.Cmd {
	switch action := widget.Action(s.host.Keys(), msg); {
	case action == widget.Cancel:
		s.host.Close(s)
	case widget.Moves(action):
		s.text.Scroll(action)
	default:
		s.query.Update(msg)
		s.text.Show(0)
	}
	return nil
}

// matches reports whether a row has every word. One character stands for that key.
func matches(title string, row keymap.Row, words []string) bool {
	if len(words) == 1 && len(words[0]) == 1 {
		return slices.Contains(strings.Fields(row.Keys), words[0])
	}
	text := strings.ToLower(fmt.Sprint(title, " ", row.Keys, " ", row.Help, " ", row.Actions))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, strings.ToLower(word)) })
}

// Draw implements panel.Panel.
func (s *search) Draw(c draw.Canvas) {
	dialog := widget.Dialog{Title: "Keys", Width: 76}
	words := strings.Fields(s.query.Value())
	var lines []string
	for _, t := range topics(s.host.Keys()) {
		t.rows = slices.DeleteFunc(slices.Clone(t.rows), func(row keymap.Row) bool { return !matches(t.title, row, words) })
		if len(t.rows) > 0 {
			lines = append(lines, t.lines(c.Theme, dialog.Room(c))...)
		}
	}
	if len(lines) == 0 {
		lines = []string{"", c.Theme.Muted.Render("Nothing matches.")}
	}
	inside := dialog.Draw(c, min(c.Height(), 24))
	s.query.Draw(inside, true)
	s.text.Draw(inside.Rows(1, inside.Height()), lines)
}

// Hints implements panel.Panel.
func (s *search) Hints() []keymap.Hint { return widget.ReadingHints(s.host.Keys()) }
