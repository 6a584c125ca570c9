package tui

import (
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"conduit/tui/look"
	"conduit/wire"
)

var columnTitles = [look.Groups]string{
	look.NeedsYou: "Needs you", look.Working: "Working", look.Resting: "Idle", look.Ended: "Exited",
}

func (m *model) drawBoard(stage look.Canvas) {
	t, canvas := stage.Theme, m.painter.surface.Canvas
	for i, column := range m.scene.board {
		hidden := 0
		for _, card := range column.Cards {
			if card.Area.In(stage.Area) && !card.Area.Overlaps(column.Heading) {
				m.drawCard(canvas(card.Area), card.Agent)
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

func (m *model) drawCard(c look.Canvas, id string) {
	t, a := c.Theme, m.layout()
	agent, _ := m.agent(id)
	focused := id == a.Focus
	body := c.Box(borderStyle(t, agent, focused), focused).Inset(1, 0)
	c.Label(0, m.label(t, agent, focused), "")

	doing := look.Join(t.Muted.Render(" · "), t.Accent.Render(look.Brief(agent.Note)), t.Doing(agent))
	if i := slices.IndexFunc(m.world.Gates, func(g wire.Gate) bool { return g.AgentID == id }); i >= 0 {
		doing = t.Warn.Render(look.Brief(m.world.Gates[i].Text))
	}
	long, short := state(t, agent)
	body.Lines([]string{
		look.FirstFit(body.Width(), look.Join(" ", long, t.Flags(agent)), look.Join(" ", short, t.Flags(agent))),
		doing,
		t.Muted.Render(look.Join(" · ", look.Guard(agent), wire.VisibleLine(agent.Branch))),
	})
	c.Label(c.Height()-1, "", t.Muted.Render(wire.VisibleLine(agent.Kind)))
	c.OnClick(func() tea.Cmd {
		a.Zoom = focused
		a.SetFocus(id)
		return nil
	})
}
