package api

import "encoding/json"

// Report is the Hook payload of the code that Conduit itself puts in or around an
// agent: OpenCode's plugin, and the RPC pane. The reply's Output is a Ruling.
type Report struct {
	Event ReportEvent `json:"event"`
	// State, if set, is idle, working, blocked, done or error.
	State string `json:"state,omitempty"`
	// Conversation is the agent's own ID for what a restart resumes.
	Conversation string `json:"conversation,omitempty"`
	// Text is the prompt that the agent took, the question that it asks, or the
	// last thing that it said in a turn.
	Text string `json:"text,omitempty"`

	Tool  string          `json:"tool,omitempty"`
	Input json.RawMessage `json:"input,omitempty"`
	Dir   string          `json:"dir,omitempty"`
	// Call pairs a result with its tool call. Text is then the result.
	Call   string `json:"call,omitempty"`
	Failed bool   `json:"failed,omitempty"`

	// Error is why the turn failed, with the State "error".
	Error string `json:"error,omitempty"`

	// A question has Options to choose from, WantsText, or else a yes and a no.
	Options   []string `json:"options,omitempty"`
	Multiple  bool     `json:"multiple,omitempty"`
	WantsText bool     `json:"wants_text,omitempty"`

	Usage *Usage `json:"usage,omitempty"`
}

// ReportEvent says what a Report is about.
type ReportEvent string

// The events. ReportStatus shows that the gate is loaded. Only ReportTool and
// ReportQuestion block, and hanging up on either withdraws its gate.
const (
	ReportStatus ReportEvent = "status"
	ReportPrompt ReportEvent = "prompt"
	// ReportRead means that the model is being given all the prompts taken so far.
	ReportRead ReportEvent = "read"
	// ReportTool comes before a tool call runs.
	ReportTool ReportEvent = "tool"
	// ReportResult comes when a tool call has ended, however it went.
	ReportResult ReportEvent = "result"
	// ReportDialog comes when the agent would itself ask about a tool call.
	ReportDialog ReportEvent = "dialog"
	// ReportQuestion puts a question in the decision queue.
	ReportQuestion  ReportEvent = "question"
	ReportInterrupt ReportEvent = "interrupt"
	// ReportReply ends a turn.
	ReportReply ReportEvent = "reply"
)

// Ruling answers a Report. The zero Ruling has no opinion, and lets a call run.
type Ruling struct {
	// Approved is a person's yes, to a tool call or a question.
	Approved bool `json:"approved,omitempty"`
	// Refusal, if set, blocks the call or declines the question. It is for the model.
	Refusal string `json:"refusal,omitempty"`
	// Stop means that the agent's turn is to end as well.
	Stop bool `json:"stop,omitempty"`
	// Answer is the option chosen, or the text given.
	Answer string `json:"answer,omitempty"`
	// Briefing is for the model to know from the start of a conversation.
	Briefing string `json:"briefing,omitempty"`
}
