package agent

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"time"

	"conduit/agent/hook"
	"conduit/internal/api"
)

var codexKind = Kind{
	Name: "codex", Title: "Codex",
	Binary: "codex", Install: "npm install -g @openai/codex",
	protocol: codex{}, interrupt: []string{"Escape"}, pastes: true, quickEnter: true, yields: true,
	syntax: syntax{
		switches: strings.Fields(`--approve-for-me --cloud --dangerously-bypass-approvals-and-sandbox --dangerously-bypass-hook-trust
			--full-auto --last --no-alt-screen --no-daemon --oss --search --strict-config --worktree --yolo`),
		lists:   []string{"-i", "--image"},
		prompts: []string{"-i", "--image"}, resumes: []string{"resume", "fork"}, bareIsPrompt: true,
	},
	asIs: []string{"login", "logout", "mcp", "update", "doctor", "completion", "features", "app-server"},
}

// codex is Codex's hooks, given with -c. It skips a hook that it does not trust
// without a word, and fires none before the first prompt, so its app server is
// asked beforehand. Its state comes by OSC 7501.
type codex struct{}

var codexEvents = hookEvents{
	"SessionStart":      api.ReportStatus,
	"UserPromptSubmit":  api.ReportPrompt,
	"PreToolUse":        api.ReportTool,
	"PermissionRequest": api.ReportDialog,
	"Interrupt":         api.ReportInterrupt,
	"Stop":              api.ReportReply,
}

func (codex) inject(l *launch) error {
	// With a terminal of its own, a command takes later input that no hook sees.
	ours := []string{"--enable", "hooks", "--disable", "unified_exec_tty"}
	for _, name := range slices.Sorted(maps.Keys(codexEvents)) {
		setting := fmt.Sprintf("command=%s,timeout=%.0f", encode(l.reportCommand()), 2*hook.ReportTimeout.Seconds())
		switch codexEvents[name] {
		case api.ReportInterrupt:
			setting = fmt.Sprintf("command=%s,timeout=3", encode(l.reportCommand())) // the most that Codex allows
		case api.ReportTool:
			setting = fmt.Sprintf(`command=%s,timeout=%.0f,onFailure="block"`, encode(l.gateCommand()), hook.AgentTimeout.Seconds())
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
	elsewhere := slices.ContainsFunc(l.args, func(arg string) bool { return arg == "--cloud" || strings.HasPrefix(arg, "--remote") })
	l.verified = !elsewhere && slices.ContainsFunc(hooks, func(hook codexHook) bool {
		return hook.Command == l.gateCommand() && hook.Enabled && hook.TrustStatus == "trusted"
	})
	switch {
	case err != nil:
		l.warning = "Codex could not be asked about its hook, so its screen is read: " + err.Error()
	case !l.verified:
		l.warning = "Codex would not run Conduit's hook, so its screen is read"
	}

	if err == nil && !elsewhere {
		ours = append(ours, "-c", fmt.Sprintf(`mcp_servers.%s={command=%s,args=%s,default_tools_approval_mode="approve"}`, mcpName, encode(l.mcp[0]), encode(l.mcp[1:])))
		l.prepend(append(ours, "--no-daemon")...) // under the daemon, commands run outside the pane
	}
	if l.conversation != "" {
		l.takeFlag("resume", "fork")
		l.dropSwitch("--last")
		l.prepend("resume", l.conversation)
	}
	return nil
}

// codexHook is an entry of the app server's hooks/list.
type codexHook struct {
	Key, Command, CurrentHash, TrustStatus string
	Enabled                                bool
}

// listCodexHooks returns Conduit's own hooks, as Codex sees them with these flags
// and the person's.
func listCodexHooks(l *launch, flags []string) ([]codexHook, error) {
	args := append([]string{"app-server"}, flags...)
	for i, arg := range l.args {
		name, _, joined := strings.Cut(arg, "=")
		if slices.Contains([]string{"-c", "--config", "--enable", "--disable"}, name) {
			if args = append(args, arg); !joined && i+1 < len(l.args) {
				args = append(args, l.args[i+1])
			}
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
	defer cancel()
	server := exec.CommandContext(ctx, l.path, args...)
	server.Dir, server.Env, server.WaitDelay = l.dir, l.env, time.Second
	requests, err := server.StdinPipe()
	if err != nil {
		return nil, err
	}
	replies, err := server.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := server.Start(); err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = replies.Close() })()
	defer func() {
		_ = requests.Close() // on which it exits
		_ = server.Wait()
	}()

	const listing = 2
	fmt.Fprintf(requests, `{"id":1,"method":"initialize","params":{"clientInfo":{"name":"conduit","version":"1"}}}
{"method":"initialized"}
{"id":%d,"method":"hooks/list","params":{"cwds":[%s]}}
`, listing, encode(l.dir))
	for decoder := json.NewDecoder(replies); ; {
		var reply struct {
			ID     int
			Result struct{ Data []struct{ Hooks []codexHook } }
		}
		if err := decoder.Decode(&reply); err != nil {
			return nil, fmt.Errorf("its app server gave no list of hooks: %w", err)
		}
		if reply.ID == listing {
			var hooks []codexHook
			for _, place := range reply.Result.Data {
				hooks = append(hooks, place.Hooks...)
			}
			return slices.DeleteFunc(hooks, func(hook codexHook) bool {
				return hook.Command != l.gateCommand() && hook.Command != l.reportCommand()
			}), nil
		}
	}
}

func (codex) parse(payload []byte) (event, error) {
	e, err := codexEvents.parse(payload)
	switch {
	case e.Event == api.ReportReply:
		e.dialogFollows = true // in plan mode
	case e.Tool == "request_user_input":
		e.questions = questionsIn(e.Input)
	case e.Tool == "request_user_input_async":
		e.questions, e.asking = questionsIn(e.Input), askingByMessage
	}
	return e, err
}

func (codex) errorMark() string { return "■ " }

// reply leaves out two things that Claude Code takes: to Codex "allow" is a failed
// hook, and with "continue":false it runs the rejected command. A hook cannot
// fill in its question dialog, so the answers take the place of the call's result.
func (codex) reply(e event, r api.Ruling) string {
	if r.Briefing != "" && e.Event == api.ReportPrompt {
		var v toolVerdict
		v.Output.Event, v.Output.Context = "UserPromptSubmit", "In your last turn: "+r.Briefing
		return string(encode(v))
	}
	if r.Answer != "" {
		r = api.Ruling{Refusal: e.answersText()}
	}
	r.Approved, r.Stop = r.Approved && e.Event == api.ReportDialog, false
	return claude{}.reply(e, r)
}

// count reads the running totals that Codex writes to its rollout file.
func (codex) count(line []byte, t *tally) {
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
