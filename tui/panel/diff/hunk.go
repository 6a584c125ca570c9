package diff

import (
	"conduit/internal/api"
	"conduit/tui/highlight"
)

// hunk works out what to highlight in its lines, once one of them is drawn.
type hunk struct {
	api.Hunk
	path string

	language *highlight.Language
	// states has the state in which each line begins.
	states []highlight.State
	// changed has the changed words of each line that has been compared, by its index.
	changed map[int][]highlight.Span
}

// tokens returns those in the first so many bytes of a line's text.
func (h *hunk) tokens(line, bytes int) []highlight.Token {
	if h.states == nil {
		h.language = highlight.For(h.path)
		h.states = make([]highlight.State, len(h.Lines))
		h.readSide('-', h.Old)
		h.readSide('+', h.New)
	}
	tokens, _ := h.language.Line(h.Lines[line][1:1+bytes], h.states[line])
	return tokens
}

// readSide follows the old or the new file through the hunk, from the line with that number.
func (h *hunk) readSide(sign byte, number int) {
	var indexes []int
	var texts []string
	for i, line := range h.Lines {
		if line[0] == sign || line[0] == ' ' {
			indexes = append(indexes, i)
			texts = append(texts, line[1:])
		}
	}
	var state highlight.State
	if number > 1 {
		state = h.language.Resume(texts)
	}
	for n, text := range texts {
		h.states[indexes[n]] = state
		_, state = h.language.Line(text, state)
	}
}

// changedWords returns the spans in which a line differs from its old or new version.
func (h *hunk) changedWords(line int) []highlight.Span {
	if _, compared := h.changed[line]; !compared && h.Lines[line][0] != ' ' {
		h.compareAround(line)
	}
	return h.changed[line]
}

// compareAround compares the run of removed and added lines that holds one.
func (h *hunk) compareAround(line int) {
	for line > 0 && h.Lines[line-1][0] != ' ' {
		line--
	}
	indexes, texts := map[byte][]int{}, map[byte][]string{}
	for ; line < len(h.Lines) && h.Lines[line][0] != ' '; line++ {
		sign := h.Lines[line][0]
		indexes[sign] = append(indexes[sign], line)
		texts[sign] = append(texts[sign], h.Lines[line][1:])
	}
	if h.changed == nil {
		h.changed = map[int][]highlight.Span{}
	}
	inRemoved, inAdded := highlight.ChangedWords(texts['-'], texts['+'])
	for n, i := range indexes['-'] {
		h.changed[i] = inRemoved[n]
	}
	for n, i := range indexes['+'] {
		h.changed[i] = inAdded[n]
	}
}
