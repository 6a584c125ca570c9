package view

import (
	"fmt"
	"slices"

	"charm.land/lipgloss/v2"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/tui/draw"
	"conduit/tui/keymap"
)

// label is an agent's number and name, with a pointer if it has the focus.
func (v *View) label(t *draw.Theme, agent api.Agent, focused bool) string {
	number := ""
	if i := slices.Index(v.state.Layout.Order, agent.ID); i >= 0 {
		number = fmt.Sprint(i + 1)
	}
	if focused {
		return t.Accent.Bold(true).Render(draw.Join(" ", "▸", number, v.name(agent)))
	}
	return draw.Join(" ", t.Muted.Render(number), t.Strong.Render(v.name(agent)))
}

func borderStyle(t *draw.Theme, agent api.Agent, focused bool) lipgloss.Style {
	switch {
	case focused:
		return t.Accent
	case t.Status(agent).Group == draw.NeedsYou && !t.Plain:
		return t.Warn
	}
	return t.Border
}

// stateLabels is an agent's sign and word, at length and in short.
func stateLabels(t *draw.Theme, agent api.Agent) (long, short string) {
	status := t.Status(agent)
	if draw.Guessed(agent) {
		return status.String() + t.Muted.Render(" (guessed)"), status.String() + status.Style.Render("?")
	}
	return status.String(), status.String()
}

// minNoteWidth is the width below which a note is not worth cutting.
const minNoteWidth = 12

// drawFrame draws a pane's border, which says all that is known of its agent. As
// room runs out it shortens words, and then moves the note and the guard to the bottom edge.
func (v *View) drawFrame(c draw.Canvas, agent api.Agent, focused bool) {
	t := c.Theme
	room := c.LabelRoom()
	c.Box(borderStyle(t, agent, focused), focused)

	name := v.label(t, agent, focused)
	badges := t.Badges(agent)
	guard := t.Muted.Render(draw.Guard(agent))
	long, short := stateLabels(t, agent)
	result := t.ResultBadges(agent)
	title := draw.FirstFit(room-draw.Width(guard), draw.Join("  ", name, long, badges, result), draw.Join("  ", name, short, badges, result))
	corner := t.Muted.Render(draw.Fit(textfmt.VisibleLine(agent.Branch), room/3))
	note := t.Accent.Render(draw.Brief(agent.Note))
	if spare := room - draw.Width(title+guard); spare >= 0 {
		if spare-2 >= min(draw.Width(note), minNoteWidth) {
			title = draw.Join("  ", title, note)
			note = ""
		}
		c.Label(0, title, guard)
	} else {
		rest := draw.Join(" ", short, badges)
		rest = draw.FirstFit(room-draw.Width(name), draw.Join(" ", rest, result), rest)
		c.Label(0, draw.Fit(name, max(room-draw.Width(rest), 8))+" "+rest, "")
		corner = draw.FirstFit(room*2/3, draw.Join(t.Muted.Render(" · "), guard, corner), guard)
	}
	bottom := summaryAndNote(t, agent, note)
	if agent.Placement == api.Popup && agent.State == api.Exited {
		bottom = t.Warn.Render("Press any key to close.")
	}
	if agent.Flag.Kind != "" && draw.Width(bottom+corner) > room {
		corner = "" // the evidence needs the whole edge
	}
	c.Label(c.Height()-1, bottom, corner)
}

// summaryAndNote puts the note first, unless the summary has a flag's evidence.
func summaryAndNote(t *draw.Theme, agent api.Agent, note string) string {
	if agent.Flag.Kind != "" {
		return draw.Join(t.Muted.Render(" · "), t.Summary(agent), note)
	}
	return draw.Join(t.Muted.Render(" · "), note, t.Summary(agent))
}

// drawSuspended says, in place of a pane's screen, how to get its agent back.
func (v *View) drawSuspended(c draw.Canvas, agent api.Agent) {
	t := c.Theme
	lines := draw.Wrap(t.Strong, "This agent ended with Conduit.", c.Width()-2)
	if !v.state.ReadOnly {
		one := "resumes it"
		if agent.ID != v.state.Focused {
			one = "resumes it, once focused"
		}
		lines = append(lines,
			t.Hint(v.keys.Hint(keymap.RestartAction, one)),
			t.Hint(v.keys.Hint(keymap.ResumeAction, "resumes all")))
	}
	width := draw.Width(slices.MaxFunc(lines, func(a, b string) int { return draw.Width(a) - draw.Width(b) }))
	c.Sub(max((c.Width()-width)/2, 0), max((c.Height()-len(lines))/2, 0), width, len(lines)).Lines(lines)
}
