package agent

import (
	"image/color"
	"time"

	"conduit/internal/api"
)

// Painted returns a channel that the next change to the screen closes.
func (a *Agent) Painted() <-chan struct{} { return a.painted.Next() }

// Picture is a screen for a client.
type Picture struct {
	api.Screen
	// Stale means that an unfinished synchronized update hides newer output.
	Stale bool
	// LastInput is when the person last typed, and so may be waiting for an echo.
	LastInput time.Time
}

// Picture returns the screen as it is now.
func (a *Agent) Picture() Picture {
	a.mu.Lock()
	defer a.mu.Unlock()
	screen, stale := a.pane.Picture()
	return Picture{screen, stale, a.controller.LastInput()}
}

// Text returns the screen as plain text, a string a row.
func (a *Agent) Text(withHistory bool) []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.pane.Terminal().Text(withHistory)
}

// StyledText is Text with SGR and OSC 8 sequences.
func (a *Agent) StyledText(withHistory bool) []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.pane.Terminal().StyledText(withHistory)
}

// Scrollback returns the history and the screen, with their styles.
func (a *Agent) Scrollback() []api.HistoryRow {
	a.mu.Lock()
	defer a.mu.Unlock()
	scrollback := a.pane.Terminal().Scrollback()
	rows := make([]api.HistoryRow, len(scrollback))
	for i, row := range scrollback {
		rows[i] = api.HistoryRow(row)
	}
	return rows
}

// Resize gives the pane a client's size.
func (a *Agent) Resize(size api.Size) {
	a.mu.Lock()
	defer a.mu.Unlock()
	changed := a.pane.Resize(size)
	if changed {
		a.controller.Resized(time.Now())
		a.painted.Raise()
	}
}

// SetColors sets what the program is told of the terminal's colours.
func (a *Agent) SetColors(foreground, background color.Color) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.pane.Terminal().SetColors(foreground, background)
}

// Focus says that a client has begun to look at the agent. That clears its mark,
// and no new one is set until the client calls blur.
func (a *Agent) Focus() (blur func()) {
	a.addViewers(+1)
	return func() { a.addViewers(-1) }
}

func (a *Agent) addViewers(n int) {
	a.update(func(now time.Time) {
		wasWatched := a.viewers > 0
		a.viewers += n
		watched := a.viewers > 0
		if watched == wasWatched {
			return
		}
		a.rang = false
		a.controller.SetWatched(now, watched)
	})
}

// WorkingDir is where the program stands now.
func (a *Agent) WorkingDir() string {
	a.mu.Lock()
	p := a.probe()
	a.mu.Unlock()
	return p.workingDir()
}

// PaneSize is the size that the agent's terminal has now.
func (a *Agent) PaneSize() api.Size {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.pane.Size()
}
