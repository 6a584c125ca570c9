// Package scrollback browses, searches and copies a pane's history. It works on
// a snapshot, so the text holds still while the agent goes on.
package scrollback

import (
	"image"
	"regexp"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/tui/client"
	"conduit/tui/panel"
	"conduit/tui/widget"
)

type selecting int

const (
	nothing selecting = iota
	byCell
	byRow
	byWord
	byLine // with the rows that it wraps onto
)

// Panel is the scrollback of one pane.
type Panel struct {
	host  panel.Host
	agent string
	area  image.Rectangle

	text           text
	top            int
	cursor, anchor image.Point
	selecting      selecting
	// byWheel is set until the keys are used: scrolling to the bottom then leaves.
	byWheel bool
	// hasKeys is unset while only the mouse has been used, and typing is meant for the agent.
	hasKeys bool
	// pointer is where the mouse is held. gesture counts its presses and releases, so that
	// a timer can tell that it is out of date.
	pointer     image.Point
	gesture     int
	edgeScrolls bool
	// pendingInput is what the person did before the history arrived.
	pendingInput []tea.Msg
	loaded       bool

	query    *widget.Field
	pattern  *regexp.Regexp
	backward bool
	matches  []span
	match    int
}

// New returns the scrollback of the pane that shows screen in area, and the
// command that fetches its history.
func New(host panel.Host, agent string, screen api.Screen, area image.Rectangle) (*Panel, tea.Cmd) {
	p := &Panel{host: host, agent: agent, area: area, byWheel: true, text: make(text, max(len(screen.Rows), 1))}
	for y, row := range screen.Rows {
		p.text[y].Text = row
	}
	p.moveTo(image.Pt(screen.Cursor.X, screen.Cursor.Y))
	return p, client.Call(host.Server(), api.Scrollback, agent, p.load)
}

func (p *Panel) load(rows []api.HistoryRow, err error) tea.Cmd {
	if err != nil {
		p.host.Notify(err.Error())
	} else if len(rows) > 0 {
		added := max(len(rows)-len(p.text), 0)
		p.text = rows
		p.top += added
		p.move(0, added)
	}
	p.loaded = true
	var cmds []tea.Cmd
	for _, msg := range p.pendingInput {
		cmds = append(cmds, p.Update(msg))
	}
	p.pendingInput = nil
	return tea.Batch(cmds...)
}

// Agent implements panel.Inset.
func (p *Panel) Agent() string { return p.agent }

// Update implements panel.Panel.
func (p *Panel) Update(msg tea.Msg) tea.Cmd {
	key, pressed := msg.(tea.KeyPressMsg)
	mouse, moused := msg.(tea.MouseMsg)
	click, clicked := msg.(Click)
	switch {
	case !p.loaded && widget.Action(p.host.Keys(), msg) == widget.Cancel:
		p.host.Close(p)
	case !p.loaded:
		p.pendingInput = append(p.pendingInput, msg)
	case clicked:
		p.click(click)
	case moused:
		return p.handleMouse(mouse)
	case p.query != nil:
		p.typeQuery(msg)
	case pressed:
		return p.press(key)
	}
	return nil
}

func (p *Panel) lastTop() int { return max(len(p.text)-p.area.Dy(), 0) }

func (p *Panel) move(x, y int) { p.moveTo(p.cursor.Add(image.Pt(x, y))) }

// moveTo puts the cursor at a point, and scrolls it into view.
func (p *Panel) moveTo(at image.Point) {
	p.cursor = image.Pt(max(min(at.X, p.area.Dx()-1), 0), max(min(at.Y, len(p.text)-1), 0))
	p.top = max(min(max(p.top, p.cursor.Y-p.area.Dy()+1), p.cursor.Y, p.lastTop()), 0)
}

func (p *Panel) scroll(rows int) {
	p.top = max(min(p.top+rows, p.lastTop()), 0)
	p.moveTo(image.Pt(p.cursor.X, min(p.cursor.Y+rows, p.top+p.area.Dy()-1)))
}

// toggleSelection starts a selection, or drops one of the same kind.
func (p *Panel) toggleSelection(kind selecting) {
	switch p.selecting {
	case nothing:
		p.anchor = p.cursor
	case kind:
		kind = nothing
	}
	p.selecting = kind
}

// selection is what is selected or, with nothing, the cursor's row.
func (p *Panel) selection() span {
	s := span{p.anchor, p.cursor}
	if p.selecting == nothing {
		s.from = p.cursor
	} else if before(s.to, s.from) {
		s = span{s.to, s.from}
	}
	switch p.selecting {
	case byCell:
		s.to.X++
	case byWord:
		s = span{p.text.wordAt(s.from).from, p.text.wordAt(s.to).to}
	case byLine:
		s = span{p.text.lineAt(s.from.Y).from, p.text.lineAt(s.to.Y).to}
	default:
		s.from.X, s.to.X = 0, api.MaxSide
	}
	return s
}

func (p *Panel) copy() tea.Cmd {
	p.host.Close(p)
	return p.host.Copy(p.text.cut(p.selection()))
}

func (p *Panel) beginSearch(sign string, backward bool) {
	p.query = widget.NewField(sign+" ", "search")
	p.backward = backward
}

func (p *Panel) typeQuery(msg tea.Msg) {
	switch widget.Action(p.host.Keys(), msg) {
	case widget.Accept:
		if words := p.query.Value(); words != "" {
			p.pattern = widget.SearchPattern(words)
			p.matches = p.text.find(p.pattern, 0, len(p.text))
		}
		p.query = nil
		p.jump(p.backward)
	case widget.Cancel:
		p.query = nil
	default:
		p.query.Update(msg)
	}
}

// jump goes to the next match, and brings it to the middle if it was out of view.
func (p *Panel) jump(backward bool) {
	if len(p.matches) == 0 {
		return
	}
	p.match, _ = nearest(p.matches, p.cursor, backward)
	at := p.matches[p.match].from
	if at.Y < p.top || at.Y >= p.top+p.area.Dy() {
		p.top = at.Y - p.area.Dy()/2
	}
	p.moveTo(at)
}
