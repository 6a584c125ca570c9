package adapter

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"conduit/agent/status"
	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/store/config"
)

// described is the adapter of a program whose hook is given in TOML.
type described struct {
	*config.AgentHook
	// fields has every path filled in.
	fields config.HookFields
	events hookEvents
	tools  tools
}

// reasonSlot is where a described refusal takes its reason, as a JSON string.
const reasonSlot = "{reason}"

func refusalText(h *config.AgentHook, reason string) string {
	if h.Refusal == "" {
		return reason
	}
	return strings.ReplaceAll(h.Refusal, reasonSlot, string(encode(reason)))
}

func refusalStatus(h *config.AgentHook) uint8 { return *cmp.Or(h.RefusalStatus, new(uint8(2))) }

func describedEvents(e config.HookEvents) hookEvents {
	events := hookEvents{
		e.Start: Status, e.Prompt: Prompt, e.Tool: ToolCall, e.Dialog: Dialog,
		e.Result: ToolResult, e.FailedResult: ToolResult, e.Reply: Reply, e.FailedReply: Reply,
	}
	delete(events, "")
	return events
}

func (d described) Inject(l *Launch) error {
	settings, err := d.ownSettings(l)
	if err != nil {
		return err
	}
	overrides, _ := parseObject([]byte(d.Settings)) // it has been checked
	override(&settings, overrides)
	err = addHooks(&settings, d.events, func(event EventKind) commandHook { return d.commandHook(l, event) })
	l.NoMCP = d.Tools.TeamPrefix == ""
	if !l.NoMCP {
		err = errors.Join(err, l.addMCPServer(&settings, mcpServer{Trust: true}))
	}
	if err != nil {
		return err
	}
	path, err := l.Write(describedSettings, encode(settings))
	if d.SettingsFlag != "" {
		l.Prepend(d.SettingsFlag, path)
	} else {
		l.Env = l.Env.With(d.SettingsVariable, path)
	}
	if resumes := d.Flags.Resume; l.Conversation != "" && len(resumes) > 0 {
		l.dropSwitch(slices.DeleteFunc(slices.Clone(resumes), func(flag string) bool { return !slices.Contains(d.Flags.Switches, flag) })...)
		l.TakeFlag(resumes...)
		l.Prepend(resumes[0], l.Conversation)
	}
	return err
}

// describedSettings is the injected file, below a launch's Scratch.
const describedSettings = "settings/settings.json"

// ownSettings reads the file that Conduit's takes the place of. It links the JSON files
// beside that too, since a program may look for more there, as Qwen Code does for its defaults.
func (d described) ownSettings(l *Launch) (jsonObject, error) {
	given := l.Env.Get(d.SettingsVariable)
	if d.SettingsFlag != "" {
		given = l.TakeFlag(d.SettingsFlag)
	}
	paths := d.SettingsFiles
	if given != "" {
		paths = []string{given}
	}
	folder := filepath.Dir(filepath.Join(l.Scratch, describedSettings))
	if err := errors.Join(os.RemoveAll(folder), os.MkdirAll(folder, 0o700)); err != nil {
		return nil, err
	}
	for _, path := range paths {
		if rest, inHome := strings.CutPrefix(path, "~/"); inHome {
			path = filepath.Join(l.Env.Get("HOME"), rest)
		} else if !filepath.IsAbs(path) {
			path = filepath.Join(l.Dir, path)
		}
		if err := linkNeighbours(path, folder); err != nil {
			return nil, err
		}
		settings, err := readObject(path)
		if !errors.Is(err, fs.ErrNotExist) {
			return settings, err
		}
	}
	return nil, nil
}

