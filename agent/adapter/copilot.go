package adapter

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"conduit/agent/status"
	"conduit/internal/api"
	"conduit/workspace/project"
)

var copilotKind = Kind{
	Name: "copilot", Title: "GitHub Copilot CLI",
	Binary: "copilot", Install: "npm install -g @github/copilot",
	Adapter: copilot{}, CountTokens: countCopilotTokens, StateOnScreen: copilotState,
	InterruptKeys: []string{"C-c"}, Pastes: true, HookStartsLate: true,
	Box: InputBox{Hint: "? help"}, Versions: Versions{Oldest: "1.0.102"},
	// The second line is of AWS Copilot, whose binary has the same name.
	NoSession: strings.Fields(`app login help init config update version workflow sessions memories plugin mcp skill instruction lsp sandbox completion
		deploy docs env job pipeline run secret storage svc task`),
	Syntax: Syntax{
		prompts: []string{"-i", "--interactive"}, resumes: []string{"-r", "--resume", "--continue", "--connect"},
		oneShots:    []string{"-p", "--prompt"},
		permissions: strings.Fields(`--allow-all --allow-all-tools --yolo --mode --plan --autopilot --assisted-approval`),
	},
	Modes: Modes{
		api.PlanOnly:    {"--mode", "plan"},
		api.AskFirst:    {"--mode", "interactive"},
		api.AcceptEdits: {"--allow-tool=write"},
		api.NeverAsk:    {"--allow-all"},
	},
}

// copilot is GitHub Copilot CLI's hooks, which come in a plugin for one launch. None of
// them runs before the first prompt, or after an interrupt.
type copilot struct{}

// copilotEvents are in Claude Code's format if they start with a capital. In that format
// several tools share one name, so those about tools are in Copilot's own.
var copilotEvents = hookEvents{
	"SessionStart":       Status,
	"UserPromptSubmit":   Prompt,
	"preToolUse":         ToolCall,
	"postToolUse":        ToolResult,
	"postToolUseFailure": ToolResult,
	"notification":       Status,
	"ErrorOccurred":      Status,
	"Stop":               Reply,
}

var copilotTools = tools{
	"bash":               shellTool(""),
	"powershell":         powerShellTool,
	"create":             fileTool("path"),
	"edit":               fileTool("path"),
	"str_replace_editor": fileTool("path"),
	"apply_patch":        requiring("input", patchTool("input")),
}.withNonWriting(mcpName+"-", `view grep rg glob web_fetch web_search fetch_copilot_cli_documentation read_bash list_bash stop_bash
	skill ask_user sql session_store_sql task task_complete read_agent list_agents write_agent exit_plan_mode`)

// copilotDeny is in every refusal, and in no other reply.
const copilotDeny = `{"permissionDecision":"deny"`

// copilotGateCommand adds status 2 to a refusal. Copilot runs the call if the output is
// not JSON, as it is not when a shell's start-up file prints something.
func copilotGateCommand(l *Launch) string {
	return fmt.Sprintf(`reply=$(%s) || exit 2; printf '%%s\n' "$reply"; case $reply in '%s'*) exit 2 ;; esac`, l.gateCommand(), copilotDeny)
}

func (copilot) Inject(l *Launch) error {
	if path := copilotHooksDisabledBy(l); path != "" {
		return fmt.Errorf(`%s has "disableAllHooks", so no command would be held; set it to false there, or in %s`, path, copilotLocalSettings)
	}
	type command struct {
		Type    string `json:"type"`
		Bash    string `json:"bash"`
		Timeout int64  `json:"timeoutSec"`
	}
	hooks := map[string][]command{}
	for name, kind := range copilotEvents {
		bash, timeout := l.hookFor(kind)
		if kind == ToolCall {
			bash = copilotGateCommand(l)
		}
		hooks[name] = []command{{"command", bash, int64(timeout.Seconds())}}
	}
	var file, servers jsonObject
	set(&file, "version", 1)
	set(&file, "hooks", hooks)
	_, hooksErr := l.Write("plugin/hooks.json", encode(file))
	manifest, err := l.Write("plugin/plugin.json", []byte(`{"name": "conduit", "version": "1.0.0", "hooks": "hooks.json"}`))
	err = errors.Join(err, hooksErr, l.addMCPServer(&servers, mcpServer{}))
	if l.Conversation != "" {
		l.TakeFlag("--session-id", "--resume", "-r", "--name", "-n")
		l.dropSwitch("--continue")
		l.Prepend("--resume=" + l.Conversation)
	}
	l.Prepend("--allow-tool="+mcpName, "--additional-mcp-config", string(encode(servers)), "--plugin-dir", filepath.Dir(manifest))
	return err
}

// copilotLocalSettings overrides the repository's other settings, and the person's.
const copilotLocalSettings = ".github/copilot/settings.local.json"

// copilotHooksDisabledBy returns a settings file that turns off every hook, if there is
// one. No flag overrides that.
func copilotHooksDisabledBy(l *Launch) string {
	root := project.Checkout(l.Dir)
	home := cmp.Or(l.Env.Get("COPILOT_HOME"), filepath.Join(l.Env.Get("HOME"), ".copilot"))
	for i, path := range []string{
		filepath.Join(root, copilotLocalSettings),
		filepath.Join(root, ".github/copilot/settings.json"),
		filepath.Join(root, ".claude/settings.local.json"),
		filepath.Join(root, ".claude/settings.json"),
		filepath.Join(home, "settings.json"),
	} {
		settings, _ := readObject(path) // if the hooks are off all the same, the pane never says "hook"
		switch value := string(settings["disableAllHooks"]); {
		case value == "true":
			return path
		case value == "false" && i == 0:
			return ""
		}
	}
	return ""
}

