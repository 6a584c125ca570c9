package timeline

import (
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/tui/keymap"
	"conduit/tui/panel"
	"conduit/tui/panel/flags"
)

// NewAtEvidence returns the panel, open at the evidence of the agent's flag.
func NewAtEvidence(host panel.Host, agent api.Agent) (*Panel, tea.Cmd) {
	p, load := New(host, agent)
	p.atFlaggedTurn = p.showEvidence
	return p, load
}

// NewAtRewind returns the panel, asking whether to rewind to before the agent's flagged turn.
func NewAtRewind(host panel.Host, agent api.Agent) (*Panel, tea.Cmd) {
	p, load := New(host, agent)
	p.atFlaggedTurn = p.askToRewind
	return p, load
}

// goToFlaggedTurn chooses the turn that the panel was opened for, and runs atFlaggedTurn once.
func (p *Panel) goToFlaggedTurn() tea.Cmd {
	then := p.atFlaggedTurn
	p.atFlaggedTurn = nil
	i := p.index(p.agent.Flag.Turn)
	if i < 0 {
		p.host.Notify(fmt.Sprintf("Turn %d is no longer in the history.", p.agent.Flag.Turn))
		return nil
	}
	p.list.Current = i
	return then()
}

// sortFlags puts each turn's gravest flag first.
func sortFlags(turns []api.Turn) {
	for _, turn := range turns {
		slices.SortStableFunc(turn.Flags, func(a, b api.TurnFlag) int {
			return slices.Index(api.FlagKinds, a.Kind) - slices.Index(api.FlagKinds, b.Kind)
		})
	}
}

// chosenFlag is the flag whose evidence is shown, or else the chosen turn's gravest.
func (p *Panel) chosenFlag() (api.TurnFlag, bool) {
	if p.detail != nil && p.detail.evidence.flag.Kind != "" {
		return p.detail.evidence.flag, true
	}
	turn, _ := p.selected()
	if len(turn.Flags) == 0 {
		return api.TurnFlag{}, false
	}
	return turn.Flags[0], true
}

// currentAgent is the agent as it is now. One that has been removed counts as exited.
func (p *Panel) currentAgent() api.Agent {
	if agent, exists := panel.FindAgent(p.host.World(), p.agent.ID); exists {
		return agent
	}
	return api.Agent{ID: p.agent.ID, Name: p.agent.Name, State: api.Exited}
}

// canDismiss reports whether the agent's flag comes from the chosen turn.
func (p *Panel) canDismiss() bool {
	turn, exists := p.selected()
	return exists && p.currentAgent().Flag.Turn == turn.Number
}

func (p *Panel) actOnFlag(action keymap.Action) tea.Cmd {
	flag, exists := p.chosenFlag()
	switch {
	case !exists:
		p.host.Notify("This turn has no flag.")
	case action == flags.EvidenceAction:
		return p.showEvidence()
	case action == flags.MessageAction:
		p.openMessageBox(flag)
	case action == flags.RewindAction:
		return p.askToRewind()
	case p.canDismiss():
		return flags.Dismiss(p.host, p.agent)
	default:
		p.host.Notify("This flag is off the agent already. Its turn keeps it.")
	}
	return nil
}

func (p *Panel) showEvidence() (load tea.Cmd) {
	if p.detail == nil {
		load = p.openSelected()
	}
	p.detail.showNextEvidence()
	return load
}

func (p *Panel) openMessageBox(flag api.TurnFlag) {
	if why := flags.CannotMessageReason(p.host, p.currentAgent()); why != "" {
		p.host.Notify(why)
		return
	}
	p.message = flags.NewMessageBox(p.host, p.agent, flag, func(box panel.Panel) {
		if p.message == box {
			p.message = nil
		}
	})
}

// flagHints leaves out the rewind, which the timeline offers for every turn.
func (p *Panel) flagHints() (hints []keymap.Hint) {
	flag, exists := p.chosenFlag()
	if !exists {
		return nil
	}
	keys := p.host.Keys()
	switch {
	case p.detail == nil || p.detail.evidence.flag.Kind == "":
		hints = append(hints, keys.Hint(flags.EvidenceAction, "evidence"))
	case len(evidenceIn(p.detail.turn)) > 1:
		hints = append(hints, keys.Hint(flags.EvidenceAction, "next evidence"))
	}
	if flags.CannotMessageReason(p.host, p.currentAgent()) == "" {
		hints = append(hints, flags.MessageHint(keys, flag))
	}
	if p.host.ReadOnlyReason() == "" && p.canDismiss() {
		hints = append(hints, keys.Hint(flags.DismissAction, "dismiss"))
	}
	return hints
}
