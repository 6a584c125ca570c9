package activity

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"charm.land/lipgloss/v2"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/tui/draw"
	"conduit/tui/markdown"
	"conduit/tui/panel"
	"conduit/tui/widget"
)

const (
	kindWidth, agentWidth = 11, 12
	// tableWidth is the width from which an event's text is beside its heading.
	tableWidth = 70
	// maxEventRows is how many rows one event's text may take.
	maxEventRows = 3
)

// Draw implements panel.Panel.
func (p *Panel) Draw(c draw.Canvas) {
	t := c.Theme
	inside := widget.Dialog{Title: panel.Title(p.host, "Activity", p.project.Name), Width: 110}.Draw(c, c.Height())
	filters := min(len(p.form.Controls), inside.Height()/3)
	log := inside.Rows(0, inside.Height()-filters)
	if p.err != nil {
		log.Lines(t.ErrorLines(p.err, log.Width()))
	} else {
		p.tail.Draw(log, p.entries.Get(log, p.layOut))
	}
	p.form.Draw(inside.Rows(log.Height(), filters))
}

func (p *Panel) layOut(t *draw.Theme, width int) (entries []widget.Entry) {
	if p.loaded && len(p.events) == 0 {
		return []widget.Entry{{Lines: []string{t.Muted.Render("Nothing to show.")}}}
	}
	day := ""
	for i, e := range p.events {
		var lines []string
		if i == 0 && len(p.events) == maxEvents {
			lines = draw.Wrap(t.Muted, fmt.Sprintf("These are the latest %d; a filter reaches further back.", maxEvents), width)
		}
		if next := e.Time.Local().Format("Monday 2 January"); next != day {
			day = next
			lines = append(lines, t.Strong.Render(next))
		}
		entries = append(entries, widget.Entry{Time: e.Time, Lines: append(lines, event(t, e, width)...)})
	}
	if p.leftOff.IsZero() {
		return entries
	}
	seen, _ := slices.BinarySearchFunc(p.events, p.leftOff, func(e api.Activity, at time.Time) int { return e.Time.Compare(at) })
	return slices.Insert(entries, seen, widget.Entry{Time: p.leftOff, Lines: p.leftOffMarker(t, p.events[seen:], width)})
}

// leftOffMarker is the line where the person left off, and a count of what came after.
func (p *Panel) leftOffMarker(t *draw.Theme, missed []api.Activity, width int) []string {
	rule := "── you left off here, " + draw.When(p.leftOff) + " "
	lines := []string{t.Accent.Render(rule + strings.Repeat("─", max(width-draw.Width(rule), 0)))}
	counts := map[api.ActivityKind]int{}
	for _, e := range missed {
		counts[e.Kind]++
	}
	var parts []string
	for _, kind := range api.ActivityKinds {
		if counts[kind] > 0 {
			parts = append(parts, fmt.Sprint(kind, "×", counts[kind]))
		}
	}
	summary := fmt.Sprintf("%d new: %s", len(missed), strings.Join(parts, ", "))
	switch len(missed) {
	case 0:
		summary = "Nothing new."
	case maxEvents:
		summary = "At least " + summary
	}
	return append(lines, draw.Wrap(t.Accent, summary, width)...)
}

func event(t *draw.Theme, e api.Activity, width int) []string {
	when := t.Muted.Render(e.Time.Local().Format("15:04"))
	agent := t.Strong.Render(textfmt.VisibleLine(e.Agent))
	kind := kindStyle(t, e.Kind).Render(textfmt.VisibleLine(string(e.Kind)))
	text := func(lead string) []string {
		room := width - draw.Width(lead)
		return draw.HangingIndent(lead, eventText(t, e, room))
	}
	if width < tableWidth {
		return append([]string{draw.Join(" ", when, kind, agent)}, text("  ")...)
	}
	return text(when + " " + draw.Pad(kind, kindWidth) + draw.Pad(agent, agentWidth) + " ")
}

func eventText(t *draw.Theme, e api.Activity, width int) []string {
	text := textfmt.VisibleLine(e.Text) // a line break matters in a command or a file's name
	switch e.Kind {
	case api.ActivityReply:
		if gist := markdown.Gist(t, e.Text, width, maxEventRows); len(gist) > 0 {
			return gist
		}
		text = ""
	case api.ActivityPrompt, api.ActivityMessage, api.ActivitySupervisor:
		text = draw.OneRow(e.Text)
	}
	return draw.Clip(draw.Wrap(t.Text, text, width), maxEventRows, width)
}

func kindStyle(t *draw.Theme, kind api.ActivityKind) lipgloss.Style {
	switch kind {
	case api.ActivityWarning:
		return t.Bad
	case api.ActivityGate, api.ActivityDecision, api.ActivitySupervisor:
		return t.Warn
	case api.ActivityReply:
		return t.Good
	case api.ActivityMessage, api.ActivityPrompt, api.ActivityWiki, api.ActivityShared:
		return t.Accent
	}
	return t.Muted
}
