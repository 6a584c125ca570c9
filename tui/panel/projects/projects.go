// Package projects lists every machine, project and agent: as a dialog to jump
// from, and as the sidebar.
package projects

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/tui/draw"
	"conduit/tui/keymap"
	"conduit/tui/panel"
	"conduit/tui/widget"
)

// entry is a row: a project, one of its agents, or a further machine.
type entry struct {
	project api.Project
	agent   *api.Agent
	machine *panel.Machine
}

func entries(hub panel.Hub) []entry {
	var all []entry
	world := hub.World()
	for _, machine := range hub.Machines() {
		if machine.Name != "" {
			all = append(all, entry{machine: &machine})
		}
		for _, project := range machine.World().Projects {
			project.ID, project.Name = machine.Prefix(project.ID), machine.Prefix(project.Name)
			all = append(all, entry{project: project})
			for i, agent := range world.Agents {
				if agent.ProjectID != project.ID {
					continue
				}
				at := len(all)
				// A shell follows the pane that it was opened from.
				if from := slices.IndexFunc(all, func(e entry) bool { return e.agent != nil && e.agent.ID == agent.Beside }); from >= 0 {
					at = from + 1
				}
				all = slices.Insert(all, at, entry{project: project, agent: &world.Agents[i]})
			}
		}
	}
	return all
}

func (e entry) id() string {
	if e.agent != nil {
		return e.agent.ID
	}
	return e.project.ID
}

func (e entry) matches(filter string) bool {
	text := e.project.Name
	if e.agent != nil {
		text += "/" + e.agent.Name + " " + e.agent.Command + " " + e.agent.Task
	} else if e.machine != nil {
		text = e.machine.Name
	}
	return strings.Contains(strings.ToLower(text), strings.ToLower(filter))
}

func (e entry) open(host panel.Hub) tea.Cmd {
	switch {
	case e.machine != nil:
		return host.OpenMachine(e.machine.Name)
	case e.agent != nil:
		host.Focus(e.agent.ID)
	default:
		host.ShowProject(e.project.ID)
	}
	return nil
}

func drawMachine(row draw.Canvas, machine panel.Machine, wide bool) {
	t := row.Theme
	state := t.Muted.Render("connecting…")
	switch {
	case machine.Up:
		state = t.Good.Render("connected")
	case machine.Failure != "" && wide:
		state = t.Bad.Render("✗ " + machine.Failure)
	case machine.Failure != "":
		state = t.Bad.Render("✗ lost")
	}
	row.Put(0, 0, draw.Fit(t.Accent.Bold(true).Render("⇄ "+textfmt.VisibleLine(machine.Name))+"  "+state, row.Width()))
}

func (e entry) draw(row draw.Canvas) {
	const nameWidth, stateWidth = 20, 15
	t := row.Theme
	wide := row.Width() > 50
	if e.machine != nil {
		drawMachine(row, *e.machine, wide)
		return
	}
	if e.agent == nil {
		x := row.Put(0, 0, t.Strong.Render(textfmt.VisibleLine(e.project.Name)))
		if wide {
			row.Put(x+2, 0, t.Muted.Render(textfmt.VisibleLine(e.project.Dir)))
		}
		return
	}
	status := t.Status(*e.agent)
	name := " " + status.Mark() + " " + textfmt.VisibleLine(e.agent.Label())
	word := status.Style.Render(status.Word)
	result := t.ResultBadges(*e.agent)
	if wide {
		row.Put(0, 0, draw.Pad(name, nameWidth)+" "+draw.Pad(word, stateWidth)+draw.Join(" ", t.Badges(*e.agent), result, t.Summary(*e.agent)))
		return
	}
	if e.agent.Limited && status.Group == draw.Idle {
		word = t.Bad.Render(draw.LimitReached)
	} else if result != "" && status.Group != draw.NeedsYou {
		// The sign before the name tells the state, so its word can give way.
		word = draw.FirstFit(row.Width()-draw.Width(name)-1, result+" "+word, result, word)
	}
	row.Put(0, 0, draw.Fit(name, row.PutRight(0, word)-1))
}

// Sidebar is the list that stays at the side.
type Sidebar struct{ list widget.List }

// Draw draws the list with the row of an agent or a project current.
func (s *Sidebar) Draw(c draw.Canvas, host panel.Hub, current string) {
	all := entries(host)
	s.list.Current = slices.IndexFunc(all, func(e entry) bool { return e.id() == current })
	s.list.Draw(c, len(all), func(i int, row draw.Canvas) { all[i].draw(row) }, func() tea.Cmd { return all[s.list.Current].open(host) })
}

// Panel is the dialog. Typing narrows it.
type Panel struct {
	host   panel.Hub
	filter *widget.Field
	list   widget.List
}

// New returns the dialog, opened at a project.
func New(host panel.Hub, project string) *Panel {
	p := &Panel{host: host, filter: widget.NewField("Find  ", "a project, an agent or a task")}
	p.list.Current = max(slices.IndexFunc(p.rows(), func(e entry) bool { return e.id() == project }), 0)
	return p
}

func (p *Panel) rows() []entry {
	all := slices.Insert(entries(p.host), 0, entry{project: api.Project{ID: panel.AllProjects, Name: "All projects"}})
	all = slices.DeleteFunc(all, func(e entry) bool { return !e.matches(p.filter.Value()) })
	p.list.Move("", len(all))
	return all
}

// Update implements panel.Panel.
func (p *Panel) Update(msg tea.Msg) tea.Cmd {
	switch action := widget.Action(p.host.Keys(), msg); action {
	case widget.Up, widget.Down, widget.PageUp, widget.PageDown:
		p.list.Move(action, len(p.rows()))
	case widget.Accept:
		return p.pick()
	case widget.Cancel:
		p.host.Close(p)
	default:
		before := p.filter.Value()
		p.filter.Update(msg)
		if p.filter.Value() != before {
			p.list.Current = 0
		}
	}
	return nil
}

func (p *Panel) pick() tea.Cmd {
	if rows := p.rows(); len(rows) > 0 {
		p.host.Close(p)
		return rows[p.list.Current].open(p.host)
	}
	return nil
}

// Draw implements panel.Panel.
func (p *Panel) Draw(c draw.Canvas) {
	rows := p.rows()
	inside := widget.Dialog{Title: "Projects and agents", Width: 76}.Draw(c, 3+len(entries(p.host)))
	p.filter.Draw(inside, true)
	if len(rows) == 0 {
		inside.Put(2, 2, c.Theme.Muted.Render("Nothing matches."))
	}
	p.list.Draw(inside.Rows(2, inside.Height()), len(rows), func(i int, row draw.Canvas) { rows[i].draw(row) }, p.pick)
}

// Hints implements panel.Panel.
func (p *Panel) Hints() []keymap.Hint {
	keys := p.host.Keys()
	return []keymap.Hint{keys.Hint(widget.Accept, "go there"), widget.UpDown(keys, "choose"), keys.Hint(widget.Cancel, "close")}
}
