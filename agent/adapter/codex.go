package adapter

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"conduit/internal/api"
)

var codexKind = Kind{
	Name: "codex", Title: "Codex",
	Binary: "codex", Install: "npm install -g @openai/codex",
	Adapter: codex{}, CountTokens: countCodexTokens, ReportsLimits: true, ErrorMark: "■ ",
	Versions: Versions{Oldest: "0.151.0", ReportsState: "0.172.0", Gaps: []Gap{
		{codexHasSwitches, "the hook misses what is typed into an open shell"},
		{"0.177.3", killedHookGap},
	}},
	InterruptKeys: []string{"Escape"}, Pastes: true, QuickEnter: true, Yields: true,
	Syntax: Syntax{
		switches: strings.Fields(`--approve-for-me --cloud --dangerously-bypass-approvals-and-sandbox --dangerously-bypass-hook-trust
			--full-auto --last --no-alt-screen --no-daemon --oss --search --strict-config --worktree --yolo`),
		lists:   []string{"-i", "--image"},
		prompts: []string{"-i", "--image"}, resumes: []string{"resume", "fork"}, bareIsPrompt: true,
		permissions: strings.Fields(`-s --sandbox -a --ask-for-approval --approve-for-me --full-auto --yolo --dangerously-bypass-approvals-and-sandbox`),
	},
	Modes: Modes{
		api.AskFirst:    {"--sandbox", "read-only", "--ask-for-approval", "on-request"},
		api.AcceptEdits: {"--sandbox", "workspace-write", "--ask-for-approval", "on-request"},
		api.AutoReview:  {"--approve-for-me"},
		api.NeverAsk:    {"--dangerously-bypass-approvals-and-sandbox"},
	},
	NoSession: []string{"login", "logout", "mcp", "update", "doctor", "completion", "features", "app-server"},
}

// codexHasSwitches is the oldest version known to have --no-daemon and the feature unified_exec_tty.
const codexHasSwitches Version = "0.159.3"

// codex is Codex's hooks. It skips a hook that it does not trust without a word, and
// fires none before the first prompt, so its app server is asked beforehand.
//
// Codex calls -c deprecated, so that is used only for what has no flag of its own: the
// hooks and the MCP server. The other way, a profile, is a file in the person's CODEX_HOME.
type codex struct{}

var codexEvents = hookEvents{
	"SessionStart":      Status,
	"UserPromptSubmit":  Prompt,
	"PreToolUse":        ToolCall,
	"PermissionRequest": Dialog,
	"PostToolUse":       ToolResult,
	"Interrupt":         Interrupt,
	"Stop":              Reply,
}

// Codex joins a tool's namespace and name with nothing between them.
var codexTools = tools{
	"Bash":        shellTool(""),
	"apply_patch": patchTool("command"),
}.withNonWriting("mcp__"+mcpName+"__", `view_image web_search update_plan request_user_input request_user_input_async
	list_mcp_resources list_mcp_resource_templates read_mcp_resource
	clockcurr_time get_goal create_goal update_goal
	spawn_agent wait_agent collaborationspawn_agent collaborationwait_agent collaborationlist_agents`)

func (codex) Inject(l *Launch) error {
	l.Sandboxed = codexIsSandboxed(l)
	// With a terminal of its own, a command takes later input that no hook sees.
	ours := []string{"--enable", "hooks", "--disable", "unified_exec_tty"}
	noDaemon := []string{"--no-daemon"} // under the daemon, commands run outside the pane
	if l.Version.Before(codexHasSwitches) {
		// It exits on a flag that it lacks, but ignores a feature in -c. Any -c avoids the daemon.
		ours = []string{"--enable", "hooks", "-c", "features.unified_exec_tty=false"}
		noDaemon = nil
	}
	for _, name := range slices.Sorted(maps.Keys(codexEvents)) {
		command, timeout := l.hookFor(codexEvents[name])
		if codexEvents[name] == Interrupt {
			timeout = 3 * time.Second // the most that Codex allows
		}
		setting := fmt.Sprintf("command=%s,timeout=%.0f", encode(command), timeout.Seconds())
		if codexEvents[name] == ToolCall {
			setting += `,onFailure="block"`
		}
		ours = append(ours, "-c", fmt.Sprintf(`hooks.%s=[{hooks=[{type="command",%s}]}]`, name, setting))
	}

	hooks, err := listCodexHooks(l, ours)
	if err == nil {
		var trusted []string
		for _, hook := range hooks {
			trusted = append(trusted, fmt.Sprintf("%s={trusted_hash=%s}", encode(hook.Key), encode(hook.CurrentHash)))
		}
		ours = append(ours, "-c", "hooks.state={"+strings.Join(trusted, ",")+"}")
		hooks, err = listCodexHooks(l, ours)
	}
	elsewhere := slices.ContainsFunc(l.Args, func(arg string) bool { return arg == "--cloud" || strings.HasPrefix(arg, "--remote") })
	l.HookVerified = !elsewhere && slices.ContainsFunc(hooks, func(hook codexHook) bool {
		return hook.Command == l.gateCommand() && hook.Enabled && hook.TrustStatus == "trusted"
	})
	switch {
	case err != nil:
		l.GuardWarning = strings.TrimPrefix(l.GuardWarning+"; Codex could not be asked about its hook, "+ScreenIsRead+": "+err.Error(), "; ")
	case !l.HookVerified:
		l.GuardWarning = "Codex would not run Conduit's hook, " + ScreenIsRead
	}

	if err == nil && !elsewhere {
		ours = append(ours, "-c", fmt.Sprintf(`mcp_servers.%s={command=%s,args=%s,default_tools_approval_mode="approve"}`, mcpName, encode(l.MCP[0]), encode(l.MCP[1:])))
		l.Prepend(slices.Concat(ours, noDaemon)...)
	}
	if l.Conversation != "" {
		l.TakeFlag("resume", "fork")
		l.dropSwitch("--last")
		l.Prepend("resume", l.Conversation)
	}
	return nil
}

