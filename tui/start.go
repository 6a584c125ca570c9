package tui

import (
	"path/filepath"

	tea "charm.land/bubbletea/v2"

	"conduit/tui/link"
	"conduit/tui/panel"
	"conduit/tui/panel/files"
	"conduit/tui/panel/newagent"
	"conduit/wire"
)

// starts is what the new-agent dialog leaves behind it.
type starts struct {
	memory newagent.Memory
	// pending counts those that the server has not answered yet.
	pending int
	// refused is a dialog whose start failed after it was closed.
	refused panel.Panel
}

func (m *model) newAgent() tea.Cmd {
	if m.starts.refused != nil {
		m.panel, m.starts.refused = m.starts.refused, nil
		return nil
	}
	project := m.here()
	if last, exists := m.project(m.starts.memory.Project); exists && m.scope == panel.AllProjects {
		project = last
	}
	return m.offerAgent(project.ID, "")
}

func (m *model) offerAgent(project, dir string) (load tea.Cmd) {
	m.panel, load = newagent.New(m, newagent.Options{Project: project, Dir: dir, Memory: &m.starts.memory, Start: m.start})
	return load
}

// start can take minutes. If the person has turned to something else by then,
// the outcome is only told.
func (m *model) start(n wire.NewAgent, done func(error)) tea.Cmd {
	dialog := m.panel
	m.starts.pending++
	return link.Await(m.conn, wire.StartAgent, n, func(agent wire.Agent, err error) tea.Cmd {
		m.starts.pending--
		done(err)
		watched := m.panel == dialog
		if err != nil {
			if !watched {
				m.starts.refused = dialog
				m.Tell("The agent did not start (" + m.keys.Key(newAction) + " tries again): " + err.Error())
			}
			return nil
		}
		saveAs(m, memoryScope, m.starts.memory)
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

func (m *model) browse() (load tea.Cmd) {
	project := m.here()
	m.panel, load = files.New(m, files.Options{Dir: project.Dir, Agent: m.layout().Focus, NewAgent: func(dir string) tea.Cmd {
		if within, err := filepath.Rel(project.Dir, dir); err != nil || !filepath.IsLocal(within) {
			return m.offerAgent("", dir)
		}
		return m.offerAgent(project.ID, dir)
	}})
	return load
}
