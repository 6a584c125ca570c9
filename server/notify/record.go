package notify

import (
	"log/slog"
	"time"

	"conduit/internal/api"
)

// record is what outlasts a server.
type record struct {
	// Told has the keys of what has been told and still waits.
	Told  []string  `json:"told"`
	Ran   time.Time `json:"ran,omitzero"`
	Fault string    `json:"fault,omitempty"`
}

// Status describes the command as it is set now, and its last run.
func (n *Notifier) Status() (api.NotifierStatus, error) {
	settings, err := n.Settings.Load()
	last := n.recorded()
	return api.NotifierStatus{HasCommand: settings.Notify.Command != "", After: settings.Notify.After.Duration, Ran: last.Ran, Fault: last.Fault}, err
}

func (n *Notifier) recorded() record {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.record
}

func (n *Notifier) update(change func(*record)) {
	n.mu.Lock()
	defer n.mu.Unlock()
	change(&n.record)
	if err := n.file.Save(n.record); err != nil {
		slog.Error("save what has been notified", "err", err)
	}
}
