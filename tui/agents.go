package tui

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/internal/textfmt"
	"conduit/tui/client"
	"conduit/tui/panel"
	"conduit/tui/panel/ask"
	"conduit/tui/panel/check"
	"conduit/tui/panel/resume"
	"conduit/tui/panel/timeline"
	"conduit/tui/widget"
)

func withFocusedAgent(do func(*model, api.Agent) tea.Cmd) func(*model) tea.Cmd {
	return func(m *model) tea.Cmd {
		agent, exists := m.agent(m.layout().Focus)
		if !exists {
			m.Notify("There is no agent here yet.")
			return nil
		}
		return do(m, agent)
	}
}

// withFrontPane is withFocusedAgent, but a popup comes before the agent under it.
func withFrontPane(do func(*model, api.Agent) tea.Cmd) func(*model) tea.Cmd {
	return func(m *model) tea.Cmd {
		if popup, open := m.agent(m.popup()); open {
			return do(m, popup)
		}
		return withFocusedAgent(do)(m)
	}
}

func (m *model) showTimeline(agent api.Agent) (load tea.Cmd) {
	m.panel, load = timeline.New(m.currentHost(), agent)
	return load
}

func (m *model) showCheck(agent api.Agent) (load tea.Cmd) {
	m.panel, load = check.New(m.currentHost(), agent)
	return load
}

func (m *model) rename(agent api.Agent) tea.Cmd {
	host := m.currentHost()
	field := widget.NewField("Name  ", "")
	field.SetValue(agent.Name)
	m.panel = &ask.TextPrompt{Host: m, Title: "Rename " + m.fullName(agent), Field: field, Submit: func(name string, done func(error)) tea.Cmd {
		rename := api.Rename{Target: agent.ID, Name: strings.TrimSpace(name)}
		return client.Call(host.Server(), api.RenameAgent, rename, func(_ rpc.None, err error) tea.Cmd {
			done(err)
			return nil
		})
	}}
	return nil
}

func (m *model) stop(agent api.Agent) tea.Cmd {
	if agent.State == api.Exited || agent.Placement != "" && agent.IsShell() {
		return m.forget(agent)
	}
	host := m.currentHost()
	m.panel = &ask.Confirm{
		Host: m, Title: "Stop " + m.fullName(agent) + "?", Verb: "stop it",
		Question: "This ends the agent and all that it has started. Its screen stays, and it can be restarted.",
		Do:       func() tea.Cmd { return panel.Request(host, api.StopAgent, agent.ID) },
	}
	return nil
}

// forget asks for confirmation. If the agent may have a worktree, it first asks the server
// what removing that would lose.
func (m *model) forget(agent api.Agent) tea.Cmd {
	host := m.currentHost()
	if agent.Branch == "" || agent.Placement != "" {
		m.askToForget(host, agent, nil)
		return nil
	}
	waiting := &ask.Report{Host: m, Title: "Forget " + m.fullName(agent), Text: "Looking at its checkout…"}
	m.panel = waiting
	return client.Call(host.Server(), api.PreviewRemoval, agent.ID, func(preview api.RemovalReport, err error) tea.Cmd {
		if m.panel != panel.Panel(waiting) {
			return nil
		}
		if len(preview.Others) > 0 {
			preview.Kept = "it is shared with " + textfmt.Some(preview.Others, 5)
		}
		notes := preview.Lines()
		if err != nil {
			notes = []string{"If it has a worktree with no work, that goes too. Conduit could not look: " + textfmt.Visible(err.Error())}
		}
		m.askToForget(host, agent, notes)
		return nil
	})
}

func (m *model) askToForget(host panel.Host, agent api.Agent, notes []string) {
	running := agent.State != api.Exited
	question := "This closes the pane and drops its scrollback."
	if running {
		question = "It is still running. This stops it, closes the pane and drops its scrollback."
	}
	m.panel = &ask.Confirm{
		Host: m, Title: "Forget " + m.fullName(agent) + "?", Verb: "forget it",
		Question: strings.Join(append([]string{question}, notes...), "\n\n"),
		Do: func() tea.Cmd {
			removal := api.Removal{Agent: agent.ID, Force: running}
			return client.Await(host.Server(), api.RemoveAgent, removal, func(report api.RemovalReport, err error) tea.Cmd {
				if err != nil {
					m.Notify(err.Error())
				} else if report.Dir != "" {
					m.Notify(report.Brief())
				}
				return nil
			})
		},
	}
}

func (m *model) restart(agent api.Agent) tea.Cmd {
	if agent.State != api.Exited {
		m.Notify(agent.Name + " is still running; stop it first.")
		return nil
	}
	return panel.Request(m, api.RestartAgent, agent.ID)
}

func (m *model) resumeAll() (restart tea.Cmd) {
	suspended := resume.Suspended(m.World())
	if len(suspended) == 0 {
		m.Notify("No agent is suspended.")
		return nil
	}
	m.panel, restart = resume.New(m, suspended)
	return restart
}

func (m *model) deliver(agent api.Agent) tea.Cmd {
	if agent.Queued == 0 {
		m.Notify("No message is waiting for " + agent.Name + ".")
		return nil
	}
	return panel.Request(m, api.DeliverNow, agent.ID)
}

func (m *model) switchAutoContinue(agent api.Agent) tea.Cmd {
	choice := api.AutoContinueChoice{Agent: agent.ID, Switch: api.SwitchOver}
	return client.Call(m.currentHost().Server(), api.SetAutoContinue, choice, func(plan api.AutoContinue, err error) tea.Cmd {
		if err != nil {
			m.Notify(err.Error())
			return nil
		}
		m.Notify(agent.Name + " " + plan.String() + ".")
		return nil
	})
}
