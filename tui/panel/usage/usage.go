// Package usage shows what agents have reported of their tokens, cost and
// limits, and what Conduit's own models have used. What agents have not reported
// is shown as unknown, never as zero.
package usage

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/tui/client"
	"conduit/tui/draw"
	"conduit/tui/keymap"
	"conduit/tui/panel"
	"conduit/tui/widget"
)

// Panel is the usage panel.
type Panel struct {
	host   panel.Host
	agents []api.AgentUsage
	err    error
	text   widget.Text

	watch  client.Watch[rpc.None, []api.AgentUsage]
	loaded bool
}

// New returns the panel, and the command that fills it.
func New(host panel.Host) (*Panel, tea.Cmd) {
	p := &Panel{host: host}
	p.watch = client.Watch[rpc.None, []api.AgentUsage]{
		Server: host.Server, Method: api.ListUsage, Params: func() rpc.None { return rpc.None{} },
		Then: func(_ rpc.None, agents []api.AgentUsage, err error) tea.Cmd {
			p.agents = agents
			p.err = err
			p.loaded = true
			return nil
		},
	}
	return p, p.Refresh()
}

// Refresh implements panel.Live.
func (p *Panel) Refresh() tea.Cmd { return p.watch.Refresh() }

// Passive implements panel.Passive.
func (*Panel) Passive() {}

// Update implements panel.Panel.
func (p *Panel) Update(msg tea.Msg) tea.Cmd {
	done := p.text.HandleReadOnly(p.host.Keys(), msg)
	if done {
		p.host.Close(p)
	}
	return nil
}

// Draw implements panel.Panel.
func (p *Panel) Draw(c draw.Canvas) {
	dialog := widget.Dialog{Title: panel.Title(p.host, "Usage", ""), Width: 72}
	lines := slices.Concat(p.lines(c.Theme, dialog.Room(c)), []string{""}, models(c.Theme, p.host.World(), dialog.Room(c)))
	p.text.Draw(dialog.Draw(c, len(lines)), lines)
}

// lines are the agents' sections, one under another.
func (p *Panel) lines(t *draw.Theme, width int) []string {
	switch {
	case p.err != nil:
		return t.ErrorLines(p.err, width)
	case !p.loaded:
		return []string{t.Muted.Render("One moment…")}
	case len(p.agents) == 0:
		return draw.Wrap(t.Muted, "There is no agent yet, and a shell reports no usage.", width)
	}
	return slices.Concat(spending(t, p.agents, width), []string{""}, limits(t, p.agents, time.Now(), width))
}

// Hints implements panel.Panel.
func (p *Panel) Hints() []keymap.Hint { return widget.ReadingHints(p.host.Keys()) }
