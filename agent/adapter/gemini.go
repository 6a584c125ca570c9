package adapter

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"conduit/agent/status"
	"conduit/gate"
	"conduit/internal/api"
	"conduit/store"
)

var geminiKind = Kind{
	Name: "gemini", Title: "Gemini CLI",
	Binary: "gemini", Install: "npm install -g @google/gemini-cli",
	Adapter: gemini{}, CountTokens: countGeminiTokens, StateInTitle: geminiState, ErrorMark: "✕ ",
	Versions:      Versions{Oldest: "0.57.0"},
	InterruptKeys: []string{"Escape"}, Pastes: true,
	Box:       InputBox{Hint: "Type your message", Placeholder: true, Busy: []string{"Initializing", "restarting to apply", "Resuming session"}},
	NoSession: []string{"mcp", "extensions", "skills", "hooks"},
	Syntax: Syntax{
		switches: strings.Fields(`--accept-raw-output-risk -d --debug --raw-output -s --sandbox --screen-reader --skip-trust -y --yolo`),
		lists:    strings.Fields(`--admin-policy --allowed-mcp-server-names --allowed-tools -e --extensions --include-directories --policy`),
		prompts:  []string{"-i", "--prompt-interactive"}, resumes: []string{"-r", "--resume", "--session-file"},
		oneShots: []string{"-p", "--prompt"}, bareIsPrompt: true,
		permissions: []string{"--approval-mode", "-y", "--yolo"},
	},
	Modes: Modes{
		api.PlanOnly:    {"--approval-mode", "plan"},
		api.AskFirst:    {"--approval-mode", "default"},
		api.AcceptEdits: {"--approval-mode", "auto_edit"},
		api.NeverAsk:    {"--approval-mode", "yolo"},
	},
}

// gemini is Gemini CLI's hooks. It takes none on its command line, and system
// settings only from root, so it is given a home of its own: a copy of the person's
// settings, and links to all else. It runs no hook in a folder it does not trust.
type gemini struct{}

var geminiEvents = hookEvents{
	"SessionStart": Status,
	"BeforeAgent":  Prompt,
	"BeforeTool":   ToolCall,
	"AfterTool":    ToolResult,
	"AfterAgent":   Reply,
}

var geminiTools = tools{
	"run_shell_command": shellTool("dir_path"),
	"write_file":        fileTool("file_path"),
	"replace":           fileTool("file_path"),
}.withNonWriting("mcp_"+mcpName+"_", `read_file read_many_files list_directory glob grep_search web_fetch google_web_search
	get_internal_docs activate_skill list_mcp_resources read_mcp_resource list_background_processes read_background_output
	write_todos update_topic enter_plan_mode exit_plan_mode ask_user invoke_agent complete_task`)

