package client

import (
	tea "charm.land/bubbletea/v2"

	"conduit/internal/rpc"
)

// Watch repeats one call on demand. At most one is in flight, so answers come in order and
// a burst of changes costs two calls.
type Watch[P, R any] struct {
	Server func() *Conn
	Method rpc.Method[P, R]
	// Params returns the parameters of the next call.
	Params func() P
	Then   func(asked P, answer R, err error) tea.Cmd

	fetching bool
	// stale is set by a Refresh during a call.
	stale bool
}

// Refresh asks again.
func (w *Watch[P, R]) Refresh() tea.Cmd {
	w.stale = w.fetching
	if w.stale {
		return nil
	}
	w.fetching = true
	asked := w.Params()
	return Call(w.Server(), w.Method, asked, func(answer R, err error) tea.Cmd {
		next := w.Then(asked, answer, err)
		w.fetching = false
		if w.stale {
			return tea.Batch(next, w.Refresh())
		}
		return next
	})
}
