// Package compare shows side by side the agents that were started on one prompt, and keeps one.
package compare

import (
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/tui/client"
	"conduit/tui/draw"
	"conduit/tui/keymap"
	"conduit/tui/panel"
	"conduit/tui/panel/ask"
	"conduit/tui/widget"
)

const comparing keymap.Mode = "compare"

const (
	previous keymap.Action = "compare-previous"
	next     keymap.Action = "compare-next"
	keep     keymap.Action = "compare-keep"
	review   keymap.Action = "compare-diff"
	visit    keymap.Action = "compare-open"
	leave    keymap.Action = "compare-close"
)

// Keys are the panel's default keys.
var Keys = keymap.Section{Title: "In a comparison", Mode: comparing, Bindings: []keymap.Binding{
	keymap.Bind(previous, "left shift+tab", "choose an agent", ""),
	keymap.Bind(next, "right tab", "choose an agent", ""),
	keymap.Bind(keep, "k", "keep it and remove the others, after asking", ""),
	keymap.Bind(review, "v", "its diff", ""),
	keymap.Bind(visit, "enter", "go to its pane", ""),
	keymap.Bind(leave, "q esc", "close", ""),
}}

// Panel has a column for each agent of a group.
type Panel struct {
	host     panel.Host
	showDiff func(api.Agent) tea.Cmd
	// opener is the agent whose group this is.
	opener  api.Agent
	columns []*column
	// current is the chosen column, and first the leftmost one in view.
	current, first int

	// question is set while one is asked.
	question *ask.Confirm
	removing bool
	closed   bool
	err      error
}

type column struct {
	agent api.Agent
	// diff is nil until it has been read, and err says why the last reading failed.
	diff    *api.Diff
	err     error
	reading bool
	readAt  progress

	lines widget.Cache[[]string]
	text  widget.Text
}

// progress changes whenever an agent's files are likely to have.
type progress struct {
	state   api.State
	changes api.Changes
	replied time.Time
}

// New returns the panel, and the command that reads each agent's files.
func New(host panel.Host, agent api.Agent, showDiff func(api.Agent) tea.Cmd) (*Panel, tea.Cmd) {
	p := &Panel{host: host, opener: agent, showDiff: showDiff}
	load := p.Refresh()
	p.current = max(p.indexOf(agent.ID), 0)
	return p, load
}

func (p *Panel) indexOf(agentID string) int {
	return slices.IndexFunc(p.columns, func(c *column) bool { return c.agent.ID == agentID })
}

// Refresh implements panel.Live.
func (p *Panel) Refresh() tea.Cmd {
	group := api.GroupOf(p.opener, p.host.World().Agents)
	if len(group) < 2 {
		p.columns = nil
		p.question = nil
		return nil
	}
	var columns []*column
	var reads []tea.Cmd
	for _, agent := range group {
		c := &column{}
		if i := p.indexOf(agent.ID); i >= 0 {
			c = p.columns[i]
		}
		if !c.agent.Equal(agent) {
			c.agent = agent
			c.lines.Invalidate()
		}
		columns = append(columns, c)
		reads = append(reads, p.readFiles(c))
	}
	p.columns = columns
	p.current = min(p.current, len(columns)-1)
	return tea.Batch(reads...)
}

func (p *Panel) readFiles(c *column) tea.Cmd {
	now := progress{c.agent.State, c.agent.Changes, c.agent.RepliedAt.UTC()}
	if c.reading || now == c.readAt {
		return nil
	}
	c.reading = true
	c.readAt = now
	return client.Call(p.host.Server(), api.ReadDiff, api.DiffQuery{Agent: c.agent.ID}, func(diff api.Diff, err error) tea.Cmd {
		c.reading = false
		c.err = err
		if err == nil {
			c.diff = &diff
		}
		for _, each := range p.columns {
			each.lines.Invalidate() // their replies start on one row
		}
		return p.readFiles(c)
	})
}

// Update implements panel.Panel.
func (p *Panel) Update(msg tea.Msg) tea.Cmd {
	if p.question != nil {
		return p.question.Update(msg)
	}
	action := widget.Pressed(p.host.Keys(), comparing, msg)
	if action == leave {
		p.host.Close(p)
	}
	if len(p.columns) == 0 || p.removing {
		return nil
	}
	chosen := p.columns[p.current]
	switch action {
	case previous:
		p.current = max(p.current-1, 0)
	case next:
		p.current = min(p.current+1, len(p.columns)-1)
	case keep:
		p.askToKeep(chosen.agent)
	case review:
		return p.showDiff(chosen.agent)
	case visit:
		p.host.Close(p)
		p.host.Focus(chosen.agent.ID)
	default:
		for _, c := range p.columns {
			c.text.Scroll(widget.Action(p.host.Keys(), msg))
		}
	}
	return nil
}

// questionHost is the host of the question. Close returns to the comparison.
type questionHost struct {
	panel.Host
	compare *Panel
}

func (h questionHost) Close(panel.Panel) { h.compare.question = nil }

func (p *Panel) askToKeep(kept api.Agent) {
	if why := p.host.ReadOnlyReason(); why != "" {
		p.host.Notify(why)
		return
	}
	var others []string
	for _, c := range p.columns {
		if c.agent.ID == kept.ID {
			continue
		}
		line := draw.Join("  ", "• "+textfmt.VisibleLine(c.agent.Name), c.size())
		if c.agent.State == api.Running {
			line += ", still working"
		}
		others = append(others, line)
	}
	p.question = &ask.Confirm{
		Host: questionHost{p.host, p}, Title: "Keep " + p.host.Qualify(kept.Name) + "?", Verb: "remove the others", Decline: "not yet",
		Question: "This stops and removes:\n\n" + strings.Join(others, "\n") + "\n\nTheir worktrees are saved first, for `conduit undo`. Nothing is merged.",
		Do:       func() tea.Cmd { return p.keep(kept) },
	}
}

func (p *Panel) keep(kept api.Agent) tea.Cmd {
	p.removing = true
	p.err = nil
	return client.Await(p.host.Server(), api.KeepAgent, kept.ID, func(reports []api.RemovalReport, err error) tea.Cmd {
		p.removing = false
		p.err = err
		switch {
		case err == nil:
			p.host.Notify(fmt.Sprintf("Kept %s, and removed %s; `conduit undo` brings a worktree back.", kept.Name, textfmt.Count(len(reports), "other")))
		case p.closed:
			p.host.Notify(err.Error())
		}
		if err == nil && !p.closed {
			p.host.Close(p)
			p.host.Focus(kept.ID)
		}
		return nil
	})
}

// OnClose implements panel.CloseListener.
func (p *Panel) OnClose() tea.Cmd {
	p.closed = true
	return nil
}

// Hints implements panel.Panel.
func (p *Panel) Hints() []keymap.Hint {
	keys := p.host.Keys()
	switch {
	case p.question != nil:
		return p.question.Hints()
	case len(p.columns) == 0 || p.removing:
		return []keymap.Hint{keys.Hint(leave, "close")}
	}
	return []keymap.Hint{
		keys.Hint(keep, "keep it"), keys.Pair(previous, next, "choose"), keys.Hint(review, "diff"),
		keys.Hint(visit, "its pane"), widget.UpDown(keys, "scroll"), keys.Hint(leave, "close"),
	}
}
