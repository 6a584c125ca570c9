package adapter

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"conduit/agent/status"
	"conduit/internal/api"
	"conduit/store/config"
	"conduit/vterm"
)

// This file checks an [agent.hook] table, and makes a Kind of it.

// WithHook returns the kind with the described hook in place of all that it knew of its
// program. With no description, it returns the kind as it is.
func (k Kind) WithHook(h *config.AgentHook) (Kind, error) {
	if h == nil {
		return k, nil
	}
	if err := checkHook(h); err != nil {
		return k, fmt.Errorf("the hook of the [[agent]] %q: %w", k.Name, err)
	}
	kind := Kind{
		Name: k.Name, Title: k.Title, Binary: k.Binary, Install: k.Install, Requires: k.Requires, Args: k.Args, Model: k.Model,
		Adapter:       described{AgentHook: h, fields: withClaudeFields(h.Fields), events: describedEvents(h.Events), tools: describedTools(h.Tools)},
		InterruptKeys: h.Screen.Interrupt,
		Box:           InputBox{Hint: h.Screen.Placeholder, Placeholder: h.Screen.Placeholder != "", Completes: h.Screen.Completes},
		DialogFirst:   h.DialogFirst,
		NoQueue:       h.MessagesWait,
		NoSession:     h.Flags.Chores,
		Modes:         Modes{},
		Syntax: Syntax{
			switches: h.Flags.Switches, lists: h.Flags.Lists, prompts: h.Flags.Prompt, resumes: h.Flags.Resume,
			oneShots: h.Flags.OneShot, permissions: h.Flags.Permissions, bareIsPrompt: h.Flags.BarePrompt,
		},
	}
	for mode, args := range h.Modes {
		kind.Modes[api.Permissions(mode)] = args
	}
	if h.Screen.Working != "" {
		kind.StateInTitle = func(title string) status.Activity { return describedState(h.Screen, title) }
	}
	if h.Tokens != (config.HookTokens{}) {
		kind.CountTokens = func(line []byte, t *Tally) { countDescribedTokens(h.Tokens, line, t) }
	}
	return kind, nil
}

func checkHook(h *config.AgentHook) error {
	switch {
	case (h.SettingsVariable == "") == (h.SettingsFlag == ""):
		return errors.New("give either settings_variable or settings_flag, by which the program gets its hook")
	case h.TimeoutUnit != "s" && h.TimeoutUnit != "ms":
		// A wrong guess would let a held call run when the hook times out.
		return errors.New(`timeout_unit must be "s" or "ms"`)
	case h.Events.Tool == "":
		return errors.New("events.tool must name the event that comes before a tool runs")
	case len(h.Tools.Shell) == 0:
		return errors.New("tools.shell must name the tool that runs commands")
	case h.Refusal != "" && (!strings.Contains(h.Refusal, reasonSlot) || !json.Valid([]byte(refusalText(h, "why")))):
		return errors.New("refusal must be JSON with " + reasonSlot + ", unquoted, in place of a value")
	case h.Refusal == "" && refusalStatus(h) == 0:
		return errors.New("refusal_status = 0 needs a refusal to print")
	case h.DialogFirst && h.Events.Dialog == "":
		return errors.New("dialog_first needs events.dialog")
	case h.Screen.Asking != "" && h.Screen.Working == "":
		return errors.New("screen.asking needs screen.working")
	case h.Tokens != (config.HookTokens{}) && (h.Tokens.ID == "" || h.Tokens.Input == "" || h.Tokens.Output == ""):
		return errors.New("tokens needs all of id, input and output")
	}
	if _, err := parseObject([]byte(h.Settings)); err != nil {
		return fmt.Errorf("settings is not a JSON object: %w", err)
	}
	for _, key := range h.Screen.Interrupt {
		if _, named := vterm.ParseKey(key); !named {
			return fmt.Errorf(`screen.interrupt has %q, which is no key such as "Escape" or "C-c"`, key)
		}
	}
	for mode := range h.Modes {
		if !slices.Contains(api.PermissionModes, api.Permissions(mode)) {
			return fmt.Errorf("modes has %q, which is none of %v", mode, api.PermissionModes)
		}
	}
	return cmp.Or(checkEvents(h.Events), checkTools(h.Tools))
}

func checkEvents(e config.HookEvents) error {
	names := []string{e.Start, e.Prompt, e.Tool, e.Dialog, e.Result, e.FailedResult, e.Reply, e.FailedReply}
	for i, name := range names {
		if name != "" && slices.Contains(names[:i], name) {
			return fmt.Errorf("events has %q twice", name)
		}
	}
	return nil
}

func checkTools(t config.HookTools) error {
	for name, arguments := range t.Shell {
		switch {
		case arguments.Command == "":
			return fmt.Errorf("tools.shell.%s must name its command argument", name)
		case t.Write[name] != "", slices.Contains(t.Read, name):
			return fmt.Errorf("tools has %q twice", name)
		}
	}
	for name, pathKey := range t.Write {
		switch {
		case pathKey == "":
			return fmt.Errorf("tools.write.%s must name its path argument", name)
		case slices.Contains(t.Read, name):
			return fmt.Errorf("tools has %q twice", name)
		}
	}
	return nil
}

func withClaudeFields(f config.HookFields) config.HookFields {
	return config.HookFields{
		Event:      cmp.Or(f.Event, "hook_event_name"),
		Session:    cmp.Or(f.Session, "session_id"),
		Transcript: cmp.Or(f.Transcript, "transcript_path"),
		Dir:        cmp.Or(f.Dir, "cwd"),
		Prompt:     cmp.Or(f.Prompt, "prompt"),
		Reply:      cmp.Or(f.Reply, "last_assistant_message"),
		Tool:       cmp.Or(f.Tool, "tool_name"),
		Input:      cmp.Or(f.Input, "tool_input"),
		Call:       cmp.Or(f.Call, "tool_use_id"),
		Result:     cmp.Or(f.Result, "tool_response"),
		Error:      cmp.Or(f.Error, "error"),
		Failure:    cmp.Or(f.Failure, "error_details"),
	}
}

func describedTools(t config.HookTools) tools {
	known := tools{}
	if t.TeamPrefix != "" {
		known = known.withNonWriting(t.TeamPrefix, "")
	}
	for _, name := range t.Read {
		known[name] = nonWritingTool
	}
	for name, pathKey := range t.Write {
		known[name] = requiring(pathKey, fileTool(pathKey))
	}
	for name, arguments := range t.Shell {
		known[name] = requiring(arguments.Command, commandTool(arguments.Command, arguments.Dir))
	}
	return known
}

func describedState(signs config.HookScreen, title string) status.Activity {
	switch {
	case title == "":
		return ""
	case strings.HasPrefix(title, signs.Working):
		return status.Working
	case signs.Asking != "" && strings.HasPrefix(title, signs.Asking):
		return status.Blocked
	}
	return status.Idle
}

func countDescribedTokens(paths config.HookTokens, line []byte, t *Tally) {
	var record jsonObject
	var used tokens
	err := json.Unmarshal(line, &record)
	err = errors.Join(err, json.Unmarshal(record.at(paths.Input), &used.input), json.Unmarshal(record.at(paths.Output), &used.output))
	if err == nil {
		t.messages[record.textAt(paths.ID)] = used
	}
}
