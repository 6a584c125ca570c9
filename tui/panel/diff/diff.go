// Package diff is the panel in which a person reviews an agent's work: reads it,
// comments on its lines, and merges or removes its worktree. It shows the checkout
// as it was when last read, and reads it again before asking to change anything.
package diff

import (
	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/internal/textfmt"
	"conduit/tui/client"
	"conduit/tui/panel"
	"conduit/tui/panel/ask"
	"conduit/tui/widget"
)

// Panel is one agent's diff.
type Panel struct {
	host  panel.Host
	agent api.Agent
	view  View

	// field is set while a comment is being written, and commentAt is its line.
	field     *widget.Field
	commentAt api.DiffPlace
	// question is set while one is asked.
	question *ask.Confirm
	// busy describes the call in progress, and err is why the last one failed.
	busy string
	err  error
}

// New returns the panel, and the command that fetches the diff and its comments.
func New(host panel.Host, agent api.Agent) (*Panel, tea.Cmd) {
	p := &Panel{host: host, agent: agent}
	return p, tea.Batch(p.loadComments(), p.reloadThen(func() {}))
}

// request makes a call unless one is under way, and runs then if it succeeds.
func request[P, R any](p *Panel, doing string, method rpc.Method[P, R], params P, then func(R) tea.Cmd) tea.Cmd {
	if p.busy != "" {
		return nil
	}
	p.busy = doing
	p.err = nil
	return client.Call(p.host.Server(), method, params, func(result R, err error) tea.Cmd {
		p.busy = ""
		p.err = err
		if err != nil {
			return nil
		}
		return then(result)
	})
}

func (p *Panel) reloadThen(next func()) tea.Cmd {
	return request(p, "Reading…", api.ReadDiff, p.agent.ID, func(diff api.Diff) tea.Cmd {
		p.view.Show(diff)
		next()
		return nil
	})
}

// Update implements panel.Panel.
func (p *Panel) Update(msg tea.Msg) tea.Cmd {
	keys := p.host.Keys()
	switch key, pressed := msg.(tea.KeyPressMsg); {
	case p.question != nil:
		return p.question.Update(msg)
	case p.field != nil:
		return p.editComment(msg)
	case pressed:
		action := keys.Action(inDiff, key.String())
		if p.view.listing && (action == addComment || action == leave) {
			action = listFiles
		}
		if len(p.view.rows) > 0 {
			p.err = nil // it has been seen, and there is something else to show
		}
		return p.perform(action)
	}
	p.view.Navigate(keys, msg)
	return nil
}

func (p *Panel) close() {
	p.host.Close(p)
	if n := len(p.view.comments); n > 0 {
		p.host.Notify("Not sent, and kept in the diff: " + textfmt.Count(n, "comment") + ".")
	}
}
