package tui

import (
	"cmp"
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/tui/draw"
	"conduit/tui/keymap"
	"conduit/tui/panel/gate"
	"conduit/tui/panel/needs"
)

// leastBanner is the width that a banner wants before the tally has any.
const leastBanner = 50

// drawStrip draws the top row: where the person is, the agents here or a gate's
// banner, and a count over all projects.
func (m *model) drawStrip(c draw.Canvas) {
	t := c.Theme
	c.Clear()
	g, waiting := m.bannerGate()
	words, signs := m.tally(t)
	room := c.Width() / 2
	if m.describeModels(t, room) != "" {
		room = c.Width() / 4
	}
	count := draw.FirstFit(room, words, signs) + " "
	if m.narrow() || waiting && c.Width()-draw.Width(count) <= leastBanner {
		count = m.countNeeds(t)
	}
	end := c.PutRight(0, count)
	m.clickable(c.Sub(end-1, 0, c.Width(), 1), needsAction)
	if waiting {
		m.drawBanner(c.Sub(0, 0, end-1, 1), g)
		return
	}

	// Where the tabs have no row of their own, a model's name alone gives way to them.
	world := m.current().world
	crowded := m.narrow() && m.scene.tabs.Empty() && len(m.layout().Order) > 1 && !world.Supervisor.On && draw.ModelFault(world) == ""
	if models := m.describeModels(t, end/2-2); models != "" && !crowded {
		tally := end
		end = c.Sub(0, 0, tally, 1).PutRight(0, models+"  ")
		m.clickable(c.Sub(end, 0, tally-end, 1), usageAction)
	}
	place := "all projects"
	if project, exists := m.project(m.scope); exists {
		place = textfmt.VisibleLine(project.Name)
	}
	place = t.Strong.Render(draw.Fit(place, end/3))
	if c.Width() >= 80 {
		place = t.Accent.Bold(true).Render(draw.Fit(textfmt.VisibleLine(cmp.Or(m.options.Name, "conduit")), 16)) + t.Line.Render(" │ ") + place
	}
	x := c.Put(1, 0, place)
	m.clickable(c.Sub(0, 0, x, 1), projectsAction)
	if m.scene.sidebar.Empty() && m.scene.tabs.Empty() {
		m.drawTabs(c.Sub(x+2, 0, end-x-3, 1))
	}
}

func (m *model) clickable(c draw.Canvas, name keymap.Action) {
	c.OnClick(func() tea.Cmd { return m.perform(name) })
}

// countNeeds is the button that opens the list of what needs the person.
func (m *model) countNeeds(t *draw.Theme) string {
	switch all := needs.In(m.world); {
	case len(all) == 0:
		return t.Muted.Render(" ◇ 0 ")
	case all[0].Pressing():
		return draw.Pill(t.Warn, fmt.Sprint("◆ ", len(all)))
	default:
		return draw.Pill(t.Good, fmt.Sprint("◇ ", len(all)))
	}
}

// tally counts the agents of all projects, in words and in signs.
func (m *model) tally(t *draw.Theme) (words, signs string) {
	for _, like := range []api.Agent{{State: api.Running}, {State: api.Gated}, {Mark: api.Failed}, {Mark: api.Finished}, {Suspended: true}, {State: api.Idle}} {
		kind, n := t.Status(like), 0
		for _, agent := range m.world.Agents {
			if status := t.Status(agent); status.Word == kind.Word || kind.Group < draw.Resting && status.Group == kind.Group {
				n++
			}
		}
		if n > 1 && kind.Group == draw.NeedsYou {
			kind.Word = "need you"
		}
		if n > 0 {
			words = draw.Join(t.Muted.Render(", "), words, kind.Style.Render(fmt.Sprint(n, " ", kind.Word)))
			signs = draw.Join(" ", signs, kind.Style.Render(fmt.Sprint(kind.Sign, n)))
		}
	}
	return words, signs
}

// bannerGate returns the first gate that waits out of sight.
func (m *model) bannerGate() (api.Gate, bool) {
	if m.deciding() || len(m.world.Gates) == 0 {
		return api.Gate{}, false
	}
	return m.world.Gates[0], true
}

func (m *model) drawBanner(c draw.Canvas, g api.Gate) {
	style, does := c.Theme.Warn, " to decide"
	if g.Routine {
		style, does = c.Theme.Accent, " to go there"
	} else if m.options.ReadOnly {
		does = " to read"
	}
	if n := len(m.world.Gates); n > 1 {
		does += fmt.Sprintf(" (1 of %d)", n)
	}
	key := draw.FirstFit(c.Width()/2, m.keys.Key(attendAction)+does, m.keys.Key(attendAction))
	if key = "  " + key; m.narrow() {
		key = ""
	}
	text := draw.Pad("◆ "+gate.Headline(g, m.world)+": "+draw.Brief(g.Text), c.Width()-draw.Width(key)-2)
	c.Row(0, draw.Pill(style, text+key))
	m.clickable(c, attendAction)
}

// describeModels says whether the Supervisor is on, who answered last and any
// fault, as fully as there is room for.
func (m *model) describeModels(t *draw.Theme, room int) string {
	world := m.current().world
	status := world.Models
	who := textfmt.VisibleLine(draw.Join(" ", status.Provider, status.Model))
	var sign, on, mark, fault string
	if world.Supervisor.On {
		sign, on = t.Good.Render("◉"), t.Good.Render("◉ Supervisor")
	}
	if why := draw.ModelFault(world); why != "" {
		mark, fault = t.Bad.Render("✗"), t.Bad.Render("✗ "+strings.TrimPrefix(draw.Brief(why), who+": "))
	}
	who = t.Muted.Render(who)
	switch whole := draw.Join(" ", on, who, fault); {
	case draw.Width(whole) <= room:
		return whole
	case draw.Width(draw.Join(" ", sign, who, mark))+leastNote <= room:
		return draw.Fit(draw.Join(" ", sign, who, fault), room)
	}
	model := t.Muted.Render(textfmt.VisibleLine(status.Model))
	return draw.Fit(draw.FirstFit(room, draw.Join(" ", sign, mark, who), draw.Join(" ", sign, mark, model)), max(room, 4))
}
