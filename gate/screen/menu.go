package screen

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// menu is a list of options, one of them marked, that arrows move through.
type menu struct {
	start, end int // its lines
	labels     []string
	selected   int
}

// findMenu returns the menu that ends lines, if only a footer follows it.
func findMenu(lines []string) (m menu, ok bool) {
	mark := lastIndex(lines, patterns().selected.MatchString)
	if mark < 0 {
		return m, false
	}
	// The options line up with the text after the mark; a wrapped one goes on further in.
	text := strings.TrimLeft(lines[mark], " ")
	_, n := utf8.DecodeRuneInString(text)
	column := indent(lines[mark]) + 1 + indent(text[n:])
	numbered := isOption(lines[mark])
	belongs := func(i int) bool {
		if numbered {
			return isOption(lines[i]) || indent(lines[i]) > column
		}
		return lines[i] != "" && indent(lines[i]) >= column
	}
	m.start, m.end = mark, mark+1
	for i := mark - 1; i >= 0 && (belongs(i) || numbered && lines[i] == "") && !isFirstOption(lines[m.start]); i-- {
		if !numbered || isOption(lines[i]) {
			m.start = i
		}
	}
	for i := m.end; i < len(lines) && (belongs(i) || numbered && lines[i] == ""); i++ {
		if belongs(i) {
			m.end = i + 1
		}
	}
	for i := m.start; i < m.end; i++ {
		line := lines[i]
		if i == mark {
			m.selected = len(m.labels)
			line = text[n:]
		}
		if i == mark || numbered && isOption(line) || !numbered && indent(line) == column {
			m.labels = append(m.labels, strings.TrimSpace(patterns().numbered.ReplaceAllString(line, "")))
		}
	}
	return m, len(m.labels) > 1 && isFooter(lines[m.end:])
}

func indent(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

func isOption(line string) bool { return patterns().numbered.MatchString(line) }

func isFirstOption(line string) bool {
	return strings.Trim(patterns().numbered.FindString(line), " ❯›>●▶➤→○") == "1."
}

// isFooter reports whether lines are only hints about keys, and not the output
// that follows an answer.
func isFooter(lines []string) bool {
	return !slices.ContainsFunc(lines, func(line string) bool { return line != "" && !patterns().hint.MatchString(Ends(line)) })
}

// choose returns the keys that move from the selected option to another, and take it.
func (m menu) choose(option int) []string {
	key := "Down"
	presses := option - m.selected
	if presses < 0 {
		key = "Up"
		presses = -presses
	}
	return append(slices.Repeat([]string{key}, presses), "Enter")
}

// options are the labels without the descriptions beside them. A last row that opens
// a text field is left out, since picking it decides nothing.
func (m menu) options() []string {
	var options []string
	for _, label := range m.labels {
		label, _, _ = strings.Cut(label, "  ")
		options = append(options, label)
	}
	if last := len(options) - 1; patterns().field.MatchString(options[last]) {
		return options[:last]
	}
	return options
}
