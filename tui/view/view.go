// Package view draws the interface: the status strip, the panes and their frames, the
// hint bar, and the open panel or gate. It draws from a State, and changes the model
// only by calling Controls when something is clicked.
package view

import (
	"image"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/internal/textfmt"
	"conduit/tui/keymap"
	"conduit/tui/layout"
	"conduit/tui/paint"
	"conduit/tui/panel"
	"conduit/tui/panel/gate"
	"conduit/tui/panel/projects"
	"conduit/tui/widget"
)

// State is all that a picture shows, apart from the panes' screens.
type State struct {
	// Name is the home machine's, unless that is the local one.
	Name    string
	Caption string
	// ReadOnly means that it cannot type into panes or start them. It may still be one that Decides.
	ReadOnly, Decides bool
	// Role is the person's, if they have a name and have not attached read-only.
	Role rpc.Role

	Size   image.Point
	Scene  Scene
	Layout *layout.Arrangement
	// Sidebar is the person's choice to show it, or nil if the width decides.
	Sidebar *bool
	// Scope is the ID of the project that is shown, or panel.AllProjects.
	Scope string
	// Focused is the agent that keys go to, or "".
	Focused string
	// Popup is the pane that is shown over the others, or "".
	Popup string

	// World is merged from all machines. MachineWorld and Lost are about the one in view.
	World, MachineWorld api.World
	Lost                bool
	// Unreachable describes the machines that are not connected.
	Unreachable string
	// Starting counts the agents that are being started.
	Starting int

	// Gate is the gate in the modal, and Panel the open panel. Either may be nil.
	Gate  *api.Gate
	Panel panel.Panel
	// Prefixed is set between the prefix and the next key.
	Prefixed bool
	Notice   string
	Voice    Voice
}

// Controls are what clicks on the picture do.
type Controls interface {
	panel.Hub
	// Perform runs the action of that name.
	Perform(keymap.Action) tea.Cmd
	// Press gives a key to the gate's modal, the open panel or the board.
	Press(key tea.Msg) tea.Cmd
	FocusTab(agentID string)
	FocusCard(agentID string, zoom bool)
	// DismissNotice is told the notice's text, and whether it was cut short.
	DismissNotice(text string, truncated bool)
}

// View draws pictures on a painter.
type View struct {
	keys     *keymap.Map
	painter  *paint.Painter
	modal    *gate.Modal
	controls Controls

	// state is that of the latest picture.
	state   State
	sidebar projects.Sidebar
	bar     widget.Bar
}

// New returns a view that has drawn nothing yet.
func New(keys *keymap.Map, painter *paint.Painter, modal *gate.Modal, controls Controls) *View {
	return &View{keys: keys, painter: painter, modal: modal, controls: controls}
}

// AgentName is what an agent is called on screen: with its project when several show.
func AgentName(world api.World, scope string, a api.Agent) string {
	if a.ProjectID != scope && len(world.Projects) > 1 {
		return textfmt.VisibleLine(a.Project + "/" + a.Label())
	}
	return textfmt.VisibleLine(a.Label())
}

func (v *View) name(a api.Agent) string { return AgentName(v.state.World, v.state.Scope, a) }

func (v *View) agent(id string) (api.Agent, bool) { return panel.FindAgent(v.state.World, id) }

func (v *View) narrow() bool { return IsNarrow(v.state.Size) }

func (v *View) deciding() bool { return v.state.Gate != nil }

// hasDialog reports whether a panel is open over all the panes, and not inside one.
func (v *View) hasDialog() bool {
	_, inset := v.state.Panel.(panel.Inset)
	return v.state.Panel != nil && !inset
}
