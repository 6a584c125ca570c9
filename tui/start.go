package tui

import (
	"path/filepath"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/tui/client"
	"conduit/tui/keymap"
	"conduit/tui/machines"
	"conduit/tui/panel"
	"conduit/tui/panel/files"
	"conduit/tui/panel/newagent"
)

// agentStarts tracks starts that may outlast their new-agent dialog.
type agentStarts struct {
	// pending counts those that the server has not answered yet.
	pending int
	// failedDialog is a dialog whose start failed after it was closed.
	failedDialog panel.Panel
}

func (m *model) newAgent() tea.Cmd {
	if m.starts.failedDialog != nil {
		m.panel = m.starts.failedDialog
		m.starts.failedDialog = nil
		return nil
	}
	host := m.currentHost()
	project := host.currentProject()
	if last, exists := panel.FindProject(host.World(), m.memories[host.machine].Project); exists && m.scope == panel.AllProjects {
		project = last
	}
	return host.openNewAgent(project.ID, "")
}

func (s machineHost) openNewAgent(project, dir string) (load tea.Cmd) {
	s.panel, load = newagent.New(s, newagent.Options{
		Project: project, Dir: dir, Memory: s.memories[s.machine],
		Start: func(n api.NewAgent, done func(error)) tea.Cmd { return s.startAgent(s.machine, n, done) },
	})
	return load
}

// startAgent can take minutes. If its dialog has closed by then, the outcome is a notice
// and the focus stays.
func (m *model) startAgent(mc *machines.Machine, n api.NewAgent, done func(error)) tea.Cmd {
	dialog := m.panel
	m.starts.pending++
	return client.Await(mc.Conn(), api.StartAgent, n, func(agent api.Agent, err error) tea.Cmd {
		m.starts.pending--
		done(err)
		watched := m.panel == dialog
		if err != nil {
			if !watched {
				m.starts.failedDialog = dialog
				m.Notify("The agent did not start (" + m.keys.Key(keymap.NewAction) + " tries again): " + err.Error())
			}
			return nil
		}
		saveAs(mc, memoryScope, *m.memories[mc])
		switch {
		case !watched:
			m.Notify(agent.Name + " has started. " + agent.Warning)
			return nil
		case agent.Warning != "":
			m.Notify(agent.Warning)
		}
		m.Close(dialog)
		m.Focus(agent.ID)
		return nil
	})
}

func (m *model) browseHere() tea.Cmd { return m.currentHost().browse(m.currentHost().currentProject()) }

// browse opens the file picker in a project, or without one in the connection's working
// directory.
func (s machineHost) browse(project api.Project) (load tea.Cmd) {
	s.panel, load = files.New(s, files.Options{Dir: project.Dir, Agent: s.layout().Focus, NewAgent: func(dir string) tea.Cmd {
		if within, err := filepath.Rel(project.Dir, dir); err != nil || !filepath.IsLocal(within) {
			return s.openNewAgent("", dir)
		}
		return s.openNewAgent(project.ID, dir)
	}})
	return load
}
