package tui

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"conduit/tui/layout"
	"conduit/tui/link"
	"conduit/tui/panel"
	"conduit/tui/panel/ask"
	"conduit/tui/panel/resume"
	"conduit/tui/widget"
	"conduit/wire"
)

func onFocused(do func(*model, wire.Agent) tea.Cmd) func(*model) tea.Cmd {
	return func(m *model) tea.Cmd {
		agent, exists := m.agent(m.layout().Focus)
		if !exists {
			m.Tell("There is no agent here yet.")
			return nil
		}
		return do(m, agent)
	}
}

func (m *model) rename(agent wire.Agent) tea.Cmd {
	on, field := m.site(), widget.NewField("Name  ", "")
	field.SetValue(agent.Name)
	m.panel = &ask.Line{Host: m, Title: "Rename " + m.fullName(agent), Field: field, Submit: func(name string, done func(error)) tea.Cmd {
		rename := wire.Rename{Target: agent.ID, Name: strings.TrimSpace(name)}
		return link.Call(on.Server(), wire.RenameAgent, rename, func(_ wire.None, err error) tea.Cmd {
			done(err)
			return nil
		})
	}}
	return nil
}

func (m *model) stop(agent wire.Agent) tea.Cmd {
	if agent.State == wire.Exited {
		return m.forget(agent)
	}
	on := m.site()
	m.panel = &ask.Confirm{
		Host: m, Title: "Stop " + m.fullName(agent) + "?", Verb: "stop it",
		Question: "This ends the agent and all that it has started. Its screen stays, and it can be restarted.",
		Do:       func() tea.Cmd { return panel.Request(on, wire.StopAgent, agent.ID) },
	}
	return nil
}

func (m *model) forget(agent wire.Agent) tea.Cmd {
	running, question := agent.State != wire.Exited, "This closes the pane and drops its history."
	if running {
		question = "It is still running. This stops it, closes the pane and drops its history."
	}
	on := m.site()
	m.panel = &ask.Confirm{
		Host: m, Title: "Forget " + m.fullName(agent) + "?", Verb: "forget it", Question: question,
		Do: func() tea.Cmd {
			return panel.Request(on, wire.RemoveAgent, wire.Removal{Agent: agent.ID, Force: running})
		},
	}
	return nil
}

func (m *model) restart(agent wire.Agent) tea.Cmd {
	if agent.State != wire.Exited {
		m.Tell(agent.Name + " is still running; stop it first.")
		return nil
	}
	return panel.Request(m, wire.RestartAgent, agent.ID)
}

func (m *model) resumeAll() (restart tea.Cmd) {
	suspended := resume.Suspended(m.world)
	if len(suspended) == 0 {
		m.Tell("No agent is suspended.")
		return nil
	}
	m.panel, restart = resume.New(m, suspended)
	return restart
}

func (m *model) deliver(agent wire.Agent) tea.Cmd {
	if agent.Queued == 0 {
		m.Tell("No message is waiting for " + agent.Name + ".")
		return nil
	}
	return panel.Request(m, wire.DeliverNow, agent.ID)
}

// split is a shell that has been asked for and is not on screen yet.
type split struct {
	of    *layout.Arrangement
	below bool
	// shell is known once the server answers.
	shell string
	// typed is meant for the shell, and must not reach the agent beside it.
	typed []wire.Input
}

func (m *model) shellBeside() tea.Cmd { return m.startShell(false) }

func (m *model) shellBelow() tea.Cmd { return m.startShell(true) }

func (m *model) startShell(below bool) tea.Cmd {
	if m.split != nil {
		m.Tell("The last shell is still starting.")
		return nil
	}
	s := &split{of: m.layout(), below: below}
	shell := wire.NewAgent{Kind: "shell", Beside: s.of.Focus}
	if shell.Beside == "" {
		shell.Project = m.site().here().ID
	}
	m.split, m.panel = s, nil
	return link.Call(m.Server(), wire.StartAgent, shell, func(agent wire.Agent, err error) tea.Cmd {
		if s.shell = agent.ID; err != nil {
			m.split = nil
			m.Tell(err.Error())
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
	s.of.Split(m.scene.stage, s.shell, s.below)
	m.save()
	server, _ := m.Locate(s.shell)
	for _, input := range s.typed {
		input.Agent = s.shell
		link.Notify(server, wire.Type, input)
	}
}
