// Package resume restarts the agents that ended with Conduit, and shows what
// became of each.
package resume

import (
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/tui/client"
	"conduit/tui/draw"
	"conduit/tui/keymap"
	"conduit/tui/panel"
	"conduit/tui/widget"
)

// Suspended returns the agents, of all projects, that wait to be resumed.
func Suspended(world api.World) []api.Agent {
	return slices.DeleteFunc(slices.Clone(world.Agents), func(a api.Agent) bool { return !a.Suspended })
}

// Panel closes by itself unless an agent could not be resumed. Closing it early
// stops nothing.
type Panel struct {
	host   panel.Hub
	agents []api.Agent
	// outcomes are those of the first agents; the next is being restarted.
	outcomes []error
	text     widget.Text
}

// New returns the panel, and the command that restarts the agents one by one.
func New(host panel.Hub, agents []api.Agent) (*Panel, tea.Cmd) {
	p := &Panel{host: host, agents: agents}
	return p, p.next()
}

func (p *Panel) next() tea.Cmd {
	if len(p.outcomes) == len(p.agents) {
		p.finish()
		return nil
	}
	id := p.agents[len(p.outcomes)].ID
	// Another terminal may have resumed it meanwhile, and it must not be cut short.
	if !slices.ContainsFunc(Suspended(p.host.World()), func(a api.Agent) bool { return a.ID == id }) {
		p.outcomes = append(p.outcomes, nil)
		return p.next()
	}
	server, _ := p.host.Locate(id)
	return client.Call(server, api.RestartAgent, id, func(_ api.Agent, err error) tea.Cmd {
		p.outcomes = append(p.outcomes, err)
		return p.next()
	})
}

func (p *Panel) resumed() (n int) {
	for _, err := range p.outcomes {
		if err == nil {
			n++
		}
	}
	return n
}

func (p *Panel) finish() {
	if p.resumed() == len(p.agents) {
		p.host.Close(p)
	}
	p.host.Notify(fmt.Sprintf("Resumed %d of %d.", p.resumed(), len(p.agents)))
}

// Update implements panel.Panel.
func (p *Panel) Update(msg tea.Msg) tea.Cmd {
	done := p.text.HandleReadOnly(p.host.Keys(), msg)
	if done {
		p.host.Close(p)
	}
	return nil
}

// Draw implements panel.Panel. Failures come first.
func (p *Panel) Draw(c draw.Canvas) {
	t := c.Theme
	dialog := widget.Dialog{Title: "Resume all", Width: 70}
	var failed, others []string
	for i, agent := range p.agents {
		name := textfmt.VisibleLine(agent.Project + "/" + agent.Name)
		switch {
		case i >= len(p.outcomes):
			others = append(others, t.Muted.Render("◌ "+name))
		case p.outcomes[i] == nil:
			others = append(others, t.Good.Render("✓ ")+name+t.Muted.Render(" resumed"))
		default:
			failed = append(failed, t.Bad.Render("✗ ")+name+t.Bad.Render(" not resumed"))
			failed = append(failed, draw.HangingIndent("  ", draw.Wrap(t.Text, textfmt.Visible(p.outcomes[i].Error()), dialog.Room(c)-2))...)
		}
	}
	lines := slices.Concat(failed, others)
	if failed != nil {
		lines = append(lines, draw.Wrap(t.Muted, "\nThey take this terminal's environment: after changing it, attach again.", dialog.Room(c))...)
	}
	p.text.Draw(dialog.Draw(c, len(lines)), lines)
}

// Hints implements panel.Panel.
func (p *Panel) Hints() []keymap.Hint { return widget.ReadingHints(p.host.Keys()) }
