// Package machines tracks the servers that a terminal is attached to, and merges their
// worlds into one. The first machine is home, which the person attached to. Every other
// has its name in front of the IDs and names of its projects and gates.
//
// Use it only on the interface's goroutine.
package machines

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/tui/client"
	"conduit/tui/draw"
)

// Set is every machine, and their merged world.
type Set struct {
	// homeName is what to call home, if that is not the local machine.
	homeName string
	all      []*Machine
	world    api.World
}

// New returns a set in which home is connected over conn, and the others are not yet.
func New(homeName string, home *client.Reconnector, conn *client.Conn, others ...*client.Reconnector) *Set {
	s := &Set{homeName: homeName, all: []*Machine{{link: home}}}
	for _, link := range others {
		s.all = append(s.all, &Machine{link: link})
	}
	s.Home().connect(conn)
	s.world = merge(s.all)
	return s
}

// Start keeps every machine connected until ctx ends. Give each client.Event that it
// sends to Apply.
func (s *Set) Start(ctx context.Context, send func(tea.Msg)) {
	go s.Home().link.KeepConnected(ctx, s.Home().conn, send)
	for _, m := range s.all[1:] {
		go m.link.Join(ctx, send)
	}
}

// Home is the machine that the person attached to.
func (s *Set) Home() *Machine { return s.all[0] }

// All returns the machines, home first.
func (s *Set) All() []*Machine { return slices.Clone(s.all) }

// World is the merged world.
func (s *Set) World() api.World { return s.world }

// Locate finds the machine of an agent, project or gate, and the ID that it has
// there. An unknown ID is taken to be home's.
func (s *Set) Locate(id string) (*Machine, string) {
	for _, m := range s.all[1:] {
		if own, prefixed := strings.CutPrefix(id, m.Name()+":"); prefixed {
			return m, own
		}
		if slices.ContainsFunc(m.world.Agents, func(a api.Agent) bool { return a.ID == id }) {
			return m, id
		}
	}
	return s.Home(), id
}

// Conns yields each connection that is up.
func (s *Set) Conns() iter.Seq[*client.Conn] {
	return func(yield func(*client.Conn) bool) {
		for _, m := range s.all {
			if m.up && !yield(m.conn) {
				return
			}
		}
	}
}

// Show sends each server its part of a view, if that has changed or the view is not passive.
func (s *Set) Show(view api.View) {
	for _, m := range s.all {
		part := s.partOn(m, view)
		changed := m.shown == nil || m.shown.Focus != part.Focus || m.shown.Blurred != part.Blurred || !slices.Equal(m.shown.Panes, part.Panes)
		if m.up && (changed || !view.Passive) {
			m.shown = &part
			client.Notify(m.conn, api.Show, part)
		}
	}
}

// partOn returns the part of a view that is on one machine.
func (s *Set) partOn(m *Machine, view api.View) api.View {
	elsewhere := func(agent string) bool {
		owner, _ := s.Locate(agent)
		return owner != m
	}
	if elsewhere(view.Focus) {
		view.Focus = ""
	}
	view.Panes = slices.DeleteFunc(slices.Clone(view.Panes), func(p api.Viewport) bool { return elsewhere(p.Agent) })
	return view
}

// Unreachable names the machines that cannot be reached, as in "box lost", or returns "".
func (s *Set) Unreachable() string {
	down := slices.DeleteFunc(s.All(), func(m *Machine) bool { return m.failure == "" })
	if len(down) == 0 {
		return ""
	}
	who := draw.Fit(textfmt.VisibleLine(cmp.Or(down[0].Name(), s.homeName, "server")), 12)
	if len(down) > 1 {
		who = textfmt.Count(len(down), "host")
	}
	if slices.ContainsFunc(down, func(m *Machine) bool { return m.conn == nil }) {
		return who + " not reached"
	}
	return who + " lost"
}
