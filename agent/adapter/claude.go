package adapter

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"conduit/agent/hook"
	"conduit/gate"
	"conduit/internal/api"
)

var claudeKind = Kind{
	Name: "claude", Title: "Claude Code",
	Binary: "claude", Install: "npm install -g @anthropic-ai/claude-code",
	Adapter: claude{}, CountTokens: countClaudeTokens, ReportsLimits: true,
	Versions:      Versions{Oldest: "2.1.252", ReportsState: "2.1.316", Gaps: []Gap{{"2.1.295", killedHookGap}}},
	InterruptKeys: []string{"Escape"}, Pastes: true, QuickEnter: true, OwnsTurn: true, TakesEarly: true,
	Syntax: Syntax{
		switches: strings.Fields(`--allow-account-switch --allow-dangerously-skip-permissions --ax-screen-reader --bare --brief
			--chrome --no-chrome -c --continue --dangerously-skip-permissions --disable-slash-commands --fork-session --ide
			--exclude-dynamic-system-prompt-sections -p --print --restricted --safe-mode --strict-mcp-config --tmux --verbose`),
		lists:    strings.Fields(`--add-dir --allowedTools --allowed-tools --betas --disallowedTools --disallowed-tools --file --mcp-config --tools`),
		resumes:  strings.Fields(`-c --continue -r --resume --from-pr --teleport`),
		oneShots: []string{"-p", "--print"}, bareIsPrompt: true,
		permissions: []string{"--permission-mode", "--dangerously-skip-permissions"},
	},
	Modes: Modes{
		api.PlanOnly:    {"--permission-mode", "plan"},
		api.AskFirst:    {"--permission-mode", "manual"},
		api.AcceptEdits: {"--permission-mode", "acceptEdits"},
		api.AutoReview:  {"--permission-mode", "auto"},
		api.NeverAsk:    {"--permission-mode", "bypassPermissions"},
	},
}

// claude is Claude Code's hooks, which are given with --settings and run beside
// the person's own. Its state comes by OSC 7501 if it sends that, since no hook fires on Esc.
type claude struct{}

var claudeEvents = hookEvents{
	"SessionStart":       Status,
	"UserPromptSubmit":   Prompt,
	"PreToolUse":         ToolCall,
	"PermissionRequest":  Dialog,
	"PostToolUse":        ToolResult,
	"PostToolUseFailure": ToolResult,
	"PostToolBatch":      Read,
	"Stop":               Reply,
	"StopFailure":        Failure,
}

var claudeTools = tools{
	"Bash":         shellTool(""),
	"Monitor":      shellTool(""),
	"PowerShell":   powerShellTool,
	"ExitWorktree": exitWorktreeTool,
	"Write":        fileTool("file_path"),
	"Edit":         fileTool("file_path"),
	"MultiEdit":    fileTool("file_path"),
	"NotebookEdit": fileTool("notebook_path"),
}.withNonWriting("mcp__"+mcpName+"__", `Read Grep Glob LS WebFetch WebSearch ToolSearch
	ListMcpResourcesTool ReadMcpResourceTool ReadMcpResourceDirTool ReadNotifications ReportFindings ScheduleWakeup
	TodoWrite TaskCreate TaskGet TaskList TaskUpdate CronList EnterPlanMode ExitPlanMode AskUserQuestion
	Agent Task TaskOutput ListAgents SendMessage`)

func (claude) Inject(l *Launch) error {
	settings, err := claudeSettings(l)
	if err == nil {
		err = addHooks(&settings, claudeEvents, func(event EventKind) commandHook {
			command, timeout := l.hookFor(event)
			h := commandHook{Type: "command", Command: command, Timeout: int64(timeout.Seconds())}
			switch event {
			case ToolCall:
				h.OnFailure = "block"
				h.StatusMessage = "Held by Conduit"
			case Dialog:
				h.Command = l.questionCommand()
				h.Timeout = int64(hook.AgentTimeout.Seconds())
			}
			return h
		})
	}
	var servers jsonObject
	err = errors.Join(err, l.addMCPServer(&servers, mcpServer{}), within(&settings, "permissions", func(permissions *jsonObject) error {
		return appendTo(permissions, "allow", "mcp__"+mcpName) // or each call would ask
	}))
	if err != nil {
		return fmt.Errorf("--settings: %w", err)
	}
	set(&settings, "disableAllHooks", false) // or a project's settings could switch the gate off
	set(&settings, "statusLine", claudeStatusLine(l, settings))

	if l.Conversation != "" {
		l.TakeFlag("--session-id", "--resume", "-r")
		l.dropSwitch("--continue", "-c", "--fork-session")
		l.Prepend("--resume", l.Conversation)
	}
	path, err := l.Write("settings.json", encode(settings))
	l.Prepend("--settings", path)
	l.GuardWarning = cmp.Or(claudeHookBan(claudeManagedDir()), l.GuardWarning)
	l.NoMCP = claudeMCPIsManaged(claudeManagedDir())
	if !l.NoMCP {
		l.Prepend("--mcp-config", string(encode(servers)))
	}
	return err
}

