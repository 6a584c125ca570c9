package tui

import (
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/tui/draw"
	"conduit/tui/keymap"
	"conduit/tui/layout"
	"conduit/tui/panel/resume"
	"conduit/tui/widget"
)

// offer is an action as a hint names it.
type offer struct {
	keymap.Hint
	action keymap.Action
}

func (m *model) offer(name keymap.Action, does string) offer {
	return offer{keymap.Hint{Key: m.keys.Label(name), Does: does}, name}
}

// offered returns the hints of some offers, and what a tap on one does.
func (m *model) offered(offers []offer) (hints []keymap.Hint, tap widget.Tap) {
	for _, o := range offers {
		hints = append(hints, o.Hint)
	}
	return hints, func(hint keymap.Hint, _ string) tea.Cmd { return m.perform(offers[slices.Index(hints, hint)].action) }
}

// timely returns what the state of the agents calls for.
func (m *model) timely() (offers []offer) {
	if m.options.ReadOnly {
		return nil
	}
	switch agent, _ := m.agent(m.looking()); {
	case agent.Suspended:
		offers = append(offers, m.offer(restartAction, "resume"))
	case agent.State == api.Exited:
		offers = append(offers, m.offer(restartAction, "restart"), m.offer(forgetAction, "forget"))
	case agent.Queued > 0 && agent.Draft:
		offers = append(offers, m.offer(deliverAction, "deliver "+textfmt.Count(agent.Queued, "message")))
	case m.layout().Mode == layout.Canvas && !m.layout().Zoom && !m.narrow():
		offers = append(offers, m.offer("move-left", "move"), m.offer("resize-left", "resize"))
	}
	if n := len(resume.Suspended(m.world)); n > 0 {
		offers = append(offers, m.offer(resumeAction, fmt.Sprint("resume all ", n)))
	}
	return offers
}

// drawPhoneBar has signs in place of keys, since the prefix is awkward on a phone.
func (m *model) drawPhoneBar(c draw.Canvas) {
	offers := m.timely()
	for i := range offers {
		offers[i].Key = "▸"
	}
	add := func(name keymap.Action, sign, does string) {
		offers = append(offers, offer{keymap.Hint{Key: sign, Does: does}, name})
	}
	if !m.options.ReadOnly {
		add(newAction, "+", "new")
	}
	add(detachAction, "←", "detach")
	add(helpAction, "?", "help")
	add(paletteAction, "≡", "menu")
	hints, tap := m.offered(offers)
	if state := m.describeLayout(c.Theme); state != "" {
		// The menu keeps its room, whatever the state.
		const leastBar = 15
		end := c.PutRight(0, " "+draw.Fit(state, c.Width()-leastBar-2))
		m.clickable(c.Sub(end, 0, c.Width(), 1), projectsAction)
		c = c.Sub(0, 0, end, 1)
	}
	m.bar.Draw(c.Sub(1, 0, c.Width(), 1), hints, tap)
}

// drawStandingHints names the prefix once, and after it the keys most likely wanted.
func (m *model) drawStandingHints(c draw.Canvas) {
	t, offers := c.Theme, m.timely()
	if m.layout().Zoom {
		offers = append(offers, m.offer("zoom", "unzoom"))
	}
	if !m.options.ReadOnly {
		offers = append(offers, m.offer(newAction, "new agent"))
	}
	hints, tap := m.offered(append(offers,
		m.offer("next", "next"), m.offer(layoutAction, "layout"), m.offer(detachAction, "detach"),
		m.offer(paletteAction, "palette"), m.offer(projectsAction, "projects"), m.offer(helpAction, "help")))

	lead := t.Strong.Render(m.keys.Prefixes()[0]) + t.Muted.Render(" then ")
	x := 0
	if m.scene.board != nil {
		x = widget.Hints(c.Sub(0, 0, c.Width()-draw.Width(lead)-13, 1), m.keys.Hints(onBoard), m.tapIn(onBoard))
		x = c.Put(x, 0, t.Line.Render("│  "))
	}
	x = c.Put(x, 0, lead)
	m.clickable(c.Sub(x-draw.Width(lead), 0, draw.Width(lead), 1), paletteAction)
	widget.Hints(c.Sub(x, 0, c.Width(), 1), hints, tap)
}

func (m *model) describeLayout(t *draw.Theme) string {
	a := m.layout()
	var starting, readOnly, zoomed, more string
	if n := m.starts.pending; n > 0 {
		starting = t.Accent.Render(fmt.Sprint("◌ ", n, " starting"))
	}
	if m.options.ReadOnly {
		readOnly = t.Warn.Render("read-only")
	}
	state := draw.Join(t.Line.Render(" · "), m.describeLinks(t), starting, readOnly)
	if m.narrow() {
		return state
	}
	if a.Zoom {
		zoomed = t.Accent.Render("zoomed")
	} else if hidden := len(a.Order) - len(m.scene.panes); hidden > 0 && !a.ShowsCards() {
		more = t.Muted.Render(fmt.Sprintf("+%d more", hidden))
	}
	return draw.Join(t.Line.Render(" · "), state, zoomed, more, t.Muted.Render(string(a.Mode)))
}
