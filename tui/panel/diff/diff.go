// Package diff is the panel in which a person reviews an agent's work: reads it,
// comments on its lines, and merges or removes its worktree. It shows the checkout
// as it was when last read, and reads it again before asking to change anything.
package diff

import (
	"slices"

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
	diff  api.Diff
	// comments are those not yet sent. The server stores them too.
	comments []api.Comment

	rows []row
	// cursor and top index rows; page is how many were last in view.
	cursor, top, page int
	// digits is the width of the longest line number.
	digits int
	files  widget.List
	// listing gives the keys to the list of files.
	listing bool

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
		was := p.current().DiffPlace
		p.diff = diff
		p.layOut()
		at := slices.IndexFunc(p.rows, func(r row) bool { return r.DiffPlace == was })
		if at < 0 {
			at = slices.IndexFunc(p.rows, func(r row) bool { return r.Path == was.Path })
		}
		p.top += at - p.cursor
		p.moveTo(at)
		next()
		return nil
	})
}

// Update implements panel.Panel.
func (p *Panel) Update(msg tea.Msg) tea.Cmd {
	const wheelRows = 3
	keys := p.host.Keys()
	switch key, pressed := msg.(tea.KeyPressMsg); {
	case p.question != nil:
		return p.question.Update(msg)
	case p.field != nil:
		return p.editComment(msg)
	case pressed:
		action := keys.Action(inDiff, key.String())
		if p.listing && (action == addComment || action == leave) {
			action = listFiles
		}
		if len(p.rows) > 0 {
			p.err = nil // it has been seen, and there is something else to show
		}
		return p.perform(action)
	case widget.Action(keys, msg) == widget.Up:
		p.scroll(-wheelRows)
	case widget.Action(keys, msg) == widget.Down:
		p.scroll(wheelRows)
	}
	return nil
}

func (p *Panel) close() {
	p.host.Close(p)
	if n := len(p.comments); n > 0 {
		p.host.Notify("Not sent, and kept in the diff: " + textfmt.Count(n, "comment") + ".")
	}
}

func (p *Panel) current() row {
	if len(p.rows) == 0 {
		return row{}
	}
	return p.rows[p.cursor]
}

func (p *Panel) moveTo(i int) { p.cursor = max(min(i, len(p.rows)-1), 0) }

func (p *Panel) step(by int) {
	if p.listing {
		p.showFile(p.current().file + by)
	} else {
		p.moveTo(p.cursor + by)
	}
}

func (p *Panel) scroll(by int) {
	p.top += by
	p.moveTo(p.cursor + by)
}

// jump brings the nearest row of a kind, one way or the other, to the top.
func (p *Panel) jump(to kind, direction int) {
	for i := p.cursor + direction; i >= 0 && i < len(p.rows); i += direction {
		if p.rows[i].kind == to {
			p.cursor, p.top = i, i
			return
		}
	}
}

func (p *Panel) showFile(file int) {
	if i := slices.IndexFunc(p.rows, func(r row) bool { return r.file == file }); i >= 0 {
		p.cursor, p.top = i, i
	}
}
