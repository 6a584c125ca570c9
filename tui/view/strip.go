package view

import (
	"cmp"
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/tui/draw"
	"conduit/tui/keymap"
	"conduit/tui/panel"
	"conduit/tui/panel/gate"
	"conduit/tui/panel/needs"
)

// minBannerWidth is the width under which the count of states shrinks to make room for a
// banner.
const minBannerWidth = 50

// drawStrip draws the top row: where the person is, the agents here or a gate's
// banner, and a count over all projects.
func (v *View) drawStrip(c draw.Canvas) {
	t := c.Theme
	c.Clear()
	g, waiting := v.bannerGate()
	words, signs := v.countStates(t)
	room := c.Width() / 2
	if v.describeModels(t, room) != "" {
		room = c.Width() / 4
	}
	facts := v.zoomedFacts(t, c.Width()-draw.Width(signs)-4)
	count := draw.FirstFit(min(room, c.Width()-draw.Width(facts)-4), words, signs) + " "
	if v.narrow() || waiting && c.Width()-draw.Width(count) <= minBannerWidth {
		count = v.countNeeds(t)
	}
	end := c.PutRight(0, count)
	v.clickable(c.Sub(end-1, 0, c.Width(), 1), keymap.NeedsAction)
	if !waiting || end > 2*minBannerWidth {
		end = v.drawPeople(c, end)
	}
	if waiting {
		x := 0
		if facts != "" {
			x = c.Put(1, 0, v.zoomedFacts(t, end/2)) + 1
		}
		v.drawBanner(c.Sub(x, 0, end-x-1, 1), g)
		return
	}

	// Where the tabs have no row of their own, a model's name alone gives way to them.
	world := v.state.MachineWorld
	crowded := v.narrow() && v.state.Scene.Tabs.Empty() && len(v.state.Layout.Order) > 1 && !world.Supervisor.On && draw.ModelError(world) == ""
	crowded = crowded || facts != "" && end-draw.Width(facts) < minNoteWidth
	if models := v.describeModels(t, (end-draw.Width(facts))/2-2); models != "" && !crowded {
		tally := end
		end = c.Sub(0, 0, tally, 1).PutRight(0, models+"  ")
		v.clickable(c.Sub(end, 0, tally-end, 1), keymap.UsageAction)
	}
	place := "all projects"
	if project, exists := panel.FindProject(v.state.World, v.state.Scope); exists {
		place = textfmt.VisibleLine(project.Name)
	}
	place = t.Strong.Render(draw.Fit(place, end/3))
	if c.Width() >= 80 {
		place = t.Accent.Bold(true).Render(draw.Fit(textfmt.VisibleLine(cmp.Or(v.state.Name, "conduit")), 16)) + t.Border.Render(" │ ") + place
	}
	if facts != "" && draw.Width(place+facts)+6 > end {
		v.drawZoomed(c.Sub(1, 0, end-2, 1), facts)
		return
	}
	x := c.Put(1, 0, place)
	v.clickable(c.Sub(0, 0, x, 1), keymap.ProjectsAction)
	if facts != "" {
		v.drawZoomed(c.Sub(x+2, 0, end-x-3, 1), facts)
	} else if v.state.Scene.Sidebar.Empty() && v.state.Scene.Tabs.Empty() {
		v.drawTabs(c.Sub(x+2, 0, end-x-3, 1))
	}
}

func (v *View) clickable(c draw.Canvas, name keymap.Action) {
	c.OnClick(func() tea.Cmd { return v.controls.Perform(name) })
}

// countNeeds is the button that opens the list of what needs the person.
func (v *View) countNeeds(t *draw.Theme) string {
	switch all := needs.In(v.state.World); {
	case len(all) == 0:
		return t.Muted.Render(" ◇ 0 ")
	case all[0].Urgent():
		return draw.Pill(t.Warn, fmt.Sprint("◆ ", len(all)))
	default:
		return draw.Pill(t.Good, fmt.Sprint("◇ ", len(all)))
	}
}

