package agent

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"conduit/gate"
	"conduit/store"
)

var claudeKind = Kind{
	Name: "claude", Title: "Claude Code",
	Binary: "claude", Install: "npm install -g @anthropic-ai/claude-code",
	protocol: claude{}, interrupt: []string{"Escape"}, pastes: true, quickEnter: true,
}

// claude is Claude Code's hooks, which are given with --settings and run beside
// the person's own. Its state comes by OSC 7501, since no hook fires on Esc.
type claude struct{}

// claudeHook is one command in the settings.
type claudeHook struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int    `json:"timeout"`
	// OnFailure closes the gate when the hook crashes or times out.
	OnFailure     string `json:"onFailure,omitempty"`
	StatusMessage string `json:"statusMessage,omitempty"`
}

type claudeHookGroup struct {
	Hooks []claudeHook `json:"hooks"`
}

func (claude) inject(l *launch) error {
	settings, err := claudeSettings(l)
	if err != nil {
		return err
	}
	var hooks jsonObject
	if err := member(settings, "hooks", &hooks); err != nil {
		return fmt.Errorf("--settings: %w", err)
	}
	report := claudeHook{Type: "command", Command: l.reportCommand(), Timeout: int(ReportTimeout.Seconds()) * 2}
	for name, hook := range map[string]claudeHook{
		"SessionStart": report, "UserPromptSubmit": report, "PermissionRequest": report,
		"PreToolUse": {
			Type: "command", Command: l.gateCommand(), Timeout: int(agentTimeout.Seconds()),
			OnFailure: "block", StatusMessage: "Held by Conduit",
		},
	} {
		if err := appendTo(&hooks, name, claudeHookGroup{[]claudeHook{hook}}); err != nil {
			return fmt.Errorf("--settings: %w", err)
		}
	}
	set(&settings, "hooks", hooks)
	// Or a project's settings could switch the gate off.
	set(&settings, "disableAllHooks", false)

	path, err := l.writeJSON("settings.json", settings)
	if l.conversation != "" {
		l.takeFlag("--session-id", "--resume", "-r")
		l.dropSwitch("--continue", "-c", "--fork-session")
		l.prepend("--resume", l.conversation)
	}
	l.prepend("--settings", path)
	return err
}

// claudeSettings takes over the person's own --settings, since only one counts.
func claudeSettings(l *launch) (settings jsonObject, err error) {
	given := l.takeFlag("--settings")
	if given == "" {
		return nil, nil
	}
	text := []byte(given)
	if !strings.HasPrefix(strings.TrimSpace(given), "{") {
		if !filepath.IsAbs(given) {
			given = filepath.Join(l.dir, given)
		}
		if text, err = store.ReadText(given); err != nil {
			return nil, fmt.Errorf("--settings: %w", err)
		}
	}
	if err := json.Unmarshal(text, &settings); err != nil {
		return nil, fmt.Errorf("--settings: %w", err)
	}
	return settings, nil
}

// claudePayload is what a hook reads.
type claudePayload struct {
	Event   string          `json:"hook_event_name"`
	Session string          `json:"session_id"`
	Dir     string          `json:"cwd"`
	Source  string          `json:"source"`
	Prompt  string          `json:"prompt"`
	Tool    string          `json:"tool_name"`
	Input   json.RawMessage `json:"tool_input"`
}

func (claude) parse(payload []byte) (event, error) {
	var p claudePayload
	if err := json.Unmarshal(payload, &p); err != nil {
		return event{}, err
	}
	e := event{conversation: p.Session, call: gate.ToolCall{Tool: p.Tool, Input: p.Input, Dir: p.Dir}}
	switch p.Event {
	case "SessionStart":
		if p.Source == "clear" {
			e.kind = newConversation
		}
	case "UserPromptSubmit":
		if e.kind = prompted; !strings.HasPrefix(p.Prompt, "<task-notification>") {
			e.prompt = p.Prompt
		}
	case "PreToolUse":
		e.kind = beforeTool
	case "PermissionRequest":
		e.kind = beforeDialog
	}
	return e, nil
}

type claudeReply struct {
	Continue   *bool          `json:"continue,omitempty"`
	StopReason string         `json:"stopReason,omitempty"`
	Output     claudeDecision `json:"hookSpecificOutput"`
}

type claudeDecision struct {
	Event      string `json:"hookEventName"`
	Permission string `json:"permissionDecision,omitempty"`
	Reason     string `json:"permissionDecisionReason,omitempty"`
	Dialog     struct {
		Behavior string `json:"behavior"`
	} `json:"decision,omitzero"`
}

func (claude) reply(e event, r ruling) string {
	reply := claudeReply{Output: claudeDecision{Event: "PreToolUse"}}
	switch {
	case r.approved && e.kind == beforeDialog:
		reply.Output.Event, reply.Output.Dialog.Behavior = "PermissionRequest", "allow"
	case r.approved:
		reply.Output.Permission, reply.Output.Reason = "allow", "Approved in Conduit."
	case r.refusal == "":
		return ""
	default:
		reply.Output.Permission, reply.Output.Reason = "deny", r.refusal
	}
	if r.stop {
		reply.Continue, reply.StopReason = new(false), "Rejected in Conduit."
	}
	return string(encode(reply))
}