func (gemini) Inject(l *Launch) error {
	const settingsFile = ".gemini/settings.json"
	home := cmp.Or(l.Env.Get("GEMINI_CLI_HOME"), l.Env.Get("HOME"))
	overlay := filepath.Join(l.Scratch, "home")
	settings, err := readObject(filepath.Join(home, settingsFile))
	if errors.Is(err, fs.ErrNotExist) {
		// Then what the person chose at the last launch, such as how to sign in, is kept.
		settings, err = readObject(filepath.Join(overlay, settingsFile))
		delete(settings, "hooks")
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	err = errors.Join(
		addHooks(&settings, geminiEvents, func(event EventKind) commandHook {
			command, timeout := l.hookFor(event)
			return commandHook{Type: "command", Name: "conduit", Command: command, Timeout: timeout.Milliseconds()}
		}),
		l.addMCPServer(&settings, mcpServer{Trust: true}),
		within(&settings, "hooksConfig", func(config *jsonObject) error {
			set(config, "enabled", true)
			return nil
		}),
		within(&settings, "ui", func(ui *jsonObject) error {
			set(ui, "dynamicWindowTitle", true)
			set(ui, "hideWindowTitle", false)
			return nil
		}),
	)
	if err != nil {
		return err
	}
	if err := store.WriteFile(filepath.Join(overlay, settingsFile), encode(settings)); err != nil {
		return err
	}
	l.Env = l.Env.With("GEMINI_CLI_HOME", overlay)
	if l.Conversation != "" {
		l.TakeFlag("--session-id", "--resume", "-r")
		l.Prepend("--resume", l.Conversation)
	}
	return linkGeminiHome(home, overlay)
}

// linkGeminiHome leaves alone what the overlay has, such as its settings.
func linkGeminiHome(home, overlay string) error {
	shared := []string{".env", ".agents"}
	entries, _ := os.ReadDir(filepath.Join(home, ".gemini")) // there is none before the first run
	for _, entry := range entries {
		shared = append(shared, filepath.Join(".gemini", entry.Name()))
	}
	for _, name := range shared {
		if _, err := os.Stat(filepath.Join(home, name)); err != nil {
			continue
		}
		if err := os.Symlink(filepath.Join(home, name), filepath.Join(overlay, name)); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

func (gemini) Parse(payload []byte) (Event, error) {
	e, err := geminiEvents.parse(payload, geminiTools)
	switch e.Kind {
	case ToolCall:
		e.Call.ID = derivedCallID(e.Call)
		if e.Call.Tool == "ask_user" {
			e.Questions = questionsIn(e.Call.Input)
		}
	case ToolResult:
		e.Call.ID = derivedCallID(e.Call)
		e.Text, e.Failed = geminiResult(payload, e.Call)
	case Reply:
		e.Text, e.Ending = geminiReply(payload, e.Transcript)
	}
	return e, err
}

// geminiFailure matches the words with which Gemini CLI frames the output of a command
// that failed, was killed or was cancelled. Its hook is told of that in no other way.
var geminiFailure = regexp.MustCompile(`^Command was (?:automatically )?cancelled|` +
	`\n(?:Exit Code: -?\d+|Signal: \w+)(?:\nBackground PIDs: .*)?(?:\nProcess Group PGID: \d+)?$`)

// geminiResult reads a tool's result.
func geminiResult(payload []byte, call gate.ToolCall) (text string, failed bool) {
	var p struct {
		Response struct {
			Content json.RawMessage `json:"llmContent"`
			Error   *struct{ Message string }
		} `json:"tool_response"`
	}
	_ = json.Unmarshal(payload, &p) // a result in another form has no text
	if p.Response.Error != nil {
		return p.Response.Error.Message, true
	}
	text = plainText(p.Response.Content)
	text = strings.TrimPrefix(text, "<untrusted_context>\n")
	text = strings.TrimSuffix(text, "\n</untrusted_context>")
	return text, call.Command != "" && geminiFailure.MatchString(text)
}

// geminiReply takes the last reply from the transcript. The hook's own text repeats
// streamed chunks, so it only tells a reply from an API error.
func geminiReply(payload []byte, transcript string) (text string, ending status.Activity) {
	var p struct {
		Response string `json:"prompt_response"`
	}
	if json.Unmarshal(payload, &p) == nil && p.Response == "[no response text]" {
		return "", status.Failed
	}
	type message struct {
		Type    string
		Content json.RawMessage
	}
	last, _ := lastRecord(transcript, func(m message) bool { return m.Type == "gemini" || m.Type == "user" })
	if last.Type != "gemini" {
		return "", status.Done
	}
	return plainText(last.Content), status.Done
}

// Reply never ends the turn, which would leave the title at "Working". The
// interrupt that does drops the reason, so that is given again with the next prompt.
// A hook cannot fill in its question dialog, so the answers take the place of the call's result.
func (gemini) Reply(e Event, r api.Ruling) string {
	var v struct {
		toolVerdict
		Decision string `json:"decision,omitempty"`
		Reason   string `json:"reason,omitempty"`
	}
	switch {
	case r.Answer != "":
		v.Output.Event = "BeforeTool"
		v.Decision = "deny"
		v.Reason = e.AnswersText()
	case r.Refusal != "":
		v.Output.Event = "BeforeTool"
		v.Decision = "deny"
		v.Reason = r.Refusal
	case r.Briefing == "":
		return ""
	case e.Opening:
		v.Output.Event = "SessionStart"
		v.Output.Context = r.Briefing
	default:
		v.Output.Event = "BeforeAgent"
		v.Output.Context = lateBriefing + r.Briefing
	}
	return string(encode(v))
}

// geminiState goes by the title's first sign. No hook fires after Esc or a rejection.
func geminiState(title string) status.Activity {
	switch sign, _, _ := strings.Cut(title, " "); sign {
	case "◇":
		return status.Idle
	case "✦", "⏲":
		return status.Working
	case "✋":
		return status.Blocked
	}
	return ""
}

// countGeminiTokens adds up the chat's record, where a message is written again as it grows.
func countGeminiTokens(line []byte, t *Tally) {
	var entry struct {
		ID     string
		Tokens *struct{ Input, Output, Thoughts int64 }
	}
	if bytes.Contains(line, []byte(`"tokens"`)) && json.Unmarshal(line, &entry) == nil && entry.Tokens != nil {
		t.messages[entry.ID] = tokens{entry.Tokens.Input, entry.Tokens.Output + entry.Tokens.Thoughts}
	}
}