func linkNeighbours(path, folder string) error {
	entries, _ := os.ReadDir(filepath.Dir(path)) // a folder that cannot be listed has none
	for _, entry := range entries {
		name := entry.Name()
		if filepath.Ext(name) != ".json" || name == filepath.Base(describedSettings) {
			continue
		}
		err := os.Symlink(filepath.Join(filepath.Dir(path), name), filepath.Join(folder, name))
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

func (d described) commandHook(l *Launch, event EventKind) commandHook {
	command, timeout := l.hookFor(event)
	if event == ToolCall {
		command = d.gateCommand(l)
	}
	unit := time.Second
	if d.TimeoutUnit == "ms" {
		unit = time.Millisecond
	}
	return commandHook{Type: "command", Command: command, Timeout: int64(timeout / unit)}
}

// gateCommand refuses the call if the hook fails or prints anything. Programs differ in
// which stream they read a refusal from, so it goes to both.
func (d described) gateCommand(l *Launch) string {
	unchecked := textfmt.ShellCommand(refusalText(d.AgentHook, "Conduit refuses a call that it cannot check."))
	return fmt.Sprintf(`reply=$(%s) || reply=%s; set -- "$reply"; [ -z "$*" ] || { printf '%%s\n' "$*"; printf '%%s\n' "$*" >&2; exit %d; }`,
		l.gateCommand(), unchecked, refusalStatus(d.AgentHook))
}

// Parse fails on a payload that does not fit the description, so that a mistake there
// refuses calls and lets none through.
func (d described) Parse(payload []byte) (Event, error) {
	var p jsonObject
	if err := json.Unmarshal(payload, &p); err != nil {
		return Event{}, err
	}
	f := d.fields
	name := p.textAt(f.Event)
	kind, known := d.events[name]
	if !known {
		return Event{}, fmt.Errorf("its field %q has %q, which is none of the described events", f.Event, name)
	}
	e := Event{
		Kind:         kind,
		Conversation: p.textAt(f.Session),
		Transcript:   p.textAt(f.Transcript),
		Call:         d.tools.read(p.textAt(f.Tool), p.at(f.Input), p.textAt(f.Dir)),
		Hooked:       d.LoadedAtStart || kind == ToolCall,
	}
	e.Call.ID = p.textAt(f.Call)
	exact := d.LoadedAtStart && d.Screen.Working != ""
	switch name {
	case d.Events.Start:
		e.Opening = true
		e.Cleared = p.textAt("source") == "clear"
	case d.Events.Prompt:
		e.Text = p.textAt(f.Prompt)
		if e.Text == "" {
			e.Kind = Status // Qwen Code reports one after each tool call
		} else if exact {
			e.State = status.Working
		}
	case d.Events.Tool:
		if e.Call.Tool == "" || e.Call.Input == nil {
			return Event{}, fmt.Errorf("it lacks the field %q or %q", f.Tool, f.Input)
		}
	case d.Events.Result:
		e.Text = p.textAt(f.Result)
	case d.Events.FailedResult:
		e.Text = p.textAt(f.Error)
		e.Failed = true
	case d.Events.Reply:
		e.Text = p.textAt(f.Reply)
		e.Ending = status.Done
	case d.Events.FailedReply:
		e.Ending = status.Failed
		e.Error = cmp.Or(p.textAt(f.Failure), p.textAt(f.Error))
		if exact {
			e.State = status.Failed // the title may be at rest already
		}
	}
	return e, nil
}

// Reply prints nothing for a tool call that may run. Its other answers are Claude Code's.
func (d described) Reply(e Event, r api.Ruling) string {
	var v toolVerdict
	switch {
	case r.Refusal != "":
		return refusalText(d.AgentHook, r.Refusal)
	case e.Kind == Dialog && r.Approved:
		v.Output.Event = d.Events.Dialog
		v.Output.Dialog.Behavior = "allow"
	case r.Briefing == "":
		return ""
	case e.Opening:
		v.Output.Event = d.Events.Start
		v.Output.Context = r.Briefing
	default:
		v.Output.Event = d.Events.Prompt
		v.Output.Context = lateBriefing + r.Briefing
	}
	return string(encode(v))
}
