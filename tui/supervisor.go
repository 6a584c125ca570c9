package tui

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/internal/textfmt"
	"conduit/tui/client"
	"conduit/tui/keymap"
	"conduit/tui/panel"
	"conduit/tui/panel/ask"
)

// switchSupervisor turns it off at once, and on once the person has seen where
// their agents' text would go.
func (m *model) switchSupervisor() tea.Cmd {
	host := m.currentHost()
	turn := func(enable bool, notice string) tea.Cmd {
		return client.Call(host.Server(), api.SwitchSupervisor, enable, func(_ api.SupervisorStatus, err error) tea.Cmd {
			if err != nil {
				notice = err.Error()
			}
			m.Notify(notice)
			return nil
		})
	}
	if host.World().Supervisor.On {
		return turn(false, "The Supervisor is off.")
	}
	// A placeholder takes the keys until the answer comes, so that they neither reach an
	// agent nor confirm an unseen question.
	var waiting panel.Panel = &ask.Report{Host: m, Title: panel.Title(host, "Supervisor", ""), Text: "One moment…"}
	m.panel = waiting
	return client.Call(host.Server(), api.ShowSupervisor, rpc.None{}, func(status api.SupervisorStatus, err error) tea.Cmd {
		switch {
		case m.panel != waiting:
		case err != nil:
			m.Close(waiting)
			m.Notify(err.Error())
		default:
			m.panel = &ask.Confirm{
				Host: m, Title: panel.Title(host, "Turn the Supervisor on?", ""),
				Question: m.supervisorDisclosure(status), Verb: "turn on", Decline: "leave off",
				Do: func() tea.Cmd { return turn(true, "The Supervisor is on.") },
			}
		}
		return nil
	})
}

func (m *model) supervisorDisclosure(status api.SupervisorStatus) string {
	if len(status.Destinations) == 0 {
		return "No model is set up, so for now nothing would be sent, and only silence and loops noticed. " +
			"Once you add one (" + m.keys.Key(keymap.SettingsAction) + "), what your agents print goes to it."
	}
	var b strings.Builder
	b.WriteString("What your agents print, their tasks, and the wiki pages and shared files that it reads will go to:\n\n")
	for _, destination := range status.Destinations {
		b.WriteString("• " + textfmt.VisibleLine(destination) + "\n")
	}
	return b.String() + "\nSecrets that it recognises are taken out first. It may freeze an agent; anything else it only proposes."
}
