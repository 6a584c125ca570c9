package api

import (
	"cmp"
	"strings"
)

// ShellKind is the Kind of the person's shell, while no agent runs in it.
const ShellKind = "shell"

// Placement says where a shell goes, relative to the agent that it was opened from.
// A shell that has one is removed when it exits.
type Placement string

// The placements.
const (
	SplitBeside Placement = "beside"
	SplitBelow  Placement = "below"
	Popup       Placement = "popup"
)

// IsShell reports whether the pane is a running shell with no agent in it.
func (a Agent) IsShell() bool { return a.Kind == ShellKind && a.State != Exited }

// Label is what the pane is called on screen. A shell that nobody has named goes by
// its command.
func (a Agent) Label() string {
	stem, number, _ := strings.Cut(a.Name, "-")
	if (stem == ShellKind || stem == string(Popup)) && strings.Trim(number, "0123456789") == "" {
		return cmp.Or(a.Command, a.Name)
	}
	return a.Name
}
