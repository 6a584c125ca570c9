package view

import (
	"cmp"
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/attention"
	"conduit/internal/textfmt"
	"conduit/tui/card"
	"conduit/tui/draw"
	"conduit/tui/keymap"
	"conduit/tui/layout"
	"conduit/tui/panel/resume"
	"conduit/tui/widget"
)

// actionHint is a hint, and the action that a tap on it runs.
type actionHint struct {
	keymap.Hint
	action keymap.Action
}

func (v *View) hintFor(name keymap.Action, does string) actionHint {
	return actionHint{keymap.Hint{Key: v.keys.Label(name), Does: does}, name}
}

// hintsAndTap returns the hints to draw, and the handler for a tap on one.
func (v *View) hintsAndTap(actions []actionHint) (hints []keymap.Hint, tap widget.Tap) {
	for _, o := range actions {
		hints = append(hints, o.Hint)
	}
	return hints, func(hint keymap.Hint, _ string) tea.Cmd {
		return v.controls.Perform(actions[slices.Index(hints, hint)].action)
	}
}

// stateHints returns the actions that suit the agents' state, such as restart for one that
// has exited.
func (v *View) stateHints() (actions []actionHint) {
	agent, _ := v.agent(v.state.Focused)
	if agent.Flag.Kind != "" {
		actions = append(actions, v.hintFor(keymap.FlagAction, "flag"))
	}
	switch attention.ResultCause(agent) {
	case attention.ForCheck:
		actions = append(actions, v.hintFor(keymap.CheckAction, "check"))
	case attention.ForMerge:
		actions = append(actions, v.hintFor("diff", "review, merge"))
	}
	if v.state.ReadOnly {
		return actions
	}
	switch {
	case v.state.Popup != "":
		actions = append(actions, v.hintFor(keymap.StopAction, "close popup"))
	case agent.Suspended:
		actions = append(actions, v.hintFor(keymap.RestartAction, "resume"))
	case agent.State == api.Exited:
		actions = append(actions, v.hintFor(keymap.RestartAction, "restart"), v.hintFor(keymap.ForgetAction, "forget"))
	case agent.Queued > 0 && agent.Draft:
		actions = append(actions, v.hintFor(keymap.DeliverAction, "deliver "+textfmt.Count(agent.Queued, "message")))
	case v.state.Layout.Mode == layout.Canvas && !v.state.Layout.Zoom && !v.narrow():
		actions = append(actions, v.hintFor("move-left", "move"), v.hintFor("resize-left", "resize"))
	}
	if n := len(resume.Suspended(v.state.World)); n > 0 {
		actions = append(actions, v.hintFor(keymap.ResumeAction, fmt.Sprint("resume all ", n)))
	}
	return actions
}

// drawPhoneBar has signs in place of keys, since the prefix is awkward on a phone.
func (v *View) drawPhoneBar(c draw.Canvas) {
	actions := v.stateHints()
	for i := range actions {
		actions[i].Key = "▸"
	}
	add := func(name keymap.Action, sign, does string) {
		actions = append(actions, actionHint{keymap.Hint{Key: sign, Does: does}, name})
	}
	if !v.state.ReadOnly {
		add(keymap.NewAction, "+", "new")
	}
	add(keymap.DetachAction, "←", "detach")
	add(keymap.HelpAction, "?", "help")
	add(keymap.PaletteAction, "≡", "menu")
	hints, tap := v.hintsAndTap(actions)
	if state := v.describeLayout(c.Theme); state != "" {
		// The menu keeps its room, whatever the state.
		const minBar = 15
		end := c.PutRight(0, " "+draw.Fit(state, c.Width()-minBar-2))
		v.clickable(c.Sub(end, 0, c.Width(), 1), keymap.ProjectsAction)
		c = c.Sub(0, 0, end, 1)
	}
	v.bar.Draw(c.Sub(1, 0, c.Width(), 1), hints, tap)
}

// drawDefaultHints names the prefix once, and after it the keys most likely wanted.
func (v *View) drawDefaultHints(c draw.Canvas) {
	t := c.Theme
	actions := v.stateHints()
	if v.state.Layout.Zoom {
		actions = append(actions, v.hintFor("zoom", "unzoom"))
	}
	if !v.state.ReadOnly {
		actions = append(actions, v.hintFor(keymap.NewAction, "new agent"))
	}
	hints, tap := v.hintsAndTap(append(actions,
		v.hintFor("next", "next"), v.hintFor(keymap.LayoutAction, "layout"), v.hintFor(keymap.DetachAction, "detach"),
		v.hintFor(keymap.PaletteAction, "palette"), v.hintFor(keymap.ProjectsAction, "projects"), v.hintFor(keymap.HelpAction, "help")))

	lead := t.Strong.Render(v.keys.Prefixes()[0]) + t.Muted.Render(" then ")
	x := 0
	if v.state.Scene.Board != nil {
		x = widget.Hints(c.Sub(0, 0, c.Width()-draw.Width(lead)-13, 1), append(v.keys.Hints(card.Mode), v.keys.Hints(keymap.OnBoard)...), widget.PressKey(v.controls.Press))
		x = c.Put(x, 0, t.Border.Render("│  "))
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
		readOnly = t.Warn.Render(textfmt.VisibleLine(cmp.Or(string(v.state.Role), "read-only")))
	}
	state := draw.Join(t.Border.Render(" · "), unreachable, starting, readOnly)
	if v.narrow() {
		return state
	}
	if a.Zoom {
		zoomed = t.Accent.Render("zoomed")
	} else if hidden := len(a.Order) - len(v.state.Scene.Arranged()); hidden > 0 && !a.ShowsCards() {
		more = t.Muted.Render(fmt.Sprintf("+%d more", hidden))
	}
	return draw.Join(t.Border.Render(" · "), state, zoomed, more, t.Muted.Render(string(a.Mode)))
}
