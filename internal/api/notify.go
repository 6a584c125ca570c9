package api

import (
	"time"

	"conduit/internal/rpc"
)

// Methods on the person's notify command.
const (
	ShowNotifier rpc.Method[rpc.None, NotifierStatus] = "notify.status"
	// TestNotifier runs the command with a test event, and fails if that does.
	TestNotifier rpc.Method[rpc.None, rpc.None] = "notify.test"
)

// Present says that the person has just pressed a key at an attached terminal,
// wherever the key went.
const Present rpc.Notification[rpc.None] = "present"

// NotifierStatus describes the notify command. It leaves out the command itself,
// which tends to hold a secret.
type NotifierStatus struct {
	HasCommand bool          `json:"has_command"`
	After      time.Duration `json:"after"`
	// Ran is when it last ran, and Fault why it failed then.
	Ran   time.Time `json:"ran,omitzero"`
	Error string    `json:"fault,omitempty"`
}
