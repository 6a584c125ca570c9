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

// starts is what the new-agent dialog leaves behind it.
type starts struct {
	// pending counts those that the server has not answered yet.
	pending int
	// refused is a dialog whose start failed after it was closed.
	refused panel.Panel
}

func (m *model) newAgent() tea.Cmd {
	if m.starts.refused != nil {
		m.panel = m.starts.refused
		m.starts.refused = nil
		return nil
	}
	on := m.site()
	project := on.here()
	if last, exists := panel.FindProject(on.World(), m.memories[on.machine].Project); exists && m.scope == panel.AllProjects {
		project = last
	}
	return on.offerAgent(project.ID, "")
}

func (s site) offerAgent(project, dir string) (load tea.Cmd) {
	s.panel, load = newagent.New(s, newagent.Options{
		Project: project, Dir: dir, Memory: s.memories[s.machine],
		Start: func(n api.NewAgent, done func(error)) tea.Cmd { return s.start(s.machine, n, done) },
	})
	return load
}

// start can take minutes. If the person has turned to something else by then,
// the outcome is only told.
func (m *model) start(mc *machines.Machine, n api.NewAgent, done func(error)) tea.Cmd {
	dialog := m.panel
	m.starts.pending++
	return client.Await(mc.Conn(), api.StartAgent, n, func(agent api.Agent, err error) tea.Cmd {
		m.starts.pending--
		done(err)
		watched := m.panel == dialog
		if err != nil {
			if !watched {
				m.starts.refused = dialog
				m.Tell("The agent did not start (" + m.keys.Key(keymap.NewAction) + " tries again): " + err.Error())
			}
			return nil
		}
		saveAs(mc, memoryScope, *m.memories[mc])
		switch {
		case !watched:
			m.Tell(agent.Name + " has started. " + agent.Warning)
			return nil
		case agent.Warning != "":
			m.Tell(agent.Warning)
		}
		m.Close(dialog)
		m.Focus(agent.ID)
		return nil
	})
}

func (m *model) browseHere() tea.Cmd { return m.site().browse(m.site().here()) }

// browse opens the file picker in a project, or with none where the server's caller stands.
func (s site) browse(project api.Project) (load tea.Cmd) {
	s.panel, load = files.New(s, files.Options{Dir: project.Dir, Agent: s.layout().Focus, NewAgent: func(dir string) tea.Cmd {
		if within, err := filepath.Rel(project.Dir, dir); err != nil || !filepath.IsLocal(within) {
			return s.offerAgent("", dir)
		}
		return s.offerAgent(project.ID, dir)
	}})
	return load
}
