// Package check is the panel of the project's check in one agent's checkout: its output,
// running it, and sending a failure to the agent. Where there is no check it offers one.
package check

import (
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/tui/client"
	"conduit/tui/panel"
	"conduit/tui/panel/flags"
	"conduit/tui/widget"
)

// pollGap is how often the output of a running check is read.
const pollGap = 300 * time.Millisecond

// Panel follows the latest run.
type Panel struct {
	host  panel.Host
	agent api.Agent

	watch  client.Watch[string, api.Check]
	check  api.Check
	loaded bool
	// polling is set while a read is scheduled.
	polling, closed bool
	// running, sending and saving are set while that call is under way.
	running, sending, saving bool
	// readErr is why the last read failed, and err why the last action did.
	readErr, err error

	output widget.Cache[[]widget.Entry]
	tail   widget.Tail

	// command is set while one is offered.
	command *widget.Field
	delay   widget.InputDelay
}

// New returns the panel, and the command that fills it.
func New(host panel.Host, agent api.Agent) (*Panel, tea.Cmd) {
	p := &Panel{host: host, agent: agent}
	p.watch = client.Watch[string, api.Check]{Server: host.Server, Method: api.ReadCheck, Params: func() string { return agent.ID }, Then: p.apply}
	return p, p.Refresh()
}

// Refresh implements panel.Live.
func (p *Panel) Refresh() tea.Cmd {
	if agent, exists := panel.FindAgent(p.host.World(), p.agent.ID); exists {
		p.agent = agent
	}
	return p.watch.Refresh()
}

// OnClose implements panel.CloseListener. A check that is running goes on.
func (p *Panel) OnClose() tea.Cmd {
	p.closed = true
	return nil
}

// Due implements panel.Timed.
func (p *Panel) Due(now time.Time) time.Time { return p.delay.Due(now) }

func (p *Panel) apply(_ string, check api.Check, err error) tea.Cmd {
	p.readErr = err
	if err != nil {
		return nil
	}
	if check.Output != p.check.Output {
		p.output.Invalidate()
	}
	if check.State == api.CheckRunning && p.check.State != api.CheckRunning {
		p.tail.Follow()
	}
	p.check = check
	p.loaded = true
	p.updateOffer()
	if p.polling || p.closed || check.State != api.CheckRunning && !p.running {
		return nil
	}
	p.polling = true
	return tea.Tick(pollGap, func(time.Time) tea.Msg { return client.Reply(p.poll) })
}

func (p *Panel) poll() tea.Cmd {
	p.polling = false
	if p.closed {
		return nil
	}
	return p.watch.Refresh()
}

// updateOffer offers a command if the project has none.
func (p *Panel) updateOffer() {
	switch {
	case p.check.State != "" || p.check.Advice == "" || p.check.Untrusted:
		p.command = nil
	case p.command == nil && p.host.ReadOnlyReason() == "":
		p.command = widget.NewField("$ ", "a command, such as make test")
		p.command.SetValue(p.check.Suggestion)
		p.delay.Restart()
	}
}

// refused reports whether nothing can be changed from here, and then says why.
func (p *Panel) refused() bool {
	why := p.host.ReadOnlyReason()
	if why != "" {
		p.host.Notify(why)
	}
	return why != ""
}

func (p *Panel) run() tea.Cmd {
	if p.running || p.check.State == api.CheckRunning || p.refused() {
		return nil
	}
	p.running = true
	p.err = nil
	run := client.Await(p.host.Server(), api.RunCheck, p.agent.ID, func(_ api.Check, err error) tea.Cmd {
		p.running = false
		p.err = err
		return p.watch.Refresh()
	})
	return tea.Batch(run, p.watch.Refresh())
}

// send closes the panel once the agent has the failure, or will get it.
func (p *Panel) send() tea.Cmd {
	if p.sending || p.check.State != api.CheckFailed {
		return nil
	}
	if why := flags.CannotMessageReason(p.host, p.agent); why != "" {
		p.host.Notify(why)
		return nil
	}
	p.sending = true
	return client.Call(p.host.Server(), api.SendCheck, p.agent.ID, func(delivery api.Delivery, err error) tea.Cmd {
		p.sending = false
		switch {
		case err != nil:
			p.host.Notify(err.Error())
			return nil
		case delivery.Delivered:
			p.host.Notify("Sent the failure to " + p.host.Qualify(p.agent.Name) + ".")
		default:
			p.host.Notify("The message is waiting: " + delivery.Waiting)
		}
		p.host.Close(p)
		return nil
	})
}

// save makes the offered command the project's check, and runs it.
func (p *Panel) save() tea.Cmd {
	command := strings.TrimSpace(p.command.Value())
	if p.saving || command == "" || p.refused() {
		return nil
	}
	p.saving = true
	return client.Call(p.host.Server(), api.SetCheck, api.CheckSetting{Agent: p.agent.ID, Command: command}, func(_ rpc.None, err error) tea.Cmd {
		p.saving = false
		p.err = err
		if err != nil {
			return nil
		}
		return p.run()
	})
}
