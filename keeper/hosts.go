package keeper

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"conduit/internal/api"
)

// Host is what one of the person's other machines answered. Its agents, projects and gates
// carry its name, as in box:bob.
type Host struct {
	Name   string
	Agents []api.Agent
	Gates  []api.Gate
	// Err says why it could not be asked.
	Err error
}

// HostsFunc asks the hosts that the settings list.
type HostsFunc func(context.Context) []Host

// notHereError is a name that has a host's prefix, and is nothing on this machine.
type notHereError string

func (name notHereError) Error() string {
	return fmt.Sprintf("%q is not on this machine. Of other machines you see only what list_agents shows, and can propose nothing; the person can use commands such as `conduit turns HOST:NAME`", string(name))
}

func namesHost(name string) bool { return strings.Contains(name, ":") }

// hostSections describes each listed host, and is empty if there is none.
func (d ToolContext) hostSections(ctx context.Context) string {
	if d.Hosts == nil || d.Confined {
		return ""
	}
	var b strings.Builder
	for _, host := range d.Hosts(ctx) {
		if host.Err != nil {
			fmt.Fprintf(&b, "The machine %s could not be asked, so what runs or waits there is unknown: %s\n", host.Name, quoteField(host.Err.Error()))
			continue
		}
		b.WriteString(section("Agents on the machine "+host.Name, host.Agents, hostAgentLine))
		b.WriteString(section("Open decisions on the machine "+host.Name, host.Gates, gateLine))
	}
	return b.String()
}

// hostAgentLine names the agent as commands do: box:shop/bob.
func hostAgentLine(a api.Agent) string {
	_, a.Name, _ = strings.Cut(a.Name, ":")
	return agentLine(a)
}

// onHosts answers a failed look-up with what the hosts show, if the name was a host's.
func (d ToolContext) onHosts(ctx context.Context, failure error) (string, error) {
	if _, elsewhere := errors.AsType[notHereError](failure); elsewhere {
		if text := d.hostSections(ctx); text != "" {
			return text, nil
		}
	}
	return "", failure
}
