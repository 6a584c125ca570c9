package view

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

func (v *View) offer(name keymap.Action, does string) offer {
	return offer{keymap.Hint{Key: v.keys.Label(name), Does: does}, name}
}

// offered returns the hints of some offers, and what a tap on one does.
func (v *View) offered(offers []offer) (hints []keymap.Hint, tap widget.Tap) {
	for _, o := range offers {
		hints = append(hints, o.Hint)
	}
	return hints, func(hint keymap.Hint, _ string) tea.Cmd {
		return v.controls.Perform(offers[slices.Index(hints, hint)].action)
	}
}

// timely returns what the state of the agents calls for.
func (v *View) timely() (offers []offer) {
	if v.state.ReadOnly {
		return nil
	}
	switch agent, _ := v.agent(v.state.Focused); {
	case agent.Suspended:
		offers = append(offers, v.offer(keymap.RestartAction, "resume"))
	case agent.State == api.Exited:
		offers = append(offers, v.offer(keymap.RestartAction, "restart"), v.offer(keymap.ForgetAction, "forget"))
	case agent.Queued > 0 && agent.Draft:
		offers = append(offers, v.offer(keymap.DeliverAction, "deliver "+textfmt.Count(agent.Queued, "message")))
	case v.state.Layout.Mode == layout.Canvas && !v.state.Layout.Zoom && !v.narrow():
		offers = append(offers, v.offer("move-left", "move"), v.offer("resize-left", "resize"))
	}
	if n := len(resume.Suspended(v.state.World)); n > 0 {
		offers = append(offers, v.offer(keymap.ResumeAction, fmt.Sprint("resume all ", n)))
	}
	return offers
}

// drawPhoneBar has signs in place of keys, since the prefix is awkward on a phone.
func (v *View) drawPhoneBar(c draw.Canvas) {
	offers := v.timely()
	for i := range offers {
		offers[i].Key = "▸"
	}
	add := func(name keymap.Action, sign, does string) {
		offers = append(offers, offer{keymap.Hint{Key: sign, Does: does}, name})
	}
	if !v.state.ReadOnly {
		add(keymap.NewAction, "+", "new")
	}
	add(keymap.DetachAction, "←", "detach")
	add(keymap.HelpAction, "?", "help")
	add(keymap.PaletteAction, "≡", "menu")
	hints, tap := v.offered(offers)
	if state := v.describeLayout(c.Theme); state != "" {
		// The menu keeps its room, whatever the state.
		const leastBar = 15
		end := c.PutRight(0, " "+draw.Fit(state, c.Width()-leastBar-2))
		v.clickable(c.Sub(end, 0, c.Width(), 1), keymap.ProjectsAction)
		c = c.Sub(0, 0, end, 1)
	}
	v.bar.Draw(c.Sub(1, 0, c.Width(), 1), hints, tap)
}

// drawStandingHints names the prefix once, and after it the keys most likely wanted.
func (v *View) drawStandingHints(c draw.Canvas) {
	t := c.Theme
	offers := v.timely()
	if v.state.Layout.Zoom {
		offers = append(offers, v.offer("zoom", "unzoom"))
	}
	if !v.state.ReadOnly {
		offers = append(offers, v.offer(keymap.NewAction, "new agent"))
	}
	hints, tap := v.offered(append(offers,
		v.offer("next", "next"), v.offer(keymap.LayoutAction, "layout"), v.offer(keymap.DetachAction, "detach"),
		v.offer(keymap.PaletteAction, "palette"), v.offer(keymap.ProjectsAction, "projects"), v.offer(keymap.HelpAction, "help")))

	lead := t.Strong.Render(v.keys.Prefixes()[0]) + t.Muted.Render(" then ")
	x := 0
	if v.state.Scene.Board != nil {
		x = widget.Hints(c.Sub(0, 0, c.Width()-draw.Width(lead)-13, 1), v.keys.Hints(keymap.OnBoard), v.tapIn(keymap.OnBoard))
		x = c.Put(x, 0, t.Line.Render("│  "))
	}
	x = c.Put(x, 0, lead)
	v.clickable(c.Sub(x-draw.Width(lead), 0, draw.Width(lead), 1), keymap.PaletteAction)
	widget.Hints(c.Sub(x, 0, c.Width(), 1), hints, tap)
}

func (v *View) describeLayout(t *draw.Theme) string {
	a := v.state.Layout
	var unreachable, starting, readOnly, zoomed, more string
	if v.state.Unreachable != "" {
		unreachable = t.Bad.Render("✗ " + v.state.Unreachable)
	}
	if n := v.state.Starting; n > 0 {
		starting = t.Accent.Render(fmt.Sprint("◌ ", n, " starting"))
	}
	if v.state.ReadOnly {
		readOnly = t.Warn.Render("read-only")
	}
	state := draw.Join(t.Line.Render(" · "), unreachable, starting, readOnly)
	if v.narrow() {
		return state
	}
	if a.Zoom {
		zoomed = t.Accent.Render("zoomed")
	} else if hidden := len(a.Order) - len(v.state.Scene.Panes); hidden > 0 && !a.ShowsCards() {
		more = t.Muted.Render(fmt.Sprintf("+%d more", hidden))
	}
	return draw.Join(t.Line.Render(" · "), state, zoomed, more, t.Muted.Render(string(a.Mode)))
}