// claudeSettings takes over the person's own --settings, since only one counts.
func claudeSettings(l *Launch) (jsonObject, error) {
	given := l.TakeFlag("--settings")
	if given == "" || strings.HasPrefix(strings.TrimSpace(given), "{") {
		return parseObject([]byte(given))
	}
	if !filepath.IsAbs(given) {
		given = filepath.Join(l.Dir, given)
	}
	return readObject(given)
}

// claudeStatusLine tells us the cost and the limits, and then runs the status line
// that the person would have had.
func claudeStatusLine(l *Launch, given jsonObject) (line jsonObject) {
	_ = member(given, "statusLine", &line) // what Claude Code could not read, it would not show
	for _, path := range []string{
		filepath.Join(l.Dir, ".claude", "settings.local.json"),
		filepath.Join(l.Dir, ".claude", "settings.json"),
		filepath.Join(cmp.Or(l.Env.Get("CLAUDE_CONFIG_DIR"), filepath.Join(l.Env.Get("HOME"), ".claude")), "settings.json"),
	} {
		if settings, err := readObject(path); err == nil && line == nil {
			_ = member(settings, "statusLine", &line)
		}
	}
	var own string
	_ = member(line, "command", &own)
	const feed = `printf '%s\n' "$conduit_status" | `
	set(&line, "type", "command")
	set(&line, "command", "conduit_status=$(cat); "+feed+l.reportCommand()+"; "+feed+"{\n"+cmp.Or(own, "true")+"\n}")
	return line
}

// claudeStatus is the part of the status line's input that is about usage.
type claudeStatus struct {
	Cost *struct {
		USD float64 `json:"total_cost_usd"`
	} `json:"cost"`
	Limits struct {
		FiveHour *usedWindow `json:"five_hour"`
		SevenDay *usedWindow `json:"seven_day"`
	} `json:"rate_limits"`
}

type usedWindow struct {
	Percent float64 `json:"used_percentage"`
	Resets  float64 `json:"resets_at"`
}

func (claude) Parse(payload []byte) (Event, error) {
	e, err := claudeEvents.parse(payload, claudeTools)
	if strings.HasPrefix(e.Text, "<task-notification>") {
		e.Text = "" // a subagent's news, and no new task
	}
	if e.Kind == ToolResult {
		e.Text, e.Failed = claudeResult(payload, e.Call)
		return e, err
	}
	if e.Kind == Read {
		e.EndedCalls = claudeBatch(payload)
	}
	if e.Call.Tool == "AskUserQuestion" {
		e.Questions = questionsIn(e.Call.Input)
		e.Asking = AskingInPane
		if e.Kind == ToolCall {
			e.Asking = AskingSoon
		}
	}
	var status claudeStatus
	if !e.Hooked && json.Unmarshal(payload, &status) == nil && status.Cost != nil {
		e.Usage = &api.Usage{CostUSD: &status.Cost.USD}
		if w := status.Limits.FiveHour; w != nil {
			e.Usage.Limits = append(e.Usage.Limits, limit(5*60, w.Percent, w.Resets))
		}
		if w := status.Limits.SevenDay; w != nil {
			e.Usage.Limits = append(e.Usage.Limits, limit(minutesInWeek, w.Percent, w.Resets))
		}
	}
	return e, err
}

