package server

import (
	"log/slog"
	"sync"

	"conduit/internal/api"
)

// maxWarnings bounds what waits for a person. The log has all of it.
const maxWarnings = 50

// warnings are faults that no call has failed with, until a person has been told.
type warnings struct {
	mu     sync.Mutex
	untold []string
}

// warn tells the attached terminals, and the next person who connects.
func (s *server) warn(fault error) {
	slog.Warn(fault.Error())
	s.terminals.notify(api.Notice{Text: fault.Error()})
	s.warnings.mu.Lock()
	defer s.warnings.mu.Unlock()
	if len(s.warnings.untold) < maxWarnings {
		s.warnings.untold = append(s.warnings.untold, fault.Error())
	}
}

func (w *warnings) take() (untold []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	untold, w.untold = w.untold, nil
	return untold
}
