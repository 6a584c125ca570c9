package api

import (
	"encoding/json"
	"time"

	"conduit/internal/rpc"
)

// Methods of the Keeper. She has one conversation, which every client shares.
const (
	// AskKeeper starts her turn, and returns at once with the entry that her
	// reply grows in. The turn outlives the connection.
	AskKeeper rpc.Method[string, KeeperEntry] = "keeper.ask"
	// ReadKeeper returns what has changed in the conversation.
	ReadKeeper rpc.Method[KeeperQuery, KeeperUpdate] = "keeper.read"
	// InterruptKeeper ends her turn, if she is in one.
	InterruptKeeper rpc.Method[rpc.None, rpc.None] = "keeper.interrupt"
	// ClearKeeper forgets the conversation.
	ClearKeeper rpc.Method[rpc.None, rpc.None] = "keeper.clear"
	// UseKeeperTool runs one of her tools, and returns its text.
	UseKeeperTool rpc.Method[KeeperToolCall, string] = "keeper.tool"
)

// KeeperStatus is what Luna's bar shows.
type KeeperStatus struct {
	Name     string `json:"name"`
	Thinking bool   `json:"thinking,omitempty"`
	// Line is the latest of the conversation, on one row and safe to show. It is
	// empty until she is first asked.
	Line string `json:"line,omitempty"`
	// Revision changes whenever the conversation does.
	Revision int64 `json:"revision"`
}

// KeeperRole is where an entry of the conversation came from.
type KeeperRole string

// The roles.
const (
	KeeperAsked   KeeperRole = "person"
	KeeperReplied KeeperRole = "keeper"
	// KeeperNoted is Conduit's note on the outcome of a proposal, or an agent's reply to
	// one.
	KeeperNoted KeeperRole = "note"
)

// KeeperEntry is one part of the conversation. Pass its strings through Visible
// before showing them.
type KeeperEntry struct {
	// ID grows from each entry to the next.
	ID   int64      `json:"id"`
	Time time.Time  `json:"time"`
	Role KeeperRole `json:"role"`
	Text string     `json:"text"`
	// Open marks a reply that is still coming. Its Text only grows.
	Open bool `json:"open,omitempty"`
	// Tools names those that a reply has used, and Proposals the gates it opened.
	Tools     []string `json:"tools,omitempty"`
	Proposals []string `json:"proposals,omitempty"`
	// Error is why a reply broke off.
	Error string `json:"fault,omitempty"`
	// Revision is that of its last change.
	Revision int64 `json:"revision"`
}

// KeeperQuery asks for the entries that changed after a revision.
type KeeperQuery struct {
	After int64 `json:"after,omitempty"`
	// Wait blocks until there is a later revision. Those in between are skipped, so
	// a slow reader holds up nobody.
	Wait bool `json:"wait,omitempty"`
}

// KeeperUpdate answers a KeeperQuery.
type KeeperUpdate struct {
	Name     string        `json:"name"`
	Revision int64         `json:"revision"`
	Entries  []KeeperEntry `json:"entries"`
	// Oldest is the least ID that is not forgotten.
	Oldest int64 `json:"oldest"`
	// Destination says where a question would be sent, or else Advice says why there
	// is nowhere and what to do. A query that waits gets neither.
	Destination string `json:"destination,omitempty"`
	Advice      string `json:"advice,omitempty"`
}

// KeeperToolCall names a tool and gives its arguments.
type KeeperToolCall struct {
	Name  string          `json:"name"`
	Input json.RawMessage `json:"input"`
	// Client is the name that the MCP client gives itself, unchecked.
	Client string `json:"client,omitempty"`
}
