package tui

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/tui/keymap"
	"conduit/tui/layout"
	"conduit/tui/panel"
	"conduit/tui/panel/documents"
	"conduit/tui/panel/workflow"
)

func findAction(name keymap.Action) (action, bool) {
	for _, g := range actionTable() {
		if i := slices.IndexFunc(g.actions, func(a action) bool { return a.Action == name }); i >= 0 {
			return g.actions[i], true
		}
	}
	return commandAction(name)
}

// Perform implements view.Controls. An unknown action does nothing.
func (m *model) Perform(name keymap.Action) tea.Cmd {
	if a, exists := findAction(name); exists {
		return m.runAction(a)
	}
	return nil
}

func (m *model) runAction(a action) tea.Cmd {
	m.notice = notice{}
	if m.greeting() {
		m.panel = nil
	}
	restricted := a.needsWrite || a.ownersOnly && !m.current().Person().Has(rpc.Owner)
	if why := m.ReadOnlyReason(); restricted && why != "" {
		m.Notify(why)
		return nil
	}
	if a.Action != keymap.AttendAction && a.Action != keymap.VoiceAction {
		// The person has turned to something else.
		m.gates.Postpone()
	}
	if a.repeats {
		m.keyboard.repeatUntil = time.Now().Add(repeatTime)
	}
	return a.run(m)
}

func withoutCmd(do func(*model)) func(*model) tea.Cmd {
	return func(m *model) tea.Cmd {
		do(m)
		return nil
	}
}

func openPanel[P panel.Panel](open func(panel.Host) (P, tea.Cmd)) func(*model) tea.Cmd {
	return func(m *model) (load tea.Cmd) {
		m.panel, load = open(m.currentHost())
		return load
	}
}

func changeLayout(change func(*layout.Arrangement)) func(*model) tea.Cmd {
	return withoutCmd(func(m *model) { change(m.layout()) })
}

// openProjectPanel opens a panel on the project that is shown.
func openProjectPanel[P panel.Panel](open func(panel.Host, api.Project) (P, tea.Cmd)) func(*model) tea.Cmd {
	return func(m *model) (load tea.Cmd) {
		m.panel, load = open(m.currentHost(), m.currentHost().currentProject())
		return load
	}
}

func openDocuments(place api.Place) func(*model) tea.Cmd {
	return openProjectPanel(func(host panel.Host, project api.Project) (*documents.Panel, tea.Cmd) {
		return documents.New(host, project, place, "")
	})
}

func openWorkflow(host panel.Host, project api.Project) (*workflow.Panel, tea.Cmd) {
	return workflow.New(host, api.BoardQuery{Dir: project.Dir})
}
