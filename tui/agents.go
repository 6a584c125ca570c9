package tui

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"conduit/tui/client"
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
		return client.Call(on.Server(), wire.RenameAgent, rename, func(_ wire.None, err error) tea.Cmd {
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

// forget asks first. For an agent that may be in a worktree, the question waits until
// the server has said what would become of that.
func (m *model) forget(agent wire.Agent) tea.Cmd {
	on := m.site()
	if agent.Branch == "" {
		m.askToForget(on, agent, nil)
		return nil
	}
	waiting := &ask.Report{Host: m, Title: "Forget " + m.fullName(agent), Text: "Looking at its checkout…"}
	m.panel = waiting
	return client.Call(on.Server(), wire.PreviewRemoval, agent.ID, func(preview wire.RemovalReport, err error) tea.Cmd {
		if m.panel != panel.Panel(waiting) {
			return nil
		}
		if len(preview.Others) > 0 {
			preview.Kept = "it is shared with " + wire.Some(preview.Others, 5)
		}
		notes := preview.Lines()
		if err != nil {
			notes = []string{"If it has a worktree with no work, that goes too. Conduit could not look: " + wire.Visible(err.Error())}
		}
		m.askToForget(on, agent, notes)
		return nil
	})
}

func (m *model) askToForget(on panel.Host, agent wire.Agent, notes []string) {
	running := agent.State != wire.Exited
	question := "This closes the pane and drops its history."
	if running {
		question = "It is still running. This stops it, closes the pane and drops its history."
	}
	m.panel = &ask.Confirm{
		Host: m, Title: "Forget " + m.fullName(agent) + "?", Verb: "forget it",
		Question: strings.Join(append([]string{question}, notes...), "\n\n"),
		Do: func() tea.Cmd {
			removal := wire.Removal{Agent: agent.ID, Force: running}
			return client.Await(on.Server(), wire.RemoveAgent, removal, func(report wire.RemovalReport, err error) tea.Cmd {
				if err != nil {
					m.Tell(err.Error())
				} else if report.Dir != "" {
					m.Tell(report.Brief())
				}
				return nil
			})
		},
	}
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
