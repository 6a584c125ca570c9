package api

import (
	"fmt"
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

// SetAutoContinue says whether an agent goes on when its usage limit resets.
const SetAutoContinue rpc.Method[AutoContinueChoice, AutoContinue] = "agent.autocontinue"

// Switch is what to do with something that is on or off. The zero one leaves it as it is.
type Switch string

// The switches.
const (
	SwitchOn   Switch = "on"
	SwitchOff  Switch = "off"
	SwitchOver Switch = "over"
)

// AutoContinueChoice is the person's choice for one agent.
type AutoContinueChoice struct {
	Agent  string `json:"agent"`
	Switch Switch `json:"switch,omitempty"`
}

// AutoContinue is what an agent does when its usage limit resets.
type AutoContinue struct {
	On bool `json:"on"`
	// Left is how many more times it may go on, with no prompt from the person.
	Left int `json:"left"`
	// At is when it goes on, if the limit has stopped it.
	At time.Time `json:"at,omitzero"`
}

// String follows the agent's name.
func (c AutoContinue) String() string {
	switch {
	case !c.On:
		return "waits for you after a usage limit"
	case c.Left == 0:
		return "waits for you (0 left)"
	case c.At.IsZero():
		return fmt.Sprintf("goes on after a usage limit (%d left)", c.Left)
	}
	return fmt.Sprintf("goes on %s (%d left)", c.At.Local().Format("Mon 15:04"), c.Left)
}
