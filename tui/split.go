package tui

import (
	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/tui/client"
	"conduit/tui/layout"
)

// pendingSplit is a shell that has been asked for and is not on screen yet.
type pendingSplit struct {
	arrangement *layout.Arrangement
	below       bool
	// shell is known once the server answers.
	shell string
	// typed is meant for the shell, and must not reach the agent beside it.
	typed []api.Input
}

func (m *model) shellBeside() tea.Cmd { return m.startShell(false) }

func (m *model) shellBelow() tea.Cmd { return m.startShell(true) }

func (m *model) startShell(below bool) tea.Cmd {
	if m.split != nil {
		m.Notify("The last shell is still starting.")
		return nil
	}
	s := &pendingSplit{arrangement: m.layout(), below: below}
	shell := api.NewAgent{Kind: "shell", Beside: s.arrangement.Focus}
	if shell.Beside == "" {
		shell.Project = m.currentHost().currentProject().ID
	}
	m.split = s
	m.panel = nil
	return client.Call(m.Server(), api.StartAgent, shell, func(agent api.Agent, err error) tea.Cmd {
		s.shell = agent.ID
		if err != nil {
			m.split = nil
			m.Notify(err.Error())
		}
		return nil
	})
}

func (m *model) finishSplit() {
	s := m.split
	if s == nil {
		return
	}
	if _, arrived := m.agent(s.shell); !arrived {
		return
	}
	m.split = nil
	s.arrangement.Split(m.scene.Stage, s.shell, s.below)
	m.save()
	server, _ := m.Locate(s.shell)
	for _, input := range s.typed {
		input.Agent = s.shell
		client.Notify(server, api.Type, input)
	}
}
