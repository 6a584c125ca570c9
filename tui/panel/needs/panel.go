package needs

import (
	"fmt"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/tui/draw"
	"conduit/tui/keymap"
	"conduit/tui/panel"
	"conduit/tui/panel/flags"
	"conduit/tui/panel/gate"
	"conduit/tui/widget"
)

// rowHeight makes a row easy to tap on a phone.
const rowHeight = 3

// FlagFunc carries out one of the flags package's actions on an agent's flag.
type FlagFunc func(api.Agent, keymap.Action) tea.Cmd

// Panel is the list. Its pointer follows its row as others come and go.
type Panel struct {
	host      panel.Host
	open      func(Need)
	actOnFlag FlagFunc
	rows      []Need
	list      widget.List
}

// New returns the list, which closes and calls open when a row is chosen.
func New(host panel.Host, open func(Need), actOnFlag FlagFunc) *Panel {
	return &Panel{host: host, open: open, actOnFlag: actOnFlag, rows: In(host.World()), list: widget.List{Height: rowHeight}}
}

// Refresh implements panel.Live.
func (p *Panel) Refresh() tea.Cmd {
	now := In(p.host.World())
	if len(p.rows) > 0 {
		was := p.rows[p.list.Current].id()
		if i := slices.IndexFunc(now, func(n Need) bool { return n.id() == was }); i >= 0 {
			p.list.Current = i
		}
	}
	p.rows = now
	p.list.Move("", len(now))
	return nil
}

// Due returns when a waiting time next changes, or the zero time.
func (p *Panel) Due(now time.Time) time.Time {
	if len(p.rows) == 0 {
		return time.Time{}
	}
	soonest := time.Minute
	for _, n := range p.rows {
		soonest = min(soonest, time.Minute-n.waited(now)%time.Minute)
	}
	return now.Add(soonest)
}

// Update implements panel.Panel.
func (p *Panel) Update(msg tea.Msg) tea.Cmd {
	flagAction := flags.Pressed(p.host.Keys(), msg)
	switch action := widget.Action(p.host.Keys(), msg); {
	case action == widget.Accept:
		return p.pick()
	case action == widget.Cancel:
		p.host.Close(p)
	case action == "" && flagAction != "" && p.current().flagged():
		return p.actOnFlag(p.current().Agent, flagAction)
	default:
		p.list.Move(action, len(p.rows))
	}
	return nil
}

// current is the row that is pointed at, or the zero Need.
func (p *Panel) current() Need {
	if len(p.rows) == 0 {
		return Need{}
	}
	return p.rows[p.list.Current]
}

func (p *Panel) pick() tea.Cmd {
	if len(p.rows) > 0 {
		p.host.Close(p)
		p.open(p.rows[p.list.Current])
	}
	return nil
}

// Draw implements panel.Panel.
func (p *Panel) Draw(c draw.Canvas) {
	// The box holds still as rows come and go.
	const height = 7 * rowHeight
	dialog := widget.Dialog{Title: "Needs you", Width: 76}
	if len(p.rows) > 0 {
		dialog.Title = fmt.Sprint("Needs you: ", len(p.rows))
	}
	inside := dialog.Draw(c, height)
	now := time.Now()
	if len(p.rows) == 0 {
		inside.Put(2, 0, c.Theme.Muted.Render("Nothing needs you."))
	}
	p.list.Draw(inside, len(p.rows), func(i int, row draw.Canvas) { p.drawRow(row, p.rows[i], now) }, p.pick)
}

func (p *Panel) drawRow(c draw.Canvas, n Need, now time.Time) {
	t := c.Theme
	status := t.Status(n.Agent)
	title := draw.Join(" ", status.Mark(), t.Strong.Render(textfmt.VisibleLine(n.Agent.Name)), status.Style.Render(status.Word))
	detail := t.Summary(n.Agent)
	project := n.Agent.Project
	if g := n.Gate; g != nil {
		title = t.Warn.Bold(true).Render("◆ " + gate.Headline(*g, p.host.World()))
		detail = draw.Brief(g.Text)
		project = g.Project
	}
	c.Put(0, 0, title)
	var flagOrigin string
	if n.flagged() {
		flagOrigin = fmt.Sprintf("%s in turn %d", draw.Brief(string(n.Agent.Flag.Kind)), n.Agent.Flag.Turn)
	}
	where := t.Muted.Render(draw.Join(" · ", age(n.waited(now)), textfmt.VisibleLine(project), flagOrigin))
	c.Sub(2, 1, c.Width(), rowHeight).Lines(slices.DeleteFunc([]string{detail, where}, func(line string) bool { return draw.Width(line) == 0 }))
}

func age(waited time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case waited < time.Minute:
		return "just now"
	case waited < time.Hour:
		return fmt.Sprintf("%d min", waited/time.Minute)
	case waited < 2*day:
		return fmt.Sprintf("%d h %d min", waited/time.Hour, waited%time.Hour/time.Minute)
	}
	return textfmt.Count(int(waited/day), "day")
}

// Hints implements panel.Panel.
func (p *Panel) Hints() []keymap.Hint {
	keys := p.host.Keys()
	hints := []keymap.Hint{keys.Hint(widget.Accept, "open")}
	if n := p.current(); n.flagged() {
		hints = append(hints, keys.Hint(flags.EvidenceAction, "evidence"))
		if p.host.ReadOnlyReason() == "" {
			hints = append(hints, flags.MessageHint(keys, n.Agent.Flag.TurnFlag), keys.Hint(flags.RewindAction, "rewind"), keys.Hint(flags.DismissAction, "dismiss"))
		}
	}
	return append(hints, widget.UpDown(keys, "choose"), keys.Hint(widget.Cancel, "close"))
}
