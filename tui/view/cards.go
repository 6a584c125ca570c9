package view

import (
	"fmt"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/tui/card"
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
		for _, slot := range column.Cards {
			if slot.Area.In(stage.Area) && !slot.Area.Overlaps(column.Heading) {
				v.drawCard(canvas(slot.Area), slot.Agent)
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

	age := t.Muted.Render(draw.Age(card.Age(agent, time.Now())))
	long, short := stateLabels(t, agent)
	long, short = draw.Join(" ", long, t.Badges(agent)), draw.Join(" ", short, t.Badges(agent))
	lines := []string{draw.FirstFit(body.Width(), long, short)}
	if i := slices.IndexFunc(v.state.World.Gates, func(g api.Gate) bool { return g.AgentID == id }); i >= 0 {
		asked, _ := card.GateLines(t, v.state.World.Gates[i], body.Width(), 2)
		lines = append(lines, asked...)
	}
	body.Lines(append(lines, card.Lines(t, agent, body.Width(), body.Height()-len(lines))...))
	c.Label(0, v.label(t, agent, focused), age)
	where := draw.Join(" · ", draw.Guard(agent), textfmt.VisibleLine(agent.Branch))
	c.Label(c.Height()-1, t.Muted.Render(where), t.Muted.Render(textfmt.VisibleLine(agent.Kind)))
	c.OnClick(func() tea.Cmd {
		v.controls.FocusCard(id, focused)
		return nil
	})
}
