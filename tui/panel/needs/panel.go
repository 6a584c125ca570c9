package needs

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/internal/timeutil"
	"conduit/tui/card"
	"conduit/tui/client"
	"conduit/tui/keymap"
	"conduit/tui/panel"
	"conduit/tui/panel/flags"
	"conduit/tui/widget"
)

// nowhere is the pointer's place when no row is pointed at.
const nowhere = -1

// Targets are where the list leads.
type Targets struct {
	// Open goes to a row's pane, or opens its gate's modal.
	Open func(Need)
	// Act carries out an action of package card or flags.
	Act func(api.Agent, keymap.Action) tea.Cmd
	// Type is given what is typed at a greeting, which has closed by then.
	Type func(tea.Msg) tea.Cmd
}

// Panel is the list. Its pointer follows its row as others come and go.
type Panel struct {
	host    panel.Hub
	targets Targets
	rows    []Need
	// needed counts the rows that need the person.
	needed int
	list   widget.List
	// height is the most rows that its box has had, so that the box holds still as rows go.
	height int

	// greeting lasts until the person points at a row. intro is a line above the rows.
	greeting bool
	intro    string

	// delay is how long the row must have been pointed at before a key decides it.
	delay widget.InputDelay
	// shownWhole is the ID of the row that is pointed at, if all of its command was drawn.
	shownWhole string
}

// New returns the list.
func New(host panel.Hub, targets Targets) *Panel {
	p := &Panel{host: host, targets: targets}
	p.Refresh()
	return p
}

// NewGreeting returns the list for a person who has just come back, and did not ask for it.
// Until they point at a row, typing closes it.
func NewGreeting(host panel.Hub, targets Targets, intro string) *Panel {
	p := New(host, targets)
	p.greeting = true
	p.intro = intro
	p.list.Current = nowhere
	return p
}

// Greeting reports whether the person has yet to take up a list that they did not ask for.
func (p *Panel) Greeting() bool { return p.greeting }

// DelayInput says that keys have been going elsewhere, so that one more decides nothing here.
func (p *Panel) DelayInput() { p.delay.Restart() }

// Refresh implements panel.Live. Gates stay on top, and agents keep their order.
func (p *Panel) Refresh() tea.Cmd {
	before := p.rows
	was := p.current()
	needs := In(p.host.World())
	p.needed = len(needs)
	p.rows = slices.Concat(needs, otherResults(p.host.World(), needs))
	rank := func(n Need) int {
		if n.Gate != nil {
			return -1
		}
		if i := indexOf(before, n); i >= 0 {
			return i
		}
		return len(before)
	}
	slices.SortStableFunc(p.rows, func(a, b Need) int { return rank(a) - rank(b) })

	switch i := indexOf(p.rows, was); {
	case p.list.Current == nowhere:
	case i >= 0:
		p.list.Current = i
	case was.routine():
		p.list.Current = nowhere // or a second press would decide the row that takes its place
	default:
		p.list.Move("", len(p.rows))
		p.delay.Restart()
	}
	return nil
}

func indexOf(rows []Need, wanted Need) int {
	id := wanted.id()
	return slices.IndexFunc(rows, func(n Need) bool { return n.id() == id })
}

// Due returns when a waiting time or the hints next change, or the zero time.
func (p *Panel) Due(now time.Time) time.Time {
	if len(p.rows) == 0 {
		return time.Time{}
	}
	soonest := time.Minute
	for _, n := range p.rows {
		soonest = min(soonest, time.Minute-n.waited(now)%time.Minute)
	}
	return timeutil.Earliest(now.Add(soonest), p.delay.Due(now))
}

