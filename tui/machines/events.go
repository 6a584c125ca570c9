package machines

import (
	"slices"
	"strings"

	"conduit/tui/client"
	"conduit/tui/draw"
)

// linkLost is the failure of a machine until a try to reconnect gives a better reason.
const linkLost = "the link is lost"

// ChangeKind says what an event did to a machine.
type ChangeKind int

// The kinds of change.
const (
	// Ignored is an event of a machine that has been removed.
	Ignored ChangeKind = iota
	Updated
	FirstConnected
	Reconnected
	Disconnected
	// Removed is a listed machine that turned out to be a server that is shown already.
	Removed
)

// Change is the outcome of an event.
type Change struct {
	Kind    ChangeKind
	Machine *Machine
	// Notice, if set, is worth telling the person.
	Notice string
}

// Apply updates the set, and its merged world, from an event.
func (s *Set) Apply(event client.Event) Change {
	i := slices.IndexFunc(s.all, func(m *Machine) bool { return m.link == event.From() })
	if i < 0 {
		return Change{}
	}
	m := s.all[i]
	change := Change{Kind: Updated, Machine: m}
	switch event := event.(type) {
	case client.Changed:
		m.world = event.World
	case client.Up:
		change = s.connect(m, event.Conn)
	case client.Down:
		change = s.disconnect(m, event.Cause)
	}
	s.world = merge(s.all)
	return change
}

func (s *Set) connect(m *Machine, conn *client.Conn) Change {
	if m != s.Home() && slices.ContainsFunc(s.all, func(other *Machine) bool { return other != m && other.conn.SameServer(conn) }) {
		return s.remove(m, conn)
	}
	change := Change{Kind: Reconnected, Machine: m}
	if m.conn == nil {
		change.Kind = FirstConnected
	}
	switch {
	case m.Name() == "":
	case len(conn.Client().Server.Warnings) > 0:
		change.Notice = m.Name() + ": " + strings.Join(conn.Client().Server.Warnings, "; ")
	case m.failure != "":
		change.Notice = m.Name() + " is connected."
	}
	m.connect(conn)
	return change
}

// remove drops a duplicate. A duplicate of home gets no notice, because one config.toml
// that is shared by every machine lists each to itself.
func (s *Set) remove(m *Machine, conn *client.Conn) Change {
	m.link.Drop()
	s.all = slices.DeleteFunc(s.all, func(other *Machine) bool { return other == m })
	change := Change{Kind: Removed, Machine: m}
	if !s.Home().conn.SameServer(conn) {
		change.Notice = m.Name() + " is a server that is shown already, so it is left out."
	}
	return change
}

// disconnect gives the first reason why a remote machine is lost as a notice, since the
// hint bar has no room for it.
func (s *Set) disconnect(m *Machine, cause error) Change {
	change := Change{Kind: Disconnected, Machine: m}
	m.up = false
	if cause == nil {
		m.failure = linkLost
		return change
	}
	firstReason := m.failure == "" || m.failure == linkLost
	m.failure = draw.Brief(cause.Error())
	if remote := m.Name() != "" || s.homeName != ""; remote && firstReason {
		change.Notice = m.failure
	}
	return change
}
