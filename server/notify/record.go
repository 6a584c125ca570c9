package notify

import (
	"log/slog"
	"time"

	"conduit/internal/api"
)

// record is the content of notified.json, which survives a restart.
type record struct {
	// Notified has the keys of the items that have been notified and still wait.
	Notified  []string  `json:"told"`
	Ran       time.Time `json:"ran,omitzero"`
	LastError string    `json:"fault,omitempty"`
}

// Status describes the command as it is set now, and its last run.
func (n *Notifier) Status() (api.NotifierStatus, error) {
	settings, err := n.Settings.Load()
	last := n.currentRecord()
	return api.NotifierStatus{HasCommand: settings.Notify.Command != "", After: settings.Notify.After.Duration, Ran: last.Ran, Error: last.LastError}, err
}

func (n *Notifier) currentRecord() record {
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