// Update implements panel.Panel.
func (p *Panel) Update(msg tea.Msg) tea.Cmd {
	keys := p.host.Keys()
	action := widget.Action(keys, msg)
	if _, mouse := msg.(tea.MouseMsg); mouse && action == "" {
		return nil
	}
	deliberate := p.delay.Over()
	p.delay.Restart()
	switch n := p.current(); {
	case widget.Moves(action):
		p.greeting = false
		p.list.Move(action, len(p.rows))
	case action == widget.Cancel, action == widget.Accept && p.greeting:
		p.host.Close(p)
	case p.greeting:
		p.host.Close(p)
		return p.targets.Type(msg)
	case action == widget.Accept:
		return p.pick()
	case (action == widget.Yes || action == widget.No) && n.routine():
		if deliberate {
			return p.answer(n, action == widget.Yes)
		}
	case n.Agent.ID != "" && card.Pressed(keys, msg) != "":
		return p.targets.Act(n.Agent, card.Pressed(keys, msg))
	case n.flagged() && flags.Pressed(keys, msg) != "":
		return p.targets.Act(n.Agent, flags.Pressed(keys, msg))
	}
	return nil
}

// current is the row that is pointed at, or the zero Need.
func (p *Panel) current() Need {
	if p.list.Current == nowhere || len(p.rows) == 0 {
		return Need{}
	}
	return p.rows[p.list.Current]
}

// pick opens the current row. The list stays behind the modal of a routine prompt.
func (p *Panel) pick() tea.Cmd {
	n := p.current()
	if n.Gate == nil && n.Agent.ID == "" {
		return nil
	}
	p.greeting = false
	if !n.routine() {
		p.host.Close(p)
	}
	p.targets.Open(n)
	return nil
}

// canApprove reports whether a row shows all that a yes would allow.
func (p *Panel) canApprove(n Need) bool {
	return n.Gate.Command != "" && n.Gate.CanApprove() && p.shownWhole == n.id()
}

// refusal says why a row's gate cannot be decided from here, or returns "".
func (p *Panel) refusal(n Need) string {
	server, _ := p.host.Locate(n.Gate.ID)
	for _, machine := range p.host.Machines() {
		if machine.Server() == server {
			return machine.Refusal(rpc.Reviewer)
		}
	}
	return ""
}

// answer decides a routine prompt, or opens its modal if there is more to read before a yes.
func (p *Panel) answer(n Need, yes bool) tea.Cmd {
	if yes && !p.canApprove(n) {
		return p.pick()
	}
	if why := p.refusal(n); why != "" {
		p.host.Notify(why)
		return nil
	}
	p.list.Current = nowhere
	server, id := p.host.Locate(n.Gate.ID)
	decision := api.Decision{ID: id, Outcome: api.Rejected}
	if yes {
		decision.Outcome = api.Approved
	}
	return client.Call(server, api.Decide, decision, func(_ rpc.None, err error) tea.Cmd {
		if err != nil {
			p.host.Notify(err.Error())
		}
		return nil
	})
}

// Hints implements panel.Panel.
func (p *Panel) Hints() []keymap.Hint {
	keys := p.host.Keys()
	last := []keymap.Hint{widget.UpDown(keys, "choose"), keys.Hint(widget.Cancel, "close")}
	n := p.current()
	if n.Gate == nil && n.Agent.ID == "" {
		return last
	}
	writable := p.host.ReadOnlyReason() == ""
	var hints []keymap.Hint
	if n.routine() && p.refusal(n) == "" && p.delay.Over() {
		yes := "read, then answer"
		if p.canApprove(n) {
			yes = "approve"
		}
		hints = append(hints, keys.Hint(widget.Yes, yes), keys.Hint(widget.No, "reject"))
	}
	hints = append(hints, keys.Hint(widget.Accept, "open"))
	if n.flagged() {
		hints = append(hints, keys.Hint(flags.EvidenceAction, "evidence"))
		if writable {
			hints = append(hints, flags.MessageHint(keys, n.Agent.Flag.TurnFlag), keys.Hint(flags.RewindAction, "rewind"), keys.Hint(flags.DismissAction, "dismiss"))
		}
	}
	if n.Agent.ID != "" {
		hints = append(hints, keys.Hints(card.Mode)...)
	}
	return append(hints, last...)
}
