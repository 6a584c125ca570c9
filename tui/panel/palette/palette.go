// Package palette finds, by a few letters, any decision, agent, project, saved
// undo, action or wiki page. It runs only the row that was meant: the pointer
// follows its row as the list changes, and Enter waits for the list to be whole.
package palette

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/tui/client"
	"conduit/tui/draw"
	"conduit/tui/keymap"
	"conduit/tui/panel"
	"conduit/tui/widget"
)

// Targets are the actions and callbacks that the palette's rows run.
type Targets struct {
	Actions []keymap.Binding
	Perform func(keymap.Action) tea.Cmd
	Gate    func(id string)
	Page    func(machine panel.Host, project api.Project, name string) tea.Cmd
	Undo    func(machine panel.Host, saved api.Saved) tea.Cmd
}

// Panel is the palette.
type Panel struct {
	host    panel.Hub
	targets Targets
	query   *widget.Field
	rows    []entry
	list    widget.List

	// undos and pages are fetched separately from the world. Each inner list is one call's
	// answer.
	undos, pages [][]entry
	err          error
	// pending counts the lists that have yet to come from the machine in view.
	pending int
	// moved is set once the person has moved the pointer, and accepted once they have
	// pressed Enter.
	moved, accepted bool
}

// New returns the palette, and the command that fetches what the world lacks.
func New(host panel.Hub, targets Targets) (*Panel, tea.Cmd) {
	p := &Panel{host: host, targets: targets, query: widget.NewField("› ", "Go anywhere, do anything")}
	var loads []tea.Cmd
	for _, machine := range host.Machines() {
		if !machine.Up {
			continue
		}
		loads = append(loads, fetch(p, machine, &p.undos, api.ListSaved, rpc.None{}, func(saved []api.Saved) []entry { return p.undoEntries(machine, saved) }))
		for _, project := range machine.World().Projects {
			wiki := api.DocumentScope{Project: project.ID, Place: api.Wiki}
			loads = append(loads, fetch(p, machine, &p.pages, api.ListDocuments, wiki, func(l api.Listing) []entry { return p.pageEntries(machine, project, l) }))
		}
	}
	p.filter()
	return p, tea.Batch(loads...)
}

// fetch reserves a slot in lists for the answer, so that the order does not depend on
// which comes first.
func fetch[P, R any](p *Panel, machine panel.Machine, lists *[][]entry, method rpc.Method[P, R], params P, read func(R) []entry) tea.Cmd {
	place := len(*lists)
	awaited := machine.Server() == p.host.Server()
	*lists = append(*lists, nil)
	if awaited {
		p.pending++
	}
	return client.Call(machine.Server(), method, params, func(result R, err error) tea.Cmd {
		(*lists)[place] = read(result)
		if err != nil {
			p.err = err
		}
		p.filter()
		if !awaited {
			return nil
		}
		p.pending--
		if p.accepted && p.pending == 0 {
			return p.pick()
		}
		return nil
	})
}

// Refresh implements panel.Live.
func (p *Panel) Refresh() tea.Cmd {
	p.filter()
	return nil
}

// OnClose implements panel.CloseListener.
func (p *Panel) OnClose() tea.Cmd {
	p.accepted = false
	return nil
}

func (p *Panel) filter() {
	var was entry
	if len(p.rows) > 0 && (p.moved || p.pending == 0) {
		was = p.rows[p.list.Current]
	}
	p.rows = rank(p.entries(), strings.TrimSpace(p.query.Value()))
	p.list.Current = max(slices.IndexFunc(p.rows, was.is), 0)
}

// Update implements panel.Panel.
func (p *Panel) Update(msg tea.Msg) tea.Cmd {
	switch action := widget.Action(p.host.Keys(), msg); {
	case action == widget.Cancel:
		p.host.Close(p)
	case p.accepted:
	case action == widget.Accept:
		p.accepted = true
		if p.pending == 0 || p.moved {
			return p.pick()
		}
	case widget.Moves(action):
		p.moved = true
		p.list.Move(action, len(p.rows))
	default:
		before := p.query.Value()
		p.query.Update(msg)
		if p.query.Value() != before {
			p.rows = nil
			p.moved = false
			p.filter()
		}
	}
	return nil
}

func (p *Panel) pick() tea.Cmd {
	p.accepted = false
	if p.list.Current >= len(p.rows) {
		return nil
	}
	p.host.Close(p)
	return p.rows[p.list.Current].run()
}

// Draw implements panel.Panel.
func (p *Panel) Draw(c draw.Canvas) {
	const height = 18
	t := c.Theme
	inside := widget.Dialog{Title: "Palette", Width: 84}.Draw(c, height)
	p.query.Draw(inside.Rows(0, 1), true)
	if p.err != nil {
		inside.Rows(1, 1).Lines(t.ErrorLines(p.err, inside.Width()))
	}
	if len(p.rows) == 0 && p.pending == 0 {
		inside.Put(2, 2, t.Muted.Render("Nothing matches."))
	}
	p.list.Draw(inside.Rows(2, height), len(p.rows), func(i int, row draw.Canvas) {
		e := p.rows[i]
		side := t.Muted.Render(e.kind)
		if e.key != "" && c.Width() < draw.Narrow {
			// It is a phone's menu, where the words matter more than the key.
			side = ""
			e.detail = ""
		} else if e.key != "" {
			side = t.Accent.Render(e.key)
		}
		row.Put(0, 0, draw.Fit(draw.Join("  ", highlight(t, e), t.Muted.Render(e.detail)), row.PutRight(0, side)-1))
	}, p.pick)
}

func highlight(t *draw.Theme, e entry) string {
	var b strings.Builder
	for i, r := range e.title {
		if slices.Contains(e.matched, i) {
			b.WriteString(t.Warn.Render(string(r)))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Hints implements panel.Panel.
func (p *Panel) Hints() []keymap.Hint {
	keys := p.host.Keys()
	return []keymap.Hint{keys.Hint(widget.Accept, "go"), widget.UpDown(keys, "choose"), keys.Hint(widget.Cancel, "close")}
}
