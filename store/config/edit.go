package config

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"conduit/store"
)

// Table is one table of an array to write.
type Table[T any] struct {
	Value T
	// OldIndex is its index in the file as it was, or -1 if it is new.
	OldIndex int
}

// SaveProviders replaces the [[providers]] tables of a settings file, and keeps its comments.
func SaveProviders(path string, tables []Table[Provider]) error {
	return saveTables(path, "providers", tables, func(c Config) []Provider { return c.Providers })
}

// saveTables replaces the array of tables with that name. field picks it from the settings.
func saveTables[T any](path, name string, tables []Table[T], field func(Config) []T) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target // a link into the person's dotfiles stays a link
	}
	old, err := store.ReadText(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	text := rewriteTables(strings.ReplaceAll(string(old), "\r\n", "\n"), name, tables)
	if strings.Contains(string(old), "\r\n") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	var written Config
	err = DecodeTOML(path, []byte(text), &written)
	same := func(value T, t Table[T]) bool {
		return slices.Equal(assignments(value), assignments(t.Value))
	}
	if err != nil || !slices.EqualFunc(field(written), tables, same) {
		return errors.New(path + " does not write them as [[" + name + "]] tables; edit it by hand")
	}
	return store.WriteFile(path, []byte(text))
}

// tableText is one table of an array, split so that its values can change while its
// comments and spacing stay.
type tableText struct {
	// before is the text since the last table, and lead the comment directly above this one.
	before, lead, header string
	entries              []entryText
}

// entryText is an assignment, with the comments over it and the rest of its line.
type entryText struct{ commentsAbove, key, assignment, rest string }

// cutTables splits text, which ends in a newline, into the tables with that name and a tail.
func cutTables(text, name string) (tables []tableText, tail string) {
	var parser unstable.Parser
	parser.Reset([]byte(text))
	lineEnd := func(at int) int { return at + strings.IndexByte(text[at:], '\n') + 1 }
	taken := 0
	inside := false
	for parser.NextExpression() {
		node := parser.Expression()
		keys := node.Key()
		keys.Next()
		key := keys.Node()
		if node.Kind != unstable.KeyValue {
			inside = node.Kind == unstable.ArrayTable && string(key.Data) == name
			if inside {
				start, end := strings.LastIndexByte(text[:key.Raw.Offset], '\n')+1, lineEnd(int(key.Raw.Offset))
				before, lead := cutLead(text[taken:start], taken == 0)
				tables = append(tables, tableText{before: before, lead: lead, header: text[start:end]})
				taken = end
			}
		} else if inside {
			start, end := int(node.Raw.Offset), int(node.Raw.Offset+node.Raw.Length)
			table := &tables[len(tables)-1]
			table.entries = append(table.entries, entryText{text[taken:start], string(key.Data), text[start:end], text[end:lineEnd(end)]})
			taken = lineEnd(end)
		}
	}
	return tables, text[taken:]
}

// cutLead splits the trailing comment lines from text. A comment at the very start of the
// file is not a table's, and stays in before.
func cutLead(text string, opensFile bool) (before, lead string) {
	lines := slices.Collect(strings.Lines(text))
	i := len(lines)
	for i > 0 && strings.HasPrefix(strings.TrimSpace(lines[i-1]), "#") {
		i--
	}
	if i == 0 && opensFile {
		return text, ""
	}
	return strings.Join(lines[:i], ""), strings.Join(lines[i:], "")
}

func assignments[T any](value T) []string {
	text, _ := toml.Marshal(value) // strings and bools
	return strings.Split(strings.TrimSpace(string(text)), "\n")
}

// withValues returns the table's text with other values.
func withValues[T any](t tableText, value T) string {
	var text strings.Builder
	text.WriteString(t.lead + t.header)
	wanted := assignments(value)
	for _, e := range t.entries {
		var old T
		_ = toml.Unmarshal([]byte(e.assignment), &old) // the whole file has been read
		i := slices.IndexFunc(wanted, func(line string) bool { return strings.HasPrefix(line, e.key+" ") })
		text.WriteString(e.commentsAbove)
		switch {
		case i < 0:
			text.WriteString(strings.TrimLeft(e.rest, " \t\n"))
			continue
		case slices.Contains(assignments(old), wanted[i]):
			text.WriteString(e.assignment + e.rest)
		default:
			text.WriteString(wanted[i] + e.rest)
		}
		wanted = slices.Delete(wanted, i, i+1)
	}
	for _, line := range wanted {
		text.WriteString(line + "\n")
	}
	return text.String()
}

// rewriteTables puts the tables where the old ones stood, each with its own
// comments, and leaves everything else as it is.
func rewriteTables[T any](text, name string, tables []Table[T]) string {
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	old, tail := cutTables(text, name)
	var out strings.Builder
	if old == nil {
		out.WriteString(tail)
		tail = ""
	}
	for i := range max(len(old), len(tables)) {
		if i < len(old) {
			out.WriteString(old[i].before)
			if !slices.ContainsFunc(tables, func(t Table[T]) bool { return t.OldIndex == i }) {
				out.WriteString(old[i].lead) // it may be about more than the table that goes
			}
		} else if out.Len() > 0 && !strings.HasSuffix(out.String(), "\n\n") {
			out.WriteString("\n")
		}
		if i < len(tables) {
			table := tableText{header: "[[" + name + "]]\n"}
			if was := tables[i].OldIndex; was >= 0 && was < len(old) {
				table = old[was]
			}
			out.WriteString(withValues(table, tables[i].Value))
		}
	}
	return out.String() + tail
}
