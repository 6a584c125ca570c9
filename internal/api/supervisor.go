package api

import (
	"time"

	"conduit/internal/rpc"
)

// Methods on the Supervisor.
const (
	ShowSupervisor rpc.Method[rpc.None, SupervisorStatus] = "supervisor.status"
	// SwitchSupervisor turns it on or off, and stores the choice. Show the person
	// its Destinations first.
	SwitchSupervisor rpc.Method[bool, SupervisorStatus] = "supervisor.switch"
)

// SupervisorStatus says whether the Supervisor is on.
type SupervisorStatus struct {
	On bool `json:"on"`
	// Destinations are where agents' text goes while it is on, in the order tried.
	// With none, no model is set up and only local signals are raised.
	Destinations []string `json:"destinations"`
	// Error is why the latest reading failed. One that succeeds clears it.
	Error string `json:"fault,omitempty"`
	// RetryAt is when the pause after that fault ends.
	RetryAt time.Time `json:"retry_at,omitzero"`
}
