// Package panel is the contract between the interface and what opens over it. A
// new panel is a package under this one and a row in the action table.
package panel

import (
	"os/exec"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/tui/client"
	"conduit/tui/draw"
	"conduit/tui/keymap"
)

// Panel takes the keyboard, all but the prefix, until it is closed. While one is
// open a gate stays a banner, since the next key is meant for the panel.
type Panel interface {
	// Update is given key presses, pastes and mouse events. It must not block.
	Update(tea.Msg) tea.Cmd
	// Draw is given the area between the status strip and the hint bar, with
	// the panes already drawn on it.
	Draw(draw.Canvas)
	// Hints fills the hint bar.
	Hints() []keymap.Hint
}

// Passive is a Panel that a gate's modal may open over, because none of its keys
// would decide the gate.
type Passive interface {
	Panel
	Passive()
}

// Live is a Panel that shows more than the world holds, and asks for it again
// whenever the world changes.
type Live interface {
	Panel
	Refresh() tea.Cmd
}

// Timed is a Panel whose picture changes with time alone.
type Timed interface {
	Panel
	// Due returns when to draw it again, or the zero time.
	Due(now time.Time) time.Time
}

// CloseListener is a Panel that is told when it has closed, or another has taken its
// place. When the terminal detaches it is told too, but its command is not run.
type CloseListener interface {
	Panel
	OnClose() tea.Cmd
}

// Inset is a Panel that is drawn in place of one pane's content. It closes when
// that pane loses the focus.
type Inset interface {
	Panel
	Agent() string
}

// Host is what a panel may ask of the interface.
type Host interface {
	Keys() *keymap.Map
	World() api.World
	// Server is the current connection. It changes on reconnecting, so do not store it.
	Server() *client.Conn
	// Qualify makes a name safe to show, with its machine in front if that is a
	// listed host: "box:api", or for no name "box".
	Qualify(name string) string
	// Close closes the panel if it is still open.
	Close(Panel)
	// Notify shows a line for a few seconds.
	Notify(text string)
	// Focus goes to an agent, waiting for it to appear if it was just started.
	Focus(agentID string)
	// ShowProject shows one project, or with AllProjects all of them.
	ShowProject(id string)
	// Copy puts text on the clipboard and in the paste buffer.
	Copy(text string) tea.Cmd
	// Refusal says why something that takes this role cannot be done from here, or returns "".
	Refusal(needs rpc.Role) string
	// ReadOnlyReason is Refusal for what only an owner may do, as most changes are.
	ReadOnlyReason() string
	// Remote reports whether the server, and so its files, are on another machine.
	Remote() bool
	// ExecProcess gives the terminal to a program until it exits.
	ExecProcess(program *exec.Cmd, then func(error) tea.Cmd) tea.Cmd
}

// Hub is the Host of a panel that spans every machine. Its World joins theirs, with
// a machine's name in front of the IDs and names of its projects and gates.
type Hub interface {
	Host
	// Locate finds the server of an agent, project or gate, and its ID there.
	Locate(id string) (server *client.Conn, own string)
	// Machines has the one that the person attached to first.
	Machines() []Machine
	// OpenMachine offers to start an agent on a machine, or tries at once to reach it.
	OpenMachine(machine string) tea.Cmd
}

// Machine is one server of a Hub.
type Machine struct {
	// Host shows this machine alone, under its own IDs.
	Host
	// Name is empty for the first.
	Name string
	Up   bool
	// Failure is why it is not up. It is empty during the first try.
	Failure string
	// Prefix turns one of its IDs or names into the form that the Hub's World has.
	Prefix func(string) string
}

// AllProjects stands for every project at once, where a project's ID is asked for.
const AllProjects = "all"

// Title says what a panel is, and on which machine and subject it acts, as in
// "Chat · box:api". The subject may be empty.
func Title(host Host, what, subject string) string {
	return draw.Join(" · ", what, host.Qualify(subject))
}

// Request calls a method, and shows a notice only if it fails.
func Request[P, R any](host Host, method rpc.Method[P, R], params P) tea.Cmd {
	return client.Call(host.Server(), method, params, func(_ R, err error) tea.Cmd {
		if err != nil {
			host.Notify(err.Error())
		}
		return nil
	})
}

// TakesMessages reports whether an agent takes messages. A person's own shell would run them.
func TakesMessages(a api.Agent) bool { return a.State != api.Exited && a.Guard != api.GuardNone }

// FindProject returns the project with that ID.
func FindProject(world api.World, id string) (api.Project, bool) {
	if i := slices.IndexFunc(world.Projects, func(p api.Project) bool { return p.ID == id }); i >= 0 {
		return world.Projects[i], true
	}
	return api.Project{}, false
}

// FindAgent returns the agent with that ID.
func FindAgent(world api.World, id string) (api.Agent, bool) {
	if i := slices.IndexFunc(world.Agents, func(a api.Agent) bool { return a.ID == id }); i >= 0 {
		return world.Agents[i], true
	}
	return api.Agent{}, false
}
