package screen

import "strings"

// endLength is how many bytes Ends keeps at each end of a line.
const endLength = 512

// Ends leaves out the middle of a long line, for a pattern that is not anchored at the
// start. A line can hold tens of kilobytes, and such a pattern reads all of them while
// the pane's output waits. A question is known by how it begins and how it ends.
func Ends(line string) string {
	if len(line) <= 2*endLength {
		return line
	}
	return strings.ToValidUTF8(line[:endLength]+"…"+line[len(line)-endLength:], "")
}
