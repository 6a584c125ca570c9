package wire

import "time"

// Methods on the allowances of the caller's project.
const (
	// ListAllowances returns them, oldest first.
	ListAllowances Method[None, []Allowance] = "policy.allowances"
	// Allow adds one for an exact command.
	Allow Method[string, None] = "policy.allow"
	// RevokeAllowance takes back the one with this ID.
	RevokeAllowance Method[string, None] = "policy.revoke"
)

// Allowance lets one exact command pass in one project.
type Allowance struct {
	ID      string    `json:"id"`
	Command string    `json:"command"`
	Time    time.Time `json:"time"`
	Decider
}