// claudeResult reads a tool's result. The hook is given the tool's data, and not the
// words that Claude Code makes of it for the model. No hook runs for an interrupted call.
func claudeResult(payload []byte, call gate.ToolCall) (text string, failed bool) {
	var p struct {
		Event    string          `json:"hook_event_name"`
		Error    json.RawMessage `json:"error"`
		Response json.RawMessage `json:"tool_response"`
	}
	_ = json.Unmarshal(payload, &p) // it has been parsed once
	var data struct {
		Stdout, Stderr string
		Interrupted    bool
		// ReturnCodeInterpretation explains a status other than 0 that Claude Code takes
		// for no error, such as grep's 1.
		ReturnCodeInterpretation string
		File                     *struct{ Content string }
		Result                   string
	}
	_ = json.Unmarshal(p.Response, &data) // each tool has only some of these
	switch {
	case p.Event == "PostToolUseFailure":
		return plainText(p.Error), true
	case call.Tool == "Bash":
		output := slices.DeleteFunc([]string{data.Stdout, data.Stderr}, func(s string) bool { return s == "" })
		return strings.Join(output, "\n"), data.Interrupted || data.ReturnCodeInterpretation != ""
	case len(call.Writes) > 0:
		return "", false // the data is the file before and after, which the model does not get
	case data.File != nil:
		return data.File.Content, false
	}
	return cmp.Or(data.Result, plainText(p.Response)), false
}

// countClaudeTokens adds up the transcript, where a message is repeated for each of its blocks.
func countClaudeTokens(line []byte, t *Tally) {
	var entry struct {
		Message struct {
			ID    string
			Usage struct {
				Input       int64 `json:"input_tokens"`
				CacheRead   int64 `json:"cache_read_input_tokens"`
				CacheCreate int64 `json:"cache_creation_input_tokens"`
				Output      int64 `json:"output_tokens"`
			}
		}
	}
	if bytes.Contains(line, []byte(`"usage"`)) && json.Unmarshal(line, &entry) == nil && entry.Message.ID != "" {
		used := entry.Message.Usage
		t.messages[entry.Message.ID] = tokens{used.Input + used.CacheRead + used.CacheCreate, used.Output}
	}
}

func (claude) Reply(e Event, r api.Ruling) string {
	var v toolVerdict
	v.Output.Event = "PreToolUse"
	switch {
	case r.Briefing != "" && e.Opening:
		v.Output.Event = "SessionStart"
		v.Output.Context = r.Briefing
	case r.Answer != "":
		v.Output.Event = "PermissionRequest"
		v.Output.Dialog.Behavior = "allow"
		v.Output.Dialog.Input = withAnswers(e)
	case r.Refusal != "" && e.Kind == Dialog:
		v.Output.Event = "PermissionRequest"
		v.Output.Dialog.Behavior = "deny"
		v.Output.Dialog.Message = r.Refusal
		v.Output.Dialog.Interrupt = r.Stop
		return string(encode(v))
	case r.Approved && e.Kind == Dialog:
		v.Output.Event = "PermissionRequest"
		v.Output.Dialog.Behavior = "allow"
	case r.Approved:
		v.Output.Permission = "allow"
		v.Output.Reason = "Approved in Conduit."
	case r.Refusal == "":
		return ""
	default:
		v.Output.Permission = "deny"
		v.Output.Reason = r.Refusal
	}
	if r.Stop {
		v.Continue = new(false)
		v.StopReason = "Rejected in Conduit."
	}
	return string(encode(v))
}

// withAnswers is the input of AskUserQuestion, as its dialog would have filled it in.
func withAnswers(e Event) jsonObject {
	input, _ := parseObject(e.Call.Input) // its questions have been read from it
	var answers jsonObject
	for i, answer := range e.Answers {
		set(&answers, e.Questions[i].Text, answer)
	}
	set(&input, "answers", answers)
	return input
}

// claudeBatch returns the IDs of a batch's calls. One that a rule or a hook has denied gets no other event.
func claudeBatch(payload []byte) (ids []string) {
	var p struct {
		Calls []struct {
			ID string `json:"tool_use_id"`
		} `json:"tool_calls"`
	}
	_ = json.Unmarshal(payload, &p) // it has been parsed once
	for _, call := range p.Calls {
		if call.ID != "" {
			ids = append(ids, call.ID)
		}
	}
	return ids
}
