package tui

import (
	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/tui/client"
)

func (m *model) switchLog(agent api.Agent) tea.Cmd {
	choice := api.LogChoice{Agent: agent.ID, Off: agent.Log != ""}
	return client.Call(m.currentHost().Server(), api.SetLog, choice, func(path string, err error) tea.Cmd {
		switch {
		case err != nil:
			m.Notify(err.Error())
		case choice.Off:
			m.Notify("Stopped logging to " + path)
		default:
			m.Notify("Logging to " + path)
		}
		return nil
	})
}