// countStates counts the agents of all projects, in words and in signs.
func (v *View) countStates(t *draw.Theme) (words, signs string) {
	flagged := api.Agent{State: api.Idle, Flag: api.AgentFlag{TurnFlag: api.TurnFlag{Kind: api.FlagLoop}}}
	for _, like := range []api.Agent{{State: api.Running}, {State: api.Gated}, flagged, {Mark: api.Failed}, {Mark: api.Finished}, {Suspended: true}, {State: api.Idle}} {
		kind := t.Status(like)
		n := 0
		for _, agent := range v.state.World.Agents {
			if !agent.IsShell() && countsAs(t.Status(agent), kind) {
				n++
			}
		}
		if n > 1 && like.State == api.Gated {
			kind.Word = "need you"
		}
		if n > 0 {
			words = draw.Join(t.Muted.Render(", "), words, kind.Style.Render(fmt.Sprint(n, " ", kind.Word)))
			signs = draw.Join(" ", signs, kind.Style.Render(fmt.Sprint(kind.Sign, n)))
		}
	}
	return words, signs
}

// countsAs reports whether a status belongs in the count of a kind. Flags have a count of their own.
func countsAs(status, kind draw.Status) bool {
	if status.Sign == draw.FlagSign || kind.Sign == draw.FlagSign {
		return status.Sign == kind.Sign
	}
	return status.Word == kind.Word || kind.Group < draw.Idle && status.Group == kind.Group
}

// bannerGate returns the first gate that waits out of sight.
func (v *View) bannerGate() (api.Gate, bool) {
	if v.deciding() || len(v.state.World.Gates) == 0 {
		return api.Gate{}, false
	}
	return v.state.World.Gates[0], true
}

func (v *View) drawBanner(c draw.Canvas, g api.Gate) {
	style, does := c.Theme.Warn, " to decide"
	answersInDialog := v.state.ReadOnly && v.state.Decides
	if g.Routine && !answersInDialog {
		style, does = c.Theme.Accent, " to go there"
	} else if !v.state.Decides {
		does = " to read"
	}
	if n := len(v.state.World.Gates); n > 1 {
		does += fmt.Sprintf(" (1 of %d)", n)
	}
	key := draw.FirstFit(c.Width()/2, v.keys.Key(keymap.AttendAction)+does, v.keys.Key(keymap.AttendAction))
	key = "  " + key
	if v.narrow() {
		key = ""
	}
	text := draw.Pad("◆ "+gate.Headline(g, v.state.World)+": "+draw.Brief(g.Line()), c.Width()-draw.Width(key)-2)
	c.Row(0, draw.Pill(style, text+key))
	v.clickable(c, keymap.AttendAction)
}

// describeModels says whether the Supervisor is on, who answered last and any
// error, as fully as there is room for.
func (v *View) describeModels(t *draw.Theme, room int) string {
	world := v.state.MachineWorld
	status := world.Models
	who := textfmt.VisibleLine(draw.Join(" ", status.Provider, status.Model))
	var sign, on, mark, failure string
	if world.Supervisor.On {
		sign, on = t.Good.Render("◉"), t.Good.Render("◉ Supervisor")
	}
	if why := draw.ModelError(world); why != "" {
		mark, failure = t.Bad.Render("✗"), t.Bad.Render("✗ "+strings.TrimPrefix(draw.Brief(why), who+": "))
	}
	who = t.Muted.Render(who)
	switch whole := draw.Join(" ", on, who, failure); {
	case draw.Width(whole) <= room:
		return whole
	case draw.Width(draw.Join(" ", sign, who, mark))+minNoteWidth <= room:
		return draw.Fit(draw.Join(" ", sign, who, failure), room)
	}
	model := t.Muted.Render(textfmt.VisibleLine(status.Model))
	return draw.Fit(draw.FirstFit(room, draw.Join(" ", sign, mark, who), draw.Join(" ", sign, mark, model)), max(room, 4))
}
