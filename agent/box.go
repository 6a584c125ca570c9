package agent

import (
	"slices"
	"strings"
	"time"
)

// inputBox is text that an agent shows once it takes input, and text that it shows
// for as long as it does not.
type inputBox struct {
	hint string
	// placeholder means that the hint shows exactly while the box is empty.
	placeholder bool
	busy        []string
}

// reviewBox notices the input box of an agent that loads its hook, and turns
// bracketed paste on, seconds before it can take a message.
func (a *Agent) reviewBox() {
	switch box := a.kind.box; {
	case a.boxDrawn:
	case box.hint == "", a.Run.Reported == working:
		a.boxDrawn = true
	case a.shows(box.hint) && !slices.ContainsFunc(box.busy, a.shows):
		a.boxDrawn = a.elapsed(a.keyAt, drawWithin)
	default:
		// The hint may be reworded, or cut off in a narrow pane.
		a.boxDrawn = a.Run.Hooked && strings.TrimSpace(strings.Join(a.lines, "")) != "" && a.elapsed(a.lastText, showWithin)
	}
}

func (a *Agent) shows(text string) bool {
	return slices.ContainsFunc(a.lines, func(line string) bool { return strings.Contains(line, text) })
}

// echoed reports whether the paste has shown, or has had ample time to.
func (a *Agent) echoed() bool {
	if box := a.kind.box; box.hint != "" {
		shown := a.tracesOf(a.Inbox[0]) > a.Inbox[0].Traces
		if box.placeholder {
			shown = a.tracesOf(a.Inbox[0]) > 0 && !a.shows(box.hint)
		}
		return shown && (a.elapsed(a.lastText, enterAfter) || a.elapsed(a.pastedAt, 2*time.Second))
	}
	return a.lastText.After(a.pastedAt) && a.elapsed(a.lastText, enterAfter) || a.elapsed(a.pastedAt, time.Second)
}

// tracesOf counts the starts and ends of a message on the screen, and the
// placeholders that agents put for a long one.
func (a *Agent) tracesOf(m message) int {
	screen, words := strings.Join(a.lines, "\n"), strings.Fields(m.labelled())
	traces := strings.Count(screen, words[0]) + strings.Count(screen, "[Pasted")
	for _, line := range a.lines {
		// Anywhere but at a line's end, a short word is also in the box's own hint.
		if strings.HasSuffix(strings.TrimRight(line, " │┃"), words[len(words)-1]) {
			traces++
		}
	}
	return traces
}

// inInput reports whether text stands unsent at the cursor.
func (a *Agent) inInput(text string) bool {
	words, line := strings.Fields(text), a.cursorLine()
	return len(words) > 0 && (strings.HasSuffix(line, words[len(words)-1]) || strings.Contains(line, "[Pasted "))
}
