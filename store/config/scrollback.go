package config

import (
	"fmt"
	"strconv"
)

// Scrollback is the [scrollback] section.
type Scrollback struct {
	// Lines is how many lines a pane keeps of what has left its screen.
	Lines HistoryLines `toml:"lines"`
}

// HistoryLines is a length of history that a pane can keep.
type HistoryLines struct{ Count int }

// UnmarshalText implements encoding.TextUnmarshaler.
func (n *HistoryLines) UnmarshalText(text []byte) error {
	const most = 100_000
	lines, err := strconv.ParseInt(string(text), 0, 0)
	if err != nil || lines < 0 || lines > most {
		return fmt.Errorf("a pane keeps from 0 to %d lines, not %s", most, text)
	}
	n.Count = int(lines)
	return nil
}
