// Package diff is the panel in which a person reviews an agent's work: reads and searches
// it, comments on its lines, edits or reverts a file, and merges or removes its worktree.
// It shows the checkout as it was when last read, and reads it again before asking to
// change anything.
package diff

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/internal/textfmt"
	"conduit/tui/client"
	"conduit/tui/keymap"
	"conduit/tui/panel"
	"conduit/tui/widget"
)

// Panel is one agent's diff.
type Panel struct {
	host    panel.Host
	agent   api.Agent
	query   api.DiffQuery
	view    View
	landing *landing
	closed  bool

	// field is set while a comment is being written, and commentAt is its line.
	field     *widget.Field
	commentAt api.DiffPlace
	// search is set while one is being typed.
	search *widget.Field
	// dialog is set while one is open over the diff.
	dialog panel.Panel
	// busy describes the call in progress, and err is why the last one failed.
	busy string
	err  error
	// done is what the latest revert, merge or push came to. It is safe to show.
	done string
	// stale means that the diff is to be read again after that call, and pending is the
	// action of a key that waits for it.
	stale   bool
	pending keymap.Action
}

// New returns the panel, and the command that fetches the diff and its comments.
func New(host panel.Host, agent api.Agent, landings *Landings) (*Panel, tea.Cmd) {
	p := &Panel{host: host, agent: agent, query: api.DiffQuery{Agent: agent.ID, Context: new(api.UsualContext)}}
	p.landing = landings.of(agent.ID)
	p.landing.panel = p
	return p, tea.Batch(p.loadComments(), p.reload())
}

// request makes a call unless one is under way, and runs then if it succeeds.
func request[P, R any](p *Panel, doing string, method rpc.Method[P, R], params P, then func(R) tea.Cmd) tea.Cmd {
	if p.busy != "" {
		p.host.Notify("That was not done, as the panel was busy; try again.")
		return nil
	}
	p.busy = doing
	p.err = nil
	return client.Call(p.host.Server(), method, params, func(result R, err error) tea.Cmd {
		p.busy = ""
		if err != nil {
			p.pending = ""
			p.fail(err)
			return nil
		}
		next := then(result)
		return tea.Batch(next, p.resume())
	})
}

// resume does what has waited for a call.
func (p *Panel) resume() tea.Cmd {
	if p.stale {
		return p.reload()
	}
	action := p.pending
	p.pending = ""
	if p.closed || p.dialog != nil || p.field != nil || p.search != nil {
		return nil
	}
	return p.perform(action)
}

// fail shows an error, even if the panel has closed meanwhile.
func (p *Panel) fail(err error) {
	p.err = err
	if p.closed {
		p.host.Notify(err.Error())
	}
}

// succeed is fail for good news, and reads the diff again.
func (p *Panel) succeed(outcome string) tea.Cmd {
	p.done = outcome
	if p.closed {
		p.host.Notify(outcome)
	}
	return p.reload()
}

// reload reads the diff again, once any call under way has ended.
func (p *Panel) reload() tea.Cmd {
	p.stale = true
	return p.reloadThen(func() {})
}

func (p *Panel) reloadThen(next func()) tea.Cmd {
	if p.busy != "" || p.closed {
		return nil
	}
	p.stale = false
	return request(p, "Reading…", api.ReadDiff, p.query, func(diff api.Diff) tea.Cmd {
		p.view.Show(diff)
		next()
		return nil
	})
}

// stepContext shows more or fewer of the lines around each change.
func (p *Panel) stepContext(by int) tea.Cmd {
	steps := []int{0, api.UsualContext, 10, 30, api.WholeFile}
	i := slices.Index(steps, *p.query.Context) + by
	if i < 0 || i == len(steps) {
		return nil
	}
	p.query.Context = new(steps[i])
	return p.reload()
}

func (p *Panel) toggleSinceComments() tea.Cmd {
	if p.view.diff.CommentsSent.IsZero() && !p.query.SinceComments {
		p.host.Notify("You have sent " + p.agent.Name + " no comments yet.")
		return nil
	}
	p.query.SinceComments = !p.query.SinceComments
	return p.reload()
}

// require says why not, if what takes a role cannot be done from here.
func (p *Panel) require(role rpc.Role) bool {
	why := p.host.Refusal(role)
	if why != "" {
		p.host.Notify(why)
	}
	return why == ""
}

// latest is the agent as the world has it now.
func (p *Panel) latest() api.Agent {
	a, _ := panel.FindAgent(p.host.World(), p.agent.ID)
	return a
}

// Update implements panel.Panel.
func (p *Panel) Update(msg tea.Msg) tea.Cmd {
	keys := p.host.Keys()
	switch key, pressed := msg.(tea.KeyPressMsg); {
	case p.dialog != nil:
		return p.dialog.Update(msg)
	case p.field != nil:
		return p.editComment(msg)
	case p.search != nil:
		p.editSearch(msg)
		return nil
	case pressed:
		action := keys.Pressed(inDiff, key)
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

// back ends a search, or else puts away a failed merge, or else closes the panel.
func (p *Panel) back() {
	switch {
	case p.view.pattern != nil:
		p.view.setPattern(nil)
	case p.landing.failure != nil:
		p.landing.failure = nil
	default:
		p.close()
	}
}

func (p *Panel) close() {
	p.host.Close(p)
	if n := len(p.view.comments); n > 0 {
		p.host.Notify("Not sent, and kept in the diff: " + textfmt.Count(n, "comment") + ".")
	} else if p.landing.doing != "" {
		p.host.Notify(p.landing.doing + " It goes on, and you are told how it ends.")
	}
}
