package machines

import (
	"time"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/tui/client"
)

// dropTime is the pause in typing after which input is accepted again, once some was dropped.
const dropTime = time.Second

// Machine is one server, and what is known of it.
type Machine struct {
	link *client.Reconnector
	// conn is nil until the machine has been reached, and stays when it is lost.
	conn      *client.Conn
	up        bool
	failure   string
	world     api.World
	dropUntil time.Time
	// shown is the view that the server was last sent.
	shown *api.View
	// stored is the JSON that the server keeps for terminals, by scope.
	stored map[string]string
}

// Name is empty for the home machine.
func (m *Machine) Name() string { return m.link.Name }

// Conn is the latest connection, even if it is lost, or nil if there has been none.
func (m *Machine) Conn() *client.Conn { return m.conn }

// Person is who the person is on this machine.
func (m *Machine) Person() rpc.Person {
	if m.conn == nil {
		return rpc.Person{}
	}
	return m.conn.Attached.Person
}

// Up reports whether the machine is connected.
func (m *Machine) Up() bool { return m.up }

// Failure is why the machine is not connected. It is empty during the first try.
func (m *Machine) Failure() string { return m.failure }

// World is the server's latest state, under its own IDs.
func (m *Machine) World() api.World { return m.world }

// RetryNow cuts short the wait before the next try to connect.
func (m *Machine) RetryNow() { m.link.RetryNow() }

// Prefix puts the machine's name in front of an ID or a name, since two servers may
// use the same one. Agents' IDs are random, and need none.
func (m *Machine) Prefix(id string) string {
	if m.Name() == "" || id == "" {
		return id
	}
	return m.Name() + ":" + id
}

// DropInput records that input was not sent, so that the rest of its line is dropped too.
func (m *Machine) DropInput(now time.Time) { m.dropUntil = now.Add(dropTime) }

// DroppingInput reports whether input was dropped a moment ago.
func (m *Machine) DroppingInput(now time.Time) bool { return now.Before(m.dropUntil) }

// Stored returns the JSON that the server keeps under a scope.
func (m *Machine) Stored(scope string) []byte { return []byte(m.stored[scope]) }

// Store has the server keep JSON under a scope, unless it has it already or is lost.
func (m *Machine) Store(scope string, data []byte) {
	if m.up && string(data) != m.stored[scope] {
		m.stored[scope] = string(data)
		client.Notify(m.conn, api.Arrange, api.Arrangement{Scope: scope, Layout: data})
	}
}

func (m *Machine) connect(conn *client.Conn) {
	if m.conn == nil {
		m.stored = map[string]string{}
		for _, a := range conn.Attached.Arrangements {
			m.stored[a.Scope] = string(a.Layout)
		}
	}
	m.conn = conn
	m.up = true
	m.failure = ""
	m.shown = nil
	m.world = conn.Attached.World
}
