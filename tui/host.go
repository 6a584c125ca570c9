package tui

import (
	"fmt"
	"time"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/internal/textfmt"
	"conduit/tui/client"
	"conduit/tui/draw"
	"conduit/tui/keymap"
	"conduit/tui/panel"
	"conduit/tui/view"
)

// A notice stays for noticeTime, or for as long as it takes to read.
const (
	noticeTime      = 4 * time.Second
	readTimePerChar = 60 * time.Millisecond
)

// notice is a temporary message in the hint bar.
type notice struct {
	text  string
	until time.Time
}

// Keys implements panel.Host.
func (m *model) Keys() *keymap.Map { return m.keys }

// World implements panel.Host.
func (m *model) World() api.World { return m.machines.World() }

// Server implements panel.Host.
func (m *model) Server() *client.Conn { return m.current().Conn() }

// Qualify implements panel.Host. The joined world's names have their machine already.
func (*model) Qualify(name string) string { return textfmt.VisibleLine(name) }

// Refusal implements panel.Host.
func (m *model) Refusal(needs rpc.Role) string { return m.currentHost().Refusal(needs) }

// may reports whether this terminal has a role on the machine in view, connected or not.
func (m *model) may(role rpc.Role) bool { return !m.options.ReadOnly && m.current().Person().Has(role) }

// ReadOnlyReason implements panel.Host.
func (m *model) ReadOnlyReason() string { return m.currentHost().ReadOnlyReason() }

// Remote implements panel.Host.
func (m *model) Remote() bool { return m.currentHost().Remote() }

// Close implements panel.Host.
func (m *model) Close(p panel.Panel) {
	if m.panel == p {
		m.closePanel()
		m.drag = nil
	}
}

// Notify implements panel.Host.
func (m *model) Notify(text string) {
	text = draw.Brief(text)
	m.notice = notice{text, time.Now().Add(max(noticeTime, time.Duration(len(text))*readTimePerChar))}
}

// Focus implements panel.Host.
func (m *model) Focus(agentID string) {
	if m.needsList() != nil {
		m.panel = nil
	}
	m.pendingFocus = agentID
	m.syncLayout()
}

// ShowProject implements panel.Host.
func (m *model) ShowProject(id string) {
	m.scope = id
	m.preferences.All = id == panel.AllProjects
	m.syncLayout()
}

// Copy implements panel.Host.
func (m *model) Copy(text string) tea.Cmd {
	if text == "" {
		m.Notify("There is nothing there to copy.")
		return nil
	}
	m.clipboard = text
	m.Notify(fmt.Sprintf("Copied %s.", textfmt.Count(utf8.RuneCountInString(text), "character")))
	return m.console.Copy(text)
}

func (m *model) handleNotice(n api.Notice) tea.Cmd {
	switch {
	case n.Clipboard != "":
		return m.Copy(n.Clipboard)
	case n.Bell:
		m.ringForPane()
	case n.FromPane != "":
		m.passOnNotice(n)
	case n.Text != "":
		m.Notify(n.Text)
	}
	return nil
}

func (m *model) agent(id string) (api.Agent, bool) { return panel.FindAgent(m.World(), id) }

// fullName is an agent's name in a confirmation. On a listed host it includes the machine
// and project.
func (m *model) fullName(a api.Agent) string {
	if mc, _ := m.machines.Locate(a.ID); mc != m.machines.Home() {
		return textfmt.VisibleLine(a.Project + "/" + a.Name)
	}
	return view.AgentName(m.World(), m.scope, a)
}
