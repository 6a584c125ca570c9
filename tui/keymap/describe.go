package keymap

import (
	"fmt"
	"slices"
	"strings"
)

// Hint is a key and a word for what it does.
type Hint struct{ Key, Does string }

// Row is one line of the help.
type Row struct {
	Keys    string
	Help    string
	Hint    string
	Actions []Action
	// first is Keys without the alternatives.
	first string
}

// Sections returns the bindings in force.
func (m *Map) Sections() []Section { return m.sections }

// Key returns what to press for an action, the prefix included, or "" if it has
// no key.
func (m *Map) Key(action Action) string {
	for _, section := range m.sections {
		for _, b := range section.Bindings {
			switch {
			case b.Action != action || len(b.Keys) == 0:
			case section.Mode == Prefixed:
				return m.prefix[0] + " " + b.Keys[0]
			default:
				return b.Keys[0]
			}
		}
	}
	return ""
}

// Hint describes one action in the caller's words.
func (m *Map) Hint(action Action, does string) Hint { return Hint{m.Key(action), does} }

// Pair describes two opposite actions at once, leaving out one that has no key.
func (m *Map) Pair(a, b Action, does string) Hint {
	keys := slices.DeleteFunc([]string{m.Key(a), m.Key(b)}, func(key string) bool { return key == "" })
	return Hint{strings.Join(keys, "/"), does}
}

// Hints returns the hint bar of a mode.
func (m *Map) Hints(mode Mode) []Hint {
	var hints []Hint
	for _, section := range m.sections {
		for _, row := range section.Rows() {
			if section.Mode == mode && row.Hint != "" {
				hints = append(hints, Hint{row.first, row.Hint})
			}
		}
	}
	return hints
}

// Rows returns the section's lines of help.
func (s Section) Rows() []Row {
	var rows []Row
	for rest := s.Bindings; len(rest) > 0; {
		row := Row{Help: rest[0].Help, Hint: rest[0].Hint}
		// layers[i] holds the i-th alternative key of every action in the row.
		var layers [][]string
		for ; len(rest) > 0 && rest[0].Help == row.Help; rest = rest[1:] {
			row.Actions = append(row.Actions, rest[0].Action)
			for i, key := range rest[0].Keys {
				if i == len(layers) {
					layers = append(layers, nil)
				}
				layers[i] = append(layers[i], key)
			}
		}
		labels := make([]string, len(layers))
		for i, layer := range layers {
			labels[i] = abbreviate(layer)
		}
		if len(labels) > 0 {
			row.Keys = strings.Join(labels, " or ")
			row.first = labels[0]
			rows = append(rows, row)
		}
	}
	return rows
}

func abbreviate(keys []string) string {
	held := strings.TrimSuffix(keys[0], "left")
	if slices.Equal(keys, []string{held + "left", held + "down", held + "up", held + "right"}) {
		return held + "arrows"
	}
	return strings.Replace(strings.Join(keys, " "), "1 2 3 4 5 6 7 8 9", "1-9", 1)
}

// Markdown returns the keys for the manual: a table of those that follow the
// prefix, and a list for each panel.
func (m *Map) Markdown() string {
	var table, lists strings.Builder
	table.WriteString("| After the prefix | Does | Action |\n|---|---|---|\n")
	for _, section := range m.sections {
		if section.Mode != Prefixed {
			fmt.Fprintf(&lists, "### %s\n\n", section.Title)
		}
		for _, row := range section.Rows() {
			keys := strings.ReplaceAll(row.Keys, " or ", "`, `")
			if section.Mode == Prefixed {
				fmt.Fprintf(&table, "| `%s` | %s | %s |\n", keys, row.Help, quoteActions(row.Actions))
			} else {
				fmt.Fprintf(&lists, "- `%s`: %s (%s)\n", keys, row.Help, quoteActions(row.Actions))
			}
		}
		if section.Mode != Prefixed {
			lists.WriteString("\n")
		}
	}
	return table.String() + "\n" + lists.String()
}

// quoteActions names a row's actions, and a numbered series by its ends.
func quoteActions(actions []Action) string {
	names := make([]string, len(actions))
	for i, action := range actions {
		names[i] = "`" + string(action) + "`"
	}
	if len(names) > 2 && strings.HasSuffix(names[0], "-1`") {
		return names[0] + " to " + names[len(names)-1]
	}
	return strings.Join(names, ", ")
}

// Label returns the keys on an action's row of the help, without the prefix.
func (m *Map) Label(action Action) string {
	for _, section := range m.sections {
		if !slices.ContainsFunc(section.Bindings, func(b Binding) bool { return b.Action == action }) {
			continue // to make its rows takes long, and this is asked for each hint of each picture
		}
		for _, row := range section.Rows() {
			if slices.Contains(row.Actions, action) {
				return row.first
			}
		}
	}
	return ""
}
