// Package timeline is the panel in which a person reads an agent's turns, and rewinds
// them. Nothing is changed before a dialog has shown a dry run of it.
package timeline

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/tui/client"
	"conduit/tui/panel"
	"conduit/tui/widget"
)

// Panel is one agent's timeline.
type Panel struct {
	host  panel.Host
	agent api.Agent

	watch client.Watch[string, []api.Turn]
	// asked is the state of the history when the turns were last asked for.
	asked  historyVersion
	turns  []api.Turn
	loaded bool
	err    error
	list   widget.List

	// detail is set while one turn is open, and dialog while a rewind is.
	detail *detail
	dialog *rewindDialog
	// message is set while a flag's message is edited.
	message panel.Panel
	// atFlaggedTurn, if set, is what to do when the turns have first come.
	atFlaggedTurn func() tea.Cmd
}

// historyVersion includes the connection, since each server counts its revisions afresh.
type historyVersion struct {
	server   *client.Conn
	revision uint64
}

// New returns the panel, and the command that fills it.
func New(host panel.Host, agent api.Agent) (*Panel, tea.Cmd) {
	p := &Panel{host: host, agent: agent}
	p.watch = client.Watch[string, []api.Turn]{
		Server: host.Server, Method: api.ListTurns, Params: func() string { return agent.ID }, Then: p.setTurns,
	}
	return p, p.Refresh()
}

// Refresh implements panel.Live.
func (p *Panel) Refresh() tea.Cmd {
	now := historyVersion{p.host.Server(), p.host.World().HistoryRevision}
	if now == p.asked {
		return nil
	}
	p.asked = now
	return p.watch.Refresh()
}

func (p *Panel) setTurns(_ string, turns []api.Turn, err error) tea.Cmd {
	p.err = err
	if err != nil {
		return nil
	}
	before := p.turns
	selected, _ := p.selected()
	following := p.list.Current >= len(before)-1 && p.detail == nil && p.dialog == nil && p.message == nil
	sortFlags(turns)
	p.turns = turns
	p.loaded = true
	p.list.Current = p.index(selected.Number)
	if following || p.list.Current < 0 {
		p.list.Current = max(len(turns)-1, 0)
	}
	if p.atFlaggedTurn != nil {
		return p.goToFlaggedTurn()
	}
	return tea.Batch(p.refreshDetail(), p.refreshDialog(before))
}

// refreshDetail closes the open turn if it has been cleared from the history.
func (p *Panel) refreshDetail() tea.Cmd {
	if p.detail == nil {
		return nil
	}
	i := p.index(p.detail.turn.Number)
	if i < 0 {
		p.detail = nil
		return nil
	}
	return p.detail.setTurn(p.turns[i])
}

// refreshDialog repeats the dry run if a turn has begun, ended or been rewound since.
func (p *Panel) refreshDialog(before []api.Turn) tea.Cmd {
	same := slices.EqualFunc(before, p.turns, func(a, b api.Turn) bool {
		return a.Number == b.Number && a.Rewound == b.Rewound && a.Running() == b.Running()
	})
	if p.dialog == nil || same {
		return nil
	}
	return p.dialog.dryRun.Refresh()
}

func (p *Panel) index(number int) int {
	return slices.IndexFunc(p.turns, func(t api.Turn) bool { return t.Number == number })
}

func (p *Panel) selected() (api.Turn, bool) {
	if len(p.turns) == 0 {
		return api.Turn{}, false
	}
	return p.turns[p.list.Current], true
}

// Due implements panel.Timed.
func (p *Panel) Due(now time.Time) time.Time {
	if p.dialog == nil || !p.dialog.ignoringInput(now) {
		return time.Time{}
	}
	return p.dialog.acceptInputAt
}

func (p *Panel) openSelected() (load tea.Cmd) {
	if turn, exists := p.selected(); exists {
		p.detail, load = newDetail(p.host, p.agent.ID, turn)
	}
	return load
}

func (p *Panel) askToRewind() tea.Cmd {
	turn, exists := p.selected()
	if !exists {
		return nil
	}
	return p.ask(api.RewindRequest{Turn: turn.Number})
}

func (p *Panel) askToRestoreFile() tea.Cmd {
	if p.detail == nil || p.detail.view.Path() == "" {
		p.host.Notify("Put the cursor on one of a turn's files first.")
		return nil
	}
	return p.ask(api.RewindRequest{Turn: p.detail.turn.Number, Path: p.detail.view.Path()})
}

func (p *Panel) ask(request api.RewindRequest) tea.Cmd {
	if why := p.host.ReadOnlyReason(); why != "" {
		p.host.Notify(why)
		return nil
	}
	request.Agent = p.agent.ID
	p.dialog = newRewindDialog(p.host, request, p.closeDialog)
	return p.dialog.dryRun.Refresh()
}

func (p *Panel) closeDialog(d *rewindDialog) {
	if p.dialog == d {
		p.dialog = nil
	}
}
