// Package adapter is all that Conduit knows of each agent CLI, in one file for each.
//
// A [Kind] describes a CLI. If that has hooks, its [Adapter] adds Conduit's hook to a
// launch, turns the hook's payloads into neutral events, and turns rulings into replies.
// Adapters keep no state. conformance_test.go runs them all over recorded payloads.
package adapter

import (
	"conduit/agent/status"
	"conduit/gate"
	"conduit/internal/api"
)

// Adapter is one agent CLI's way of talking to its hook.
type Adapter interface {
	// Inject changes a launch so that the agent loads the hook and resumes any
	// conversation. It leaves the person's own settings as they are.
	Inject(l *Launch) error
	// Parse reads what the agent gave its hook. On an error the hook refuses the call.
	Parse(payload []byte) (Event, error)
	// Reply is what the hook prints.
	Reply(e Event, r api.Ruling) string
}

// EventKind says what an Event is about. The zero kind is one that Conduit does not know.
type EventKind string

// The kinds of event. Only ToolCall and Asks can wait at a gate.
const (
	// Status brings at most a state or usage.
	Status = EventKind(api.ReportStatus)
	// Prompt means that the agent has taken the prompt in Text.
	Prompt = EventKind(api.ReportPrompt)
	// Read means that the model is being given all the prompts taken so far.
	Read = EventKind(api.ReportRead)
	// ToolCall comes before Call runs.
	ToolCall = EventKind(api.ReportTool)
	// ToolResult says that Call has ended, with its output in Text.
	ToolResult = EventKind(api.ReportResult)
	// Dialog means that the agent would itself ask about Call.
	Dialog = EventKind(api.ReportDialog)
	// Asks puts Question to the person.
	Asks = EventKind(api.ReportQuestion)
	// Interrupt means that the person has stopped the turn.
	Interrupt = EventKind(api.ReportInterrupt)
	// Reply ends a turn, with the agent's last words in Text.
	Reply = EventKind(api.ReportReply)
	// Failure ends a turn in place of a Reply, with the error in Text.
	Failure EventKind = "failure"
)

// Event is a hook's payload, in terms common to all agents.
type Event struct {
	Kind     EventKind
	Text     string
	Call     gate.ToolCall
	Question Question
	// Failed means that the call of a ToolResult failed, as a command does with a status other than 0.
	Failed bool
	// EndedCalls are the IDs of calls that are over by a Read, with or without a ToolResult.
	EndedCalls []string

	// Questions are what Call asks the person, and Answers what they have said so far.
	Questions []Question
	Answers   []string
	Asking    Asking

	// Conversation is the agent's own ID for what a restart resumes.
	Conversation string
	// Transcript is the file in which the agent counts its tokens.
	Transcript string
	Usage      *api.Usage

	// State is the agent's new state, if it gives one, and Error the reason for a failed one.
	State status.Activity
	Error string
	// Ending is how a turn went, for an agent whose title says only that it is over.
	Ending status.Activity

	// Hooked means that the event proves that the hook for tool calls is loaded.
	Hooked bool
	// Opening means that a conversation starts, and the reply can brief the model.
	Opening bool
	// Cleared means that there is no conversation to resume until the next prompt.
	Cleared bool
	// DialogFollows means that the agent may be about to open a dialog without saying so.
	DialogFollows bool
}
