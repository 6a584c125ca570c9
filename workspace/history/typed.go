package history

import (
	"strings"
	"sync"
)

// typedLines is the prompt of a turn that waits in a recorder's queue. Lines that are
// entered meanwhile join it. Each turn begins with a scan, so with a turn for each line
// of a long paste, the recorder would fall minutes behind.
//
// A nil one is no such turn.
type typedLines struct {
	mu    sync.Mutex
	lines []string
	taken bool
}

// waiting reports whether the turn has yet to begin.
func (t *typedLines) waiting() bool {
	if t == nil {
		return false
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return !t.taken
}

// add appends a line, unless the turn has begun.
func (t *typedLines) add(line string) (added bool) {
	if t == nil {
		return false
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.taken {
		t.lines = append(t.lines, line)
	}
	return !t.taken
}

// take returns the prompt, for the turn to begin.
func (t *typedLines) take() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.taken = true
	prompt := strings.Join(t.lines, "\n")
	t.lines = nil
	return prompt
}
