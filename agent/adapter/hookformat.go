package adapter

import "encoding/json"

// This file is the hook format of Claude Code, which most other agents share
// under their own names for the events.

// hookPayload is what the agent gives a hook.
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
	CallID     string          `json:"tool_use_id"`
}

// hookEvents maps an agent's names for events to ours.
type hookEvents map[string]EventKind

func (events hookEvents) parse(payload []byte, known tools) (Event, error) {
	var p hookPayload
	if err := json.Unmarshal(payload, &p); err != nil {
		return Event{}, err
	}
	kind, hooked := events[p.Event]
	call := known.read(p.Tool, p.Input, p.Dir)
	call.ID = p.CallID
	return Event{
		Kind:         kind,
		Text:         p.Prompt + p.Reply,
		Conversation: p.Session,
		Transcript:   p.Transcript,
		Call:         call,
		Hooked:       hooked,
		Opening:      p.Event == "SessionStart",
		Cleared:      p.Source == "clear",
	}, nil
}

// commandHook is a hook in the settings of Claude Code or Gemini CLI.
type commandHook struct {
	Type    string `json:"type"`
	Name    string `json:"name,omitempty"`
	Command string `json:"command"`
	Timeout int64  `json:"timeout"`
	// OnFailure closes the gate when the hook crashes or times out.
	OnFailure     string `json:"onFailure,omitempty"`
	StatusMessage string `json:"statusMessage,omitempty"`
}

// addHooks puts one hook for each event behind any that the settings have.
func addHooks(settings *jsonObject, events hookEvents, hookFor func(EventKind) commandHook) error {
	type group struct {
		Hooks []commandHook `json:"hooks"`
	}
	return within(settings, "hooks", func(hooks *jsonObject) error {
		for name, kind := range events {
			if err := appendTo(hooks, name, group{[]commandHook{hookFor(kind)}}); err != nil {
				return err
			}
		}
		return nil
	})
}

// lateBriefing introduces what the model could not be told in time, and gets with its next prompt.
const lateBriefing = "In your last turn: "

// toolVerdict is a hook's answer, for Codex too.
type toolVerdict struct {
	Continue   *bool  `json:"continue,omitempty"`
	StopReason string `json:"stopReason,omitempty"`
	Output     struct {
		Event      string `json:"hookEventName"`
		Permission string `json:"permissionDecision,omitempty"`
		Reason     string `json:"permissionDecisionReason,omitempty"`
		Context    string `json:"additionalContext,omitempty"`
		Dialog     struct {
			Behavior  string     `json:"behavior"`
			Input     jsonObject `json:"updatedInput,omitempty"`
			Message   string     `json:"message,omitempty"`
			Interrupt bool       `json:"interrupt,omitempty"`
		} `json:"decision,omitzero"`
	} `json:"hookSpecificOutput"`
}
