// Package activity answers "what did I miss" for one project. It opens where the
// person left off, and moves that mark when it closes.
package activity

import (
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/tui/client"
	"conduit/tui/keymap"
	"conduit/tui/panel"
	"conduit/tui/widget"
)

const (
	// maxEvents is how many of the latest matching events the panel asks for.
	maxEvents = 300
	// unfiltered is the first value of each choice.
	unfiltered = "(all)"
)

// Panel is the events, over their filters.
type Panel struct {
	host    panel.Host
	project api.Project

	text        *widget.Field
	agent, kind widget.Choice
	form        widget.Form

	watch    client.Watch[api.ActivityQuery, api.ActivityLog]
	revision uint64
	events   []api.Activity
	// leftOff stays as it was on opening.
	leftOff time.Time
	loaded  bool
	err     error

	tail    widget.Tail
	entries widget.Cache[[]widget.Entry]
}

// New returns the panel, and the command that fills it.
func New(host panel.Host, project api.Project) (*Panel, tea.Cmd) {
	p := &Panel{
		host: host, project: project, text: widget.NewField("Find   ", "any text"),
		agent: widget.Choice{Keys: host.Keys(), Label: "Agent  ", Values: []string{unfiltered}},
		kind:  widget.Choice{Keys: host.Keys(), Label: "Kind   ", Values: []string{unfiltered}},
	}
	for _, kind := range api.ActivityKinds {
		p.kind.Values = append(p.kind.Values, string(kind))
	}
	p.form.Controls = []widget.Control{p.text, &p.agent, &p.kind}
	p.watch = client.Watch[api.ActivityQuery, api.ActivityLog]{Server: host.Server, Method: api.ListActivity, Params: p.query, Then: p.applyLog}
	p.agent.Clicked = p.refilter
	p.kind.Clicked = p.refilter
	return p, p.Refresh()
}

func (p *Panel) query() api.ActivityQuery {
	return api.ActivityQuery{
		Project: p.project.ID, Limit: maxEvents,
		Text: strings.TrimSpace(p.text.Value()), Agent: chosen(p.agent), Kind: api.ActivityKind(chosen(p.kind)),
	}
}

func chosen(c widget.Choice) string {
	if c.Current == 0 {
		return ""
	}
	return c.Values[c.Current]
}

func (p *Panel) applyLog(_ api.ActivityQuery, log api.ActivityLog, err error) tea.Cmd {
	p.err = err
	if err != nil {
		return nil
	}
	if !p.loaded {
		p.leftOff = log.LeftOff
		p.loaded = true
		p.tail.Show(p.leftOff)
	}
	p.events = log.Events
	p.entries.Invalidate()
	for _, e := range p.events {
		p.addAgentFilter(e.Agent)
	}
	return nil
}

// addAgentFilter adds an agent to the filter. One that is gone may still have events.
func (p *Panel) addAgentFilter(agent string) {
	if agent != "" && !slices.Contains(p.agent.Values, agent) {
		p.agent.Values = append(p.agent.Values, agent)
	}
}

// Refresh implements panel.Live.
func (p *Panel) Refresh() tea.Cmd {
	world := p.host.World()
	for _, a := range world.Agents {
		if a.ProjectID == p.project.ID {
			p.addAgentFilter(a.Name)
		}
	}
	if p.loaded && p.err == nil && world.TeamRevision == p.revision {
		return nil
	}
	p.revision = world.TeamRevision
	return p.watch.Refresh()
}

func (p *Panel) refilter() tea.Cmd {
	p.tail.Follow()
	return p.watch.Refresh()
}

// OnClose implements panel.CloseListener.
func (p *Panel) OnClose() tea.Cmd {
	if !p.loaded || p.host.Refusal(rpc.Viewer) != "" {
		return nil
	}
	return panel.Request(p.host, api.MarkRead, p.project.ID)
}

// Update implements panel.Panel.
func (p *Panel) Update(msg tea.Msg) tea.Cmd {
	switch action := widget.Action(p.host.Keys(), msg); {
	case action == widget.Cancel:
		p.host.Close(p)
	case action == widget.Next:
		p.form.Step(1)
	case action == widget.Previous:
		p.form.Step(-1)
	case widget.Moves(action):
		p.tail.Scroll(action)
	default:
		before := p.query()
		p.form.Active().Update(msg)
		if p.query() != before {
			return p.refilter()
		}
	}
	return nil
}

// Hints implements panel.Panel.
func (p *Panel) Hints() []keymap.Hint {
	keys := p.host.Keys()
	hints := []keymap.Hint{keys.Hint(widget.Next, "next filter"), widget.UpDown(keys, "scroll"), keys.Hint(widget.Cancel, "close")}
	if p.form.Choosing() {
		hints = slices.Insert(hints, 0, widget.LeftRight(keys, "change"))
	}
	return hints
}
