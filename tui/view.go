package tui

import (
	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/tui/panel/ask"
	"conduit/tui/view"
)

// viewState is the snapshot that a picture is drawn from.
func (m *model) viewState() view.State {
	current := m.current()
	state := view.State{
		Name: m.options.Name, Caption: m.options.Caption, ReadOnly: !m.may(rpc.Owner), Decides: m.may(rpc.Reviewer),
		Size: m.size, Scene: m.scene, Layout: m.layout(), Sidebar: m.preferences.Sidebar, Scope: m.scope, Focused: m.focusedAgent(),
		World: m.World(), MachineWorld: current.World(), Lost: !current.Up(), Unreachable: m.machines.Unreachable(),
		Starting: m.starts.pending, Panel: m.panel, Prefixed: m.keyboard.prefixed, Notice: m.notice.text,
		Popup: m.popup(),
		Voice: view.Voice{Phase: m.voice.phase, Transcript: m.voice.transcript},
	}
	if !m.options.ReadOnly {
		state.Role = current.Person().Role
	}
	if g, open := m.gates.Current(); open {
		state.Gate = &g
	}
	return state
}

// drawAll is called by the painter when it needs a whole picture.
func (m *model) drawAll() {
	m.view.Draw(m.viewState())
	m.console.ReportHover(!m.hoverArea().Empty())
}

func (m *model) setTheme(terminalIsDark bool) {
	m.painter.SetTheme(m.console.Theme(m.options.Config, terminalIsDark))
}

// Press implements view.Controls.
func (m *model) Press(key tea.Msg) tea.Cmd { return m.route(key, api.Input{}) }

// FocusTab implements view.Controls.
func (m *model) FocusTab(agentID string) {
	m.gates.Postpone()
	m.Focus(agentID)
}

// FocusCard implements view.Controls.
func (m *model) FocusCard(agentID string, zoom bool) {
	m.layout().Zoom = zoom
	m.layout().SetFocus(agentID)
}

// DismissNotice implements view.Controls. A notice that was cut short opens in a dialog.
func (m *model) DismissNotice(text string, truncated bool) {
	m.notice = notice{}
	if truncated && m.panel == nil && !m.deciding() {
		m.panel = &ask.Report{Host: m, Title: "Notice", Text: text}
	}
}