func (copilot) Parse(payload []byte) (Event, error) {
	var p jsonObject
	if err := json.Unmarshal(payload, &p); err != nil {
		return Event{}, err
	}
	if p["toolName"] != nil {
		return copilotToolEvent(p), nil
	}
	e, err := copilotEvents.parse(payload, nil)
	switch p.textAt("hook_event_name") {
	case "":
		return Event{}, errors.New("it names no event and no tool")
	case "UserPromptSubmit":
		e.State = status.Working
	case "Notification":
		e.Kind = Status // its name in the payload is not that in the settings
		if slices.Contains([]string{"permission_prompt", "elicitation_dialog"}, p.textAt("notification_type")) {
			e.State = status.Blocked
		}
	case "ErrorOccurred":
		if p.textAt("error_context") == "model_call" {
			e.Ending = status.Failed // unless it tries again, and then replies
			e.Error = copilotError(p.textAt("error.message"))
		}
	case "Stop":
		e.Text = copilotReply(e.Transcript)
		e.Ending = status.Done
	}
	return e, err
}

// copilotExit ends the output of a command, which counts as a success whatever its status.
var copilotExit = regexp.MustCompile(`\n?<shellId: \S+ completed with exit code (-?\d+)>$`)

// copilotToolEvent reads a payload in Copilot's own format, which does not name its event.
func copilotToolEvent(p jsonObject) Event {
	name := p.textAt("toolName")
	call := copilotTools.read(name, copilotArguments(name, p["toolArgs"]), p.textAt("cwd"))
	call.ID = derivedCallID(call)
	e := Event{Kind: ToolResult, Call: call, Conversation: p.textAt("sessionId"), Hooked: true}
	switch {
	case p["toolResult"] != nil:
		e.Text = p.textAt("toolResult.textResultForLlm")
		if exit := copilotExit.FindStringSubmatch(e.Text); exit != nil && call.Command != "" {
			e.Failed = exit[1] != "0"
		}
	case p["error"] != nil:
		e.Text = p.textAt("error")
		e.Failed = true
	default:
		e.Kind = ToolCall
	}
	return e
}

// copilotArguments makes an object of arguments that come as text: a bare patch, or JSON.
func copilotArguments(tool string, raw json.RawMessage) json.RawMessage {
	var text string
	switch {
	case json.Unmarshal(raw, &text) != nil:
		return raw
	case json.Valid([]byte(text)):
		return json.RawMessage(text)
	case tool == "apply_patch":
		return encode(jsonObject{"input": raw})
	}
	return raw
}

// copilotError takes the message out of a service's error, which may be JSON.
func copilotError(text string) string {
	body, _ := parseObject([]byte(text)) // else the text stands
	return cmp.Or(body.textAt("message"), text)
}

// copilotLogWithin is how long the end of a turn waits for the session's log.
const copilotLogWithin = 3 * time.Second

// copilotReply takes the last reply from the session's log, since the hook is not given it.
func copilotReply(transcript string) string {
	type record struct {
		Type string
		Data struct{ Content, HookType string }
	}
	// The log is written about 100 ms late. It has the reply once it ends with this hook's start.
	for giveUp := time.Now().Add(copilotLogWithin); time.Now().Before(giveUp); time.Sleep(20 * time.Millisecond) {
		last, _ := lastRecord(transcript, func(r record) bool { return r.Data.HookType == "agentStop" || r.Type == "user.message" })
		if last.Type == "hook.start" {
			break
		}
	}
	last, _ := lastRecord(transcript, func(r record) bool { return r.Type == "assistant.message" || r.Type == "user.message" })
	if last.Type != "assistant.message" {
		return ""
	}
	return last.Data.Content
}

// Reply cannot end the turn. The interrupt that does may drop the reason, so that is given
// again with the next prompt.
func (copilot) Reply(e Event, r api.Ruling) string {
	var v struct {
		Permission string `json:"permissionDecision,omitempty"`
		Reason     string `json:"permissionDecisionReason,omitempty"`
		Context    string `json:"additionalContext,omitempty"`
	}
	switch {
	case r.Refusal != "":
		v.Permission = "deny"
		v.Reason = r.Refusal
	case r.Approved:
		v.Permission = "allow"
	case r.Briefing == "":
		return ""
	case e.Opening:
		v.Context = r.Briefing
	default:
		v.Context = lateBriefing + r.Briefing
	}
	return string(encode(v))
}

// copilotSpinner starts the footer for as long as it works.
var copilotSpinner = regexp.MustCompile(`^\s*[∙∘◉◎○●] `)

// copilotState reads the footer, which is below the rule that ends the input box. A dialog
// takes the place of both.
func copilotState(lines []string) status.Activity {
	for i, line := range slices.Backward(lines) {
		switch {
		case strings.HasPrefix(line, "╰──"):
			return status.Blocked
		case !strings.HasPrefix(line, "────") && !strings.HasPrefix(line, "╹▀▀▀"):
		case slices.ContainsFunc(lines[i+1:], copilotSpinner.MatchString):
			return status.Working
		case strings.TrimSpace(strings.Join(lines[i+1:], "")) == "":
			return "" // the footer is yet to be drawn
		default:
			return status.Idle
		}
	}
	return ""
}

// countCopilotTokens adds up the session's log, which has a record for each request.
func countCopilotTokens(line []byte, t *Tally) {
	var record struct {
		ID, Type string
		Data     struct {
			Usage struct{ InputTokens, OutputTokens int64 }
		}
	}
	const kind = "session.usage_record"
	if bytes.Contains(line, []byte(kind)) && json.Unmarshal(line, &record) == nil && record.Type == kind {
		t.messages[record.ID] = tokens{record.Data.Usage.InputTokens, record.Data.Usage.OutputTokens}
	}
}
