package api

import (
	"time"

	"conduit/internal/rpc"
)

// Methods on the allowances of the caller's project.
const (
	// ListAllowances returns them, oldest first.
	ListAllowances rpc.Method[rpc.None, []Allowance] = "policy.allowances"
	// Allow adds one for an exact command.
	Allow rpc.Method[string, rpc.None] = "policy.allow"
	// RevokeAllowance takes back the one with this ID.
	RevokeAllowance rpc.Method[string, rpc.None] = "policy.revoke"
)

// Allowance lets one exact command, or one part, pass in one project.
type Allowance struct {
	ID      string `json:"id"`
	Command string `json:"command"`
	// PartIn is set if Command passes as a part of any command. It is the folder in which
	// it does, from the top of the checkout.
	PartIn string    `json:"part_in,omitempty"`
	Time   time.Time `json:"time"`
	Decider
}
