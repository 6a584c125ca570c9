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

// Leads are what the palette leads to, besides what its host offers.
type Leads struct {
	Actions []keymap.Binding
	Perform func(keymap.Action) tea.Cmd
	Gate    func(id string)
	Page    func(on panel.Host, project api.Project, name string) tea.Cmd
	Undo    func(on panel.Host, saved api.Saved) tea.Cmd
}

// Panel is the palette.
type Panel struct {
	host  panel.Hub
	leads Leads
	query *widget.Field
	rows  []entry
	list  widget.List

	// undos and pages are the entries that the world lacks, by the list that they came in.
	undos, pages [][]entry
	fault        error
	// awaited counts the lists that have yet to come from the machine in view.
	awaited int
	// pointed is set once the person has moved the pointer, and accepted once they
	// have pressed Enter.
	pointed, accepted bool
}

// New returns the palette, and the command that fetches what the world lacks.
func New(host panel.Hub, leads Leads) (*Panel, tea.Cmd) {
	p := &Panel{host: host, leads: leads, query: widget.NewField("› ", "Go anywhere, do anything")}
	var loads []tea.Cmd
	for _, on := range host.Machines() {
		if !on.Up {
			continue
		}
		loads = append(loads, fetch(p, on, &p.undos, api.ListSaved, rpc.None{}, func(saved []api.Saved) []entry { return p.undoEntries(on, saved) }))
		for _, project := range on.World().Projects {
			wiki := api.Shelf{Project: project.ID, Place: api.Wiki}
			loads = append(loads, fetch(p, on, &p.pages, api.ListDocuments, wiki, func(l api.Listing) []entry { return p.pageEntries(on, project, l) }))
		}
	}
	p.filter()
	return p, tea.Batch(loads...)
}

// fetch keeps a place in lists, so that their order is not that of their coming.
func fetch[P, R any](p *Panel, on panel.Machine, lists *[][]entry, method rpc.Method[P, R], params P, read func(R) []entry) tea.Cmd {
	place := len(*lists)
	awaited := on.Server() == p.host.Server()
	*lists = append(*lists, nil)
	if awaited {
		p.awaited++
	}
	return client.Call(on.Server(), method, params, func(result R, err error) tea.Cmd {
		(*lists)[place] = read(result)
		if err != nil {
			p.fault = err
		}
		p.filter()
		if !awaited {
			return nil
		}
		p.awaited--
		if p.accepted && p.awaited == 0 {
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

// Leave implements panel.Leaver.
func (p *Panel) Leave() tea.Cmd {
	p.accepted = false
	return nil
}

func (p *Panel) filter() {
	var was entry
	if len(p.rows) > 0 && (p.pointed || p.awaited == 0) {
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
		if p.awaited == 0 || p.pointed {
			return p.pick()
		}
	case widget.Moves(action):
		p.pointed = true
		p.list.Move(action, len(p.rows))
	default:
		before := p.query.Value()
		p.query.Update(msg)
		if p.query.Value() != before {
			p.rows = nil
			p.pointed = false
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
	if p.fault != nil {
		inside.Rows(1, 1).Lines(t.Fault(p.fault, inside.Width()))
	}
	if len(p.rows) == 0 && p.awaited == 0 {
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
