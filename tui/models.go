package tui

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"conduit/tui/link"
	"conduit/tui/look"
	"conduit/tui/panel"
	"conduit/tui/panel/ask"
	"conduit/wire"
)

// describeModels says whether the Supervisor is on, who answered last and any
// fault, as fully as there is room for.
func (m *model) describeModels(t *look.Theme, room int) string {
	world := m.current().world
	status := world.Models
	who := wire.VisibleLine(look.Join(" ", status.Provider, status.Model))
	var sign, on, mark, fault string
	if world.Supervisor.On {
		sign, on = t.Good.Render("◉"), t.Good.Render("◉ Supervisor")
	}
	if why := look.ModelFault(world); why != "" {
		mark, fault = t.Bad.Render("✗"), t.Bad.Render("✗ "+strings.TrimPrefix(look.Brief(why), who+": "))
	}
	who = t.Muted.Render(who)
	switch whole := look.Join(" ", on, who, fault); {
	case look.Width(whole) <= room:
		return whole
	case look.Width(look.Join(" ", sign, who, mark))+leastNote <= room:
		return look.Fit(look.Join(" ", sign, who, fault), room)
	}
	model := t.Muted.Render(wire.VisibleLine(status.Model))
	return look.Fit(look.FirstFit(room, look.Join(" ", sign, mark, who), look.Join(" ", sign, mark, model)), max(room, 4))
}

// drawKeeper draws Luna's bar at the right of the hint bar, and returns the room
// that is left. She gives way to the keys of a mode, down to her sign.
func (m *model) drawKeeper(c look.Canvas, modal bool) look.Canvas {
	const sign, narrow = "☾", 80
	t, keeper := c.Theme, m.current().world.Keeper
	name, says := look.Fit(wire.VisibleLine(keeper.Name), 12), t.Text.Render(look.Brief(keeper.Line))
	switch {
	case keeper.Thinking:
		says = t.Accent.Render("thinking…")
	case keeper.Line == "":
		says = t.Muted.Render(m.keys.Key(keeperAction))
	}
	switch {
	case c.Width() < narrow && modal:
		name, says = "", ""
	case c.Width() < narrow && keeper.Thinking:
		name, says = name+"…", ""
	case c.Width() < narrow, modal:
		says = ""
	}
	bar := look.Fit(look.Join(" ", t.Accent.Bold(true).Render(look.Join(" ", sign, name)), says), c.Width()*2/5)
	x := c.PutRight(0, t.Line.Render(" │ ")+bar+" ")
	m.clickable(c.Sub(x, 0, c.Width(), 1), keeperAction)
	return c.Sub(0, 0, x, c.Height())
}

// switchSupervisor turns it off at once, and on once the person has seen where
// their agents' text would go.
func (m *model) switchSupervisor() tea.Cmd {
	there := m.site()
	turn := func(on bool, news string) tea.Cmd {
		return link.Call(there.Server(), wire.SwitchSupervisor, on, func(_ wire.SupervisorStatus, err error) tea.Cmd {
			if err != nil {
				news = err.Error()
			}
			m.Tell(news)
			return nil
		})
	}
	if there.World().Supervisor.On {
		return turn(false, "The Supervisor is off.")
	}
	// This holds the keys meanwhile, which must not reach an agent or say yes unseen.
	var waiting panel.Panel = &ask.Report{Host: m, Title: panel.Title(there, "Supervisor", ""), Text: "One moment…"}
	m.panel = waiting
	return link.Call(there.Server(), wire.ShowSupervisor, wire.None{}, func(status wire.SupervisorStatus, err error) tea.Cmd {
		switch {
		case m.panel != waiting:
		case err != nil:
			m.Close(waiting)
			m.Tell(err.Error())
		default:
			m.panel = &ask.Confirm{
				Host: m, Title: panel.Title(there, "Turn the Supervisor on?", ""),
				Question: m.disclosure(status), Verb: "turn on", Decline: "leave off",
				Do: func() tea.Cmd { return turn(true, "The Supervisor is on.") },
			}
		}
		return nil
	})
}

func (m *model) disclosure(status wire.SupervisorStatus) string {
	if len(status.Destinations) == 0 {
		return "No model is set up, so for now nothing would be sent, and only silence and loops noticed. " +
			"Once you add one (" + m.keys.Key(settingsAction) + "), what your agents print goes to it."
	}
	var b strings.Builder
	b.WriteString("What your agents print, their tasks, and the wiki pages and shared files that it reads will go to:\n\n")
	for _, destination := range status.Destinations {
		b.WriteString("• " + wire.VisibleLine(destination) + "\n")
	}
	return b.String() + "\nSecrets that it recognises are taken out first. It may freeze an agent; anything else it only proposes."
}
