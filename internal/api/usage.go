package api

import (
	"time"

	"conduit/internal/rpc"
)

// ListUsage returns what each agent has reported using.
const ListUsage rpc.Method[rpc.None, []AgentUsage] = "usage.list"

// Usage is what an agent reports of its conversation so far. Null is unknown.
type Usage struct {
	// InputTokens includes tokens read from and written to a cache.
	InputTokens  *int64   `json:"input_tokens"`
	OutputTokens *int64   `json:"output_tokens"`
	CostUSD      *float64 `json:"cost_usd"`
	Limits       []Limit  `json:"limits"`
}

// Limit is one window of an account's allowance.
type Limit struct {
	// Window names the window by its length, such as "5h" or "weekly".
	Window      string    `json:"window"`
	UsedPercent float64   `json:"used_percent"`
	Resets      time.Time `json:"resets_at,omitzero"`
}

// AgentUsage is one row of the usage listing.
type AgentUsage struct {
	Agent   string `json:"agent"`
	Project string `json:"project"`
	Kind    string `json:"kind"`
	Usage
	// Limited means that a window is used up and has not reset.
	Limited bool `json:"limited"`
	// Removed means that the agent is no longer listed.
	Removed bool `json:"removed"`
}