func (codex) Parse(payload []byte) (Event, error) {
	e, err := codexEvents.parse(payload, codexTools)
	switch {
	case e.Kind == ToolResult:
		e.Text, e.Failed = codexResult(payload, e)
	case e.Kind == Reply:
		e.DialogFollows = true // in plan mode
	case e.Call.Tool == "request_user_input":
		e.Questions = questionsIn(e.Call.Input)
	case e.Call.Tool == "request_user_input_async":
		e.Questions = questionsIn(e.Call.Input)
		e.Asking = AskingByMessage
	}
	return e, err
}

// codexResult reads a tool's result. Codex runs no hook after a patch or an MCP call that
// fails. For a command that outlasts its wait, it runs one only when a poll sees the end.
//
// The hook is given neither a command's exit status nor what it printed before the last
// poll, so those come from the rollout file. Without that, the command counts as a success.
func codexResult(payload []byte, e Event) (text string, failed bool) {
	var p struct {
		Response json.RawMessage `json:"tool_response"`
	}
	_ = json.Unmarshal(payload, &p) // it has been parsed once
	text = plainText(p.Response)
	if e.Call.Command == "" {
		return text, false
	}
	type record struct {
		Payload struct {
			Item struct {
				ID       string
				ExitCode *int   `json:"exit_code"`
				Output   string `json:"aggregated_output"`
			}
		}
	}
	ended, found := lastRecord(e.Transcript, func(r record) bool {
		return r.Payload.Item.ID == e.Call.ID && r.Payload.Item.ExitCode != nil
	})
	if !found {
		return text, false
	}
	command := ended.Payload.Item
	if strings.HasSuffix(command.Output, text) { // or else the model got it shortened
		text = command.Output
	}
	return text, *command.ExitCode != 0
}

// Reply leaves out two things that Claude Code takes: to Codex "allow" is a failed
// hook, and with "continue":false it runs the rejected command. A hook cannot
// fill in its question dialog, so the answers take the place of the call's result.
func (codex) Reply(e Event, r api.Ruling) string {
	if r.Briefing != "" && e.Kind == Prompt {
		var v toolVerdict
		v.Output.Event = "UserPromptSubmit"
		v.Output.Context = lateBriefing + r.Briefing
		return string(encode(v))
	}
	if r.Answer != "" {
		r = api.Ruling{Refusal: e.AnswersText()}
	}
	r.Approved = r.Approved && e.Kind == Dialog
	r.Stop = false
	return claude{}.Reply(e, r)
}

// countCodexTokens reads the running totals that Codex writes to its rollout file.
func countCodexTokens(line []byte, t *Tally) {
	type window struct {
		Percent float64 `json:"used_percent"`
		Minutes int     `json:"window_minutes"`
		Resets  float64 `json:"resets_at"`
	}
	var entry struct {
		Payload struct {
			Type string
			Info *struct {
				Total struct {
					Input  int64 `json:"input_tokens"`
					Output int64 `json:"output_tokens"`
				} `json:"total_token_usage"`
			}
			Limits struct{ Primary, Secondary *window } `json:"rate_limits"`
		}
	}
	if !bytes.Contains(line, []byte(`"token_count"`)) || json.Unmarshal(line, &entry) != nil || entry.Payload.Type != "token_count" {
		return
	}
	if info := entry.Payload.Info; info != nil {
		t.messages["total"] = tokens{info.Total.Input, info.Total.Output}
	}
	var limits []api.Limit
	for _, w := range []*window{entry.Payload.Limits.Primary, entry.Payload.Limits.Secondary} {
		if w != nil && w.Minutes > 0 {
			limits = append(limits, limit(w.Minutes, w.Percent, w.Resets))
		}
	}
	if limits != nil {
		t.limits = limits
	}
}
