package tui

import (
	"fmt"
	"path/filepath"
	"strings"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/tui/client"
	"conduit/tui/draw"
	"conduit/tui/keymap"
	"conduit/tui/panel"
	"conduit/tui/panel/compare"
	"conduit/tui/panel/files"
	"conduit/tui/panel/newagent"
	"conduit/tui/panel/trust"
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
		Project: project, Dir: dir, Memory: s.memories[s.machine], Start: s.startAgents,
		Open: func(p panel.Panel) { s.panel = p },
	})
	return load
}

// startAgents can take minutes. If its dialog has closed by then, the outcome is a notice
// and the focus stays.
func (s machineHost) startAgents(dialog panel.Panel, g api.NewGroup, done func(error)) tea.Cmd {
	s.starts.pending++
	finish := func(started []api.Agent, err error) {
		s.starts.pending--
		done(err)
		if err == nil {
			s.announceStart(dialog, started)
		} else if s.panel != dialog {
			s.starts.failedDialog = dialog
			s.Notify("The agent did not start (" + s.keys.Key(keymap.NewAction) + " tries again): " + err.Error())
		}
	}
	if len(g.Kinds) > 1 {
		return client.Await(s.Server(), api.StartGroup, g, func(agents []api.Agent, err error) tea.Cmd {
			finish(agents, err)
			return nil
		})
	}
	g.Kind = g.Kinds[0]
	return client.Await(s.Server(), api.StartAgent, g.NewAgent, func(agent api.Agent, err error) tea.Cmd {
		finish([]api.Agent{agent}, err)
		return nil
	})
}

func (s machineHost) announceStart(dialog panel.Panel, started []api.Agent) {
	saveAs(s.machine, memoryScope, *s.memories[s.machine])
	watched := s.panel == dialog
	var news string
	if len(started) > 1 {
		news = fmt.Sprintf("%d agents have started; %s compares them.", len(started), s.keys.Key(keymap.CompareAction))
	} else if !watched {
		news = started[0].Name + " has started."
	}
	news = draw.Join(" ", news, strings.Join(api.WarningsOf(started), "; "))
	if news != "" {
		s.Notify(news)
	}
	if watched {
		s.Close(dialog)
		s.Focus(started[0].ID)
	}
}

// showTrust keeps what has been typed into a new-agent dialog, and returns to it.
func (m *model) showTrust() (load tea.Cmd) {
	if dialog, open := m.panel.(*newagent.Panel); open {
		return dialog.ShowTrust()
	}
	host := m.currentHost()
	project := host.currentProject()
	m.panel, load = trust.New(host, api.Site{Project: project.ID}, project.Name, nil)
	return load
}

func (m *model) compare(agent api.Agent) (load tea.Cmd) {
	m.panel, load = compare.New(m.currentHost(), agent, func(chosen api.Agent) tea.Cmd {
		m.Focus(chosen.ID)
		return m.showDiff(chosen)
	})
	return load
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
