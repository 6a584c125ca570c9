package agent

import (
	"encoding/json"

	"conduit/gate"
	"conduit/internal/api"
)

// A protocol is one agent CLI's way of talking to its hook.
type protocol interface {
	// inject changes a launch so that the agent loads the hook and resumes any
	// conversation. It leaves the person's own settings as they are.
	inject(l *launch) error
	parse(payload []byte) (event, error)
	// reply is what the hook prints.
	reply(e event, r api.Ruling) string
}

// A failing protocol's agent says why a turn failed only on its screen.
type failing interface {
	// errorMark starts the line that has the reason.
	errorMark() string
}

// A titled protocol's agent tells its state in the window title.
type titled interface {
	stateIn(title string) activity
}

// event is a hook's payload, in terms common to all agents.
type event struct {
	api.Report
	// hooked means that the event could only have come through the gate's own channel.
	hooked bool
	// opening means that a conversation starts, and the reply can brief the model.
	opening bool
	// cleared means that there is no conversation to resume until the next prompt.
	cleared bool
	// ending is how a turn went, for an agent whose title says only that it is over.
	ending activity
	// transcript is the file in which the agent counts its tokens.
	transcript string

	// questions are what the call asks the person, and answers what they have said so far.
	questions []question
	answers   []string
	asking    asking
	// dialogFollows means that the agent may be about to open a dialog without saying so.
	dialogFollows bool
	neutral       gate.ToolCall
}

func (e event) call() gate.ToolCall { return e.neutral }

// hookPayload is what Claude Code gives a hook. Codex and Gemini CLI use the same
// fields, under their own names for the events.
type hookPayload struct {
	Event      string          `json:"hook_event_name"`
	Session    string          `json:"session_id"`
	Transcript string          `json:"transcript_path"`
	Dir        string          `json:"cwd"`
	Source     string          `json:"source"`
	Prompt     string          `json:"prompt"`
	Reply      string          `json:"last_assistant_message"`
	Tool       string          `json:"tool_name"`
	Input      json.RawMessage `json:"tool_input"`
}

// hookEvents maps an agent's names for events to ours.
type hookEvents map[string]api.ReportEvent

func (events hookEvents) parse(payload []byte) (event, error) {
	var p hookPayload
	if err := json.Unmarshal(payload, &p); err != nil {
		return event{}, err
	}
	kind, known := events[p.Event]
	return event{
		Report: api.Report{Event: kind, Conversation: p.Session, Text: p.Prompt + p.Reply, Tool: p.Tool, Input: p.Input, Dir: p.Dir},
		hooked: known, opening: p.Event == "SessionStart", cleared: p.Source == "clear", transcript: p.Transcript,
	}, nil
}

// reports is the protocol of code that Conduit supplies, less its injection.
type reports struct{}

func (reports) parse(payload []byte) (e event, err error) {
	err = json.Unmarshal(payload, &e.Report)
	e.hooked = e.Event == api.ReportStatus || e.Event == api.ReportTool
	return e, err
}

func (reports) reply(_ event, r api.Ruling) string { return string(encode(r)) }
