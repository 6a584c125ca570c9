package tui

import (
	"cmp"
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"conduit/tui/keymap"
	"conduit/tui/look"
	"conduit/tui/panel/gate"
	"conduit/tui/panel/needs"
	"conduit/wire"
)

// leastBanner is the width that a banner wants before the tally has any.
const leastBanner = 50

// drawStrip draws the top row: where the person is, the agents here or a gate's
// banner, and a count over all projects.
func (m *model) drawStrip(c look.Canvas) {
	t := c.Theme
	c.Clear()
	g, waiting := m.bannerGate()
	words, signs := m.tally(t)
	room := c.Width() / 2
	if m.describeModels(t, room) != "" {
		room = c.Width() / 4
	}
	count := look.FirstFit(room, words, signs) + " "
	if m.narrow() || waiting && c.Width()-look.Width(count) <= leastBanner {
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
	crowded := m.narrow() && m.scene.tabs.Empty() && len(m.layout().Order) > 1 && !world.Supervisor.On && look.ModelFault(world) == ""
	if models := m.describeModels(t, end/2-2); models != "" && !crowded {
		tally := end
		end = c.Sub(0, 0, tally, 1).PutRight(0, models+"  ")
		m.clickable(c.Sub(end, 0, tally-end, 1), usageAction)
	}
	place := "all projects"
	if project, exists := m.project(m.scope); exists {
		place = wire.VisibleLine(project.Name)
	}
	place = t.Strong.Render(look.Fit(place, end/3))
	if c.Width() >= 80 {
		place = t.Accent.Bold(true).Render(look.Fit(wire.VisibleLine(cmp.Or(m.options.Name, "conduit")), 16)) + t.Line.Render(" │ ") + place
	}
	x := c.Put(1, 0, place)
	m.clickable(c.Sub(0, 0, x, 1), projectsAction)
	if m.scene.sidebar.Empty() && m.scene.tabs.Empty() {
		m.drawTabs(c.Sub(x+2, 0, end-x-3, 1))
	}
}

func (m *model) clickable(c look.Canvas, name keymap.Action) {
	c.OnClick(func() tea.Cmd { return m.perform(name) })
}

// countNeeds is the button that opens the list of what needs the person.
func (m *model) countNeeds(t *look.Theme) string {
	switch all := needs.In(m.world); {
	case len(all) == 0:
		return t.Muted.Render(" ◇ 0 ")
	case all[0].Pressing():
		return look.Pill(t.Warn, fmt.Sprint("◆ ", len(all)))
	default:
		return look.Pill(t.Good, fmt.Sprint("◇ ", len(all)))
	}
}

// tally counts the agents of all projects, in words and in signs.
func (m *model) tally(t *look.Theme) (words, signs string) {
	for _, like := range []wire.Agent{{State: wire.Running}, {State: wire.Gated}, {Mark: wire.Failed}, {Mark: wire.Finished}, {Suspended: true}, {State: wire.Idle}} {
		kind, n := t.Status(like), 0
		for _, agent := range m.world.Agents {
			if status := t.Status(agent); status.Word == kind.Word || kind.Group < look.Resting && status.Group == kind.Group {
				n++
			}
		}
		if n > 1 && kind.Group == look.NeedsYou {
			kind.Word = "need you"
		}
		if n > 0 {
			words = look.Join(t.Muted.Render(", "), words, kind.Style.Render(fmt.Sprint(n, " ", kind.Word)))
			signs = look.Join(" ", signs, kind.Style.Render(fmt.Sprint(kind.Sign, n)))
		}
	}
	return words, signs
}

// bannerGate returns the first gate that waits out of sight.
func (m *model) bannerGate() (wire.Gate, bool) {
	if m.deciding() || len(m.world.Gates) == 0 {
		return wire.Gate{}, false
	}
	return m.world.Gates[0], true
}

func (m *model) drawBanner(c look.Canvas, g wire.Gate) {
	style, does := c.Theme.Warn, " to decide"
	if g.Routine {
		style, does = c.Theme.Accent, " to go there"
	} else if m.options.ReadOnly {
		does = " to read"
	}
	if n := len(m.world.Gates); n > 1 {
		does += fmt.Sprintf(" (1 of %d)", n)
	}
	key := look.FirstFit(c.Width()/2, m.keys.Key(attendAction)+does, m.keys.Key(attendAction))
	if key = "  " + key; m.narrow() {
		key = ""
	}
	text := look.Pad("◆ "+gate.Headline(g, m.world)+": "+look.Brief(g.Text), c.Width()-look.Width(key)-2)
	c.Row(0, look.Pill(style, text+key))
	m.clickable(c, attendAction)
}

// drawTabs lists the agents here, shown or not, keeping the focused one in view.
func (m *model) drawTabs(c look.Canvas) {
	t, a := c.Theme, m.layout()
	tabs := make([]string, len(a.Order))
	for i, id := range a.Order {
		agent, _ := m.agent(id)
		name := t.Muted
		if id == a.Focus {
			name = t.Strong
		}
		tabs[i] = name.Render(fmt.Sprint(" ", i+1, " ", look.Fit(m.name(agent), 20))) + " " + t.Status(agent).Mark() + " "
	}
	const arrow = 3
	focus, first := slices.Index(a.Order, a.Focus), 0
	for first < focus && look.Width(look.Join("", tabs[first:focus+1]...)) > c.Width()-2*arrow {
		first++
	}
	// An arrow leads to the nearest tab that is out of sight.
	leads := func(to, x, width int) {
		id := a.Order[to]
		c.Sub(x, 0, width, 1).OnClick(func() tea.Cmd {
			m.gates.PutOff()
			m.Focus(id)
			return nil
		})
	}
	x := 0
	if first > 0 {
		x = c.Put(0, 0, t.Muted.Render(" ‹ "))
		leads(first-1, 0, x)
	}
	for i := first; i < len(tabs); i++ {
		room := c.Width() - x
		if i < len(tabs)-1 {
			room -= arrow
		}
		if i > focus && look.Width(tabs[i]) > room {
			c.Put(x, 0, t.Muted.Render(" › "))
			leads(i, x, c.Width())
			return
		}
		tab := c.Sub(x, 0, min(look.Width(tabs[i]), room), 1)
		if tab.Put(0, 0, tabs[i]); i == focus {
			tab.Highlight()
		}
		leads(i, x, tab.Width())
		x += tab.Width()
	}
}
