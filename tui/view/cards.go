package view

import (
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/tui/draw"
)

var columnTitles = [draw.Groups]string{
	draw.NeedsYou: "Needs you", draw.Working: "Working", draw.Idle: "Idle", draw.Ended: "Exited",
}

func (v *View) drawBoard(stage draw.Canvas) {
	t := stage.Theme
	canvas := v.painter.Canvas
	for i, column := range v.state.Scene.Board {
		hidden := 0
		for _, card := range column.Cards {
			if card.Area.In(stage.Area) && !card.Area.Overlaps(column.Heading) {
				v.drawCard(canvas(card.Area), card.Agent)
			} else {
				hidden++
			}
		}
		tally := fmt.Sprint(len(column.Cards))
		if hidden > 0 {
			tally += fmt.Sprintf(", %d off screen", hidden)
		}
		heading := canvas(column.Heading.Intersect(stage.Area))
		heading.Put(2, heading.Height()-1, t.Strong.Render(columnTitles[i])+" "+t.Muted.Render(tally))
	}
}

func (v *View) drawCard(c draw.Canvas, id string) {
	t := c.Theme
	a := v.state.Layout
	agent, _ := v.agent(id)
	focused := id == a.Focus
	body := c.Box(borderStyle(t, agent, focused), focused).Inset(1, 0)
	c.Label(0, v.label(t, agent, focused), "")

	doing := summaryAndNote(t, agent, t.Accent.Render(draw.Brief(agent.Note)))
	if i := slices.IndexFunc(v.state.World.Gates, func(g api.Gate) bool { return g.AgentID == id }); i >= 0 {
		doing = t.Warn.Render(draw.Brief(v.state.World.Gates[i].Text))
	}
	long, short := stateLabels(t, agent)
	body.Lines([]string{
		draw.FirstFit(body.Width(), draw.Join(" ", long, t.Badges(agent)), draw.Join(" ", short, t.Badges(agent))),
		doing,
		t.Muted.Render(draw.Join(" · ", draw.Guard(agent), textfmt.VisibleLine(agent.Branch))),
	})
	c.Label(c.Height()-1, "", t.Muted.Render(textfmt.VisibleLine(agent.Kind)))
	c.OnClick(func() tea.Cmd {
		v.controls.FocusCard(id, focused)
		return nil
	})
}
