package tui

import (
	"iter"

	"conduit/tui/link"
)

// links yields each connection that is up.
func (m *model) links() iter.Seq[*link.Conn] {
	return func(yield func(*link.Conn) bool) { _ = m.lost || yield(m.conn) }
}
