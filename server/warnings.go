package server

import (
	"log/slog"
	"sync"

	"conduit/internal/api"
)

// maxWarnings bounds what waits for a person. The log has all of it.
const maxWarnings = 50

// warnings are errors that no call has failed with, until a person has been told.
type warnings struct {
	terminals *terminals

	mu     sync.Mutex
	untold []string
}

// add tells the attached terminals, and the next person who connects.
func (w *warnings) add(err error) {
	slog.Warn(err.Error())
	w.terminals.notify(api.Notice{Text: err.Error()})
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.untold) < maxWarnings {
		w.untold = append(w.untold, err.Error())
	}
}

func (w *warnings) take() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	untold := w.untold
	w.untold = nil
	return untold
}
