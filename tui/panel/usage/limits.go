package usage

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/tui/draw"
)

// sameWindow is how far two reports of one window's reset time may differ.
const sameWindow = 5 * time.Minute

// accounts returns each kind's limits. Agents of a kind share an account, and of
// their reports of a window the freshest is kept.
func accounts(agents []api.AgentUsage) map[string][]api.Limit {
	byKind := map[string][]api.Limit{}
	for _, a := range agents {
		windows := byKind[a.Kind]
		for _, limit := range a.Limits {
			if i := slices.IndexFunc(windows, func(l api.Limit) bool { return l.Window == limit.Window }); i < 0 {
				windows = append(windows, limit)
			} else if isNewer(limit, windows[i]) {
				windows[i] = limit
			}
		}
		byKind[a.Kind] = windows
	}
	return byKind
}

// isNewer reports whether a is the later report. Within one window, use only grows.
func isNewer(a, b api.Limit) bool {
	if a.Resets.Sub(b.Resets).Abs() > sameWindow {
		return a.Resets.After(b.Resets)
	}
	return a.UsedPercent > b.UsedPercent
}

// limits is a bar for each window of each account.
func limits(t *draw.Theme, agents []api.AgentUsage, now time.Time, width int) []string {
	byKind := accounts(agents)
	lines := []string{t.Strong.Render("Limits")}
	var silent []string
	for _, kind := range slices.Sorted(maps.Keys(byKind)) {
		if len(byKind[kind]) == 0 {
			silent = append(silent, textfmt.VisibleLine(kind))
			continue
		}
		lines = append(lines, textfmt.VisibleLine(kind))
		for _, limit := range byKind[kind] {
			lines = append(lines, window(t, limit, now, width)...)
		}
	}
	if silent != nil {
		lines = append(lines, draw.Wrap(t.Muted, "Unknown for "+strings.Join(silent, ", "), width)...)
	}
	return lines
}

func window(t *draw.Theme, limit api.Limit, now time.Time, width int) []string {
	const labelWidth, shareWidth, resetWidth = 10, 10, 25
	label := draw.Pad("  "+textfmt.VisibleLine(limit.Window), labelWidth-1) + " "
	reset := "reset time unknown"
	if at := limit.Resets; !at.IsZero() {
		reset = "resets " + clock(at, now)
		if !at.After(now) {
			return []string{label + t.Muted.Render(draw.FirstFit(width-labelWidth, "unknown since its reset at "+clock(at, now), "unknown since its reset"))}
		}
	}
	room := width - labelWidth - shareWidth
	reset = t.Muted.Render(reset)
	share := fmt.Sprintf(" %3.0f%% used", math.Floor(limit.UsedPercent))
	if room-resetWidth < 10 {
		return []string{label + bar(t, limit.UsedPercent, room) + share, draw.Pad("", labelWidth) + reset}
	}
	return []string{label + bar(t, limit.UsedPercent, room-resetWidth) + share + "  " + reset}
}

// clock gives a moment and not a countdown, which would need a timer.
func clock(at, now time.Time) string {
	at = at.In(now.Location())
	if at.Format(time.DateOnly) == now.Format(time.DateOnly) {
		return at.Format("15:04")
	}
	return at.Format("Mon 2 Jan 15:04")
}

func bar(t *draw.Theme, percent float64, width int) string {
	style := t.Good
	switch {
	case percent >= 100:
		style = t.Bad
	case percent >= 80:
		style = t.Warn
	}
	width = max(width, 0)
	used := int(min(max(percent, 0), 100) / 100 * float64(width))
	return style.Render(strings.Repeat("━", used)) + t.Border.Render(strings.Repeat("┄", width-used))
}
