package view

import (
	"image"

	"conduit/internal/textfmt"
	"conduit/tui/draw"
	"conduit/tui/panel"
)

// zoomedFacts is what a zoomed pane's border would say that must stay in sight, as fully
// as there is room for. It is "" unless a pane goes without its border.
func (v *View) zoomedFacts(t *draw.Theme, room int) string {
	if !v.state.Scene.Borderless {
		return ""
	}
	agent, _ := v.agent(v.state.Layout.Focus)
	name := v.label(t, agent, true)
	long, short := stateLabels(t, agent)
	guard := t.Muted.Render(draw.Guard(agent))
	badges, result := t.Badges(agent), t.ResultBadges(agent)
	least := draw.Join(" ", short, badges, guard)
	return draw.FirstFit(room,
		draw.Join("  ", name, long, badges, result, guard),
		draw.Join(" ", name, short, badges, result, guard),
		draw.Fit(name, max(room-draw.Width(least)-1, 8))+" "+least)
}

// drawZoomed fills the strip with a zoomed pane's facts, and then its bottom edge's words.
func (v *View) drawZoomed(c draw.Canvas, facts string) {
	t := c.Theme
	agent, _ := v.agent(v.state.Layout.Focus)
	x := c.Put(0, 0, facts) + 2
	if c.Width()-x >= minNoteWidth {
		summary := summaryAndNote(t, agent, t.Accent.Render(draw.Brief(agent.Note)))
		c.Put(x, 0, draw.Join(t.Muted.Render(" · "), summary, t.Muted.Render(textfmt.VisibleLine(agent.Branch))))
	}
}

// insetStatus is the row under a zoomed pane, if an inset panel writes its status there.
func (v *View) insetStatus() image.Rectangle {
	s := v.state.Scene
	if _, open := v.state.Panel.(panel.Inset); !open || !s.Borderless || v.state.Popup != "" {
		return image.Rectangle{}
	}
	return image.Rect(s.Stage.Min.X, s.Stage.Max.Y, s.Stage.Max.X, s.Stage.Max.Y+1)
}
