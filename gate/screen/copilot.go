package screen

import "strings"

const copilotRunTitle = "Do you want to run this"

// copilotCommand returns what is in the inner box above the title, and so is indented
// further. That may have blank lines.
func copilotCommand(lines []string, title int) (from int, command string) {
	indent := func(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }
	from = title
	for from > 0 && (lines[from-1] == "" || indent(lines[from-1]) > indent(lines[title])) {
		from--
	}
	return from, join(lines[from:title])
}
