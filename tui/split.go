package tui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/tui/client"
	"conduit/tui/layout"
)

// pendingSplit is a shell that has been asked for and is not on screen yet.
type pendingSplit struct {
	// shell is known once the server answers.
	shell string
	// typed is meant for the shell, and must not reach the agent beside it.
	typed []api.Input
}

func (m *model) shellBeside() tea.Cmd { return m.startShell(api.NewAgent{Placement: api.SplitBeside}) }

func (m *model) shellBelow() tea.Cmd { return m.startShell(api.NewAgent{Placement: api.SplitBelow}) }

// startShell starts a shell in the directory of the focused pane.
func (m *model) startShell(shell api.NewAgent) tea.Cmd {
	if m.split != nil {
		m.Notify("The last shell is still starting.")
		return nil
	}
	shell.Kind = api.ShellKind
	shell.Beside = m.layout().Focus
	if shell.Beside == "" {
		shell.Project = m.currentHost().currentProject().ID
	}
	s := &pendingSplit{}
	m.split = s
	m.panel = nil
	server := m.Server()
	return client.Call(server, api.StartAgent, shell, func(agent api.Agent, err error) tea.Cmd {
		if err != nil {
			m.split = nil
			m.Notify(err.Error())
			return nil
		}
		s.shell = agent.ID
		if _, arrived := m.agent(s.shell); arrived {
			return nil
		}
		// A quick command can come and go between two worlds, and so never arrive.
		exit := api.Wait{Agent: s.shell, States: []api.State{api.Exited}}
		return client.Await(server, api.WaitAgent, exit, func(api.Agent, error) tea.Cmd {
			if m.split == s {
				m.split = nil
			}
			return nil
		})
	})
}

// placeShells puts each split shell that is new to the arrangement with the pane that it
// was opened from.
func (m *model) placeShells(shells []api.Agent) {
	for _, shell := range shells {
		from, _ := m.agent(shell.Beside)
		m.layout().Split(layout.Split{Shell: shell.ID, From: from.ID, FromAgent: from.Kind != api.ShellKind, Below: shell.Placement == api.SplitBelow})
	}
}

// finishSplit focuses the awaited shell once it is there, and gives it what was typed ahead.
func (m *model) finishSplit() {
	s := m.split
	if s == nil {
		return
	}
	if _, arrived := m.agent(s.shell); !arrived {
		return
	}
	m.split = nil
	a := m.layout()
	if slices.Contains(a.Order, s.shell) {
		a.Zoom = false
		a.SetFocus(s.shell)
	}
	a.Zoom = a.Zoom || a.ShowsCards() && a.Focus != ""
	m.save()
	server, _ := m.Locate(s.shell)
	for _, input := range s.typed {
		input.Agent = s.shell
		client.Notify(server, api.Type, input)
	}
}
