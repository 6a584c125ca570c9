package adapter

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"conduit/agent/hook"
	"conduit/agent/status"
	"conduit/internal/api"
	"conduit/store"
)

var geminiKind = Kind{
	Name: "gemini", Title: "Gemini CLI",
	Binary: "gemini", Install: "npm install -g @google/gemini-cli",
	Adapter: gemini{}, CountTokens: countGeminiTokens, StateInTitle: geminiState, ErrorMark: "✕ ",
	InterruptKeys: []string{"Escape"}, Pastes: true,
	Box:       InputBox{Hint: "Type your message", Placeholder: true, Busy: []string{"Initializing", "restarting to apply", "Resuming session"}},
	NoSession: []string{"mcp", "extensions", "skills", "hooks"},
	Syntax: Syntax{
		switches: strings.Fields(`--accept-raw-output-risk -d --debug --raw-output -s --sandbox --screen-reader --skip-trust -y --yolo`),
		lists:    strings.Fields(`--admin-policy --allowed-mcp-server-names --allowed-tools -e --extensions --include-directories --policy`),
		prompts:  []string{"-i", "--prompt-interactive"}, resumes: []string{"-r", "--resume", "--session-file"},
		oneShots: []string{"-p", "--prompt"}, bareIsPrompt: true,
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
	"AfterAgent":   Reply,
}

var geminiTools = tools{
	"run_shell_command": shellTool("command", "dir_path"),
	"write_file":        fileTool("file_path"),
	"replace":           fileTool("file_path"),
}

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
	ours := commandHook{Type: "command", Name: "conduit"}
	gate := ours
	report := ours
	gate.Command = l.gateCommand()
	gate.Timeout = hook.AgentTimeout.Milliseconds()
	report.Command = l.reportCommand()
	report.Timeout = 2 * hook.ReportTimeout.Milliseconds()
	err = errors.Join(
		addHooks(&settings, geminiEvents, func(event EventKind) commandHook {
			if event == ToolCall {
				return gate
			}
			return report
		}),
		l.addMCPServer(&settings, true),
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
	if e.Call.Tool == "ask_user" {
		e.Questions = questionsIn(e.Call.Input)
	}
	if e.Kind == Reply {
		// Its text repeats streamed chunks, so it only tells a reply from an API error.
		var p struct {
			Response string `json:"prompt_response"`
		}
		e.Text = ""
		e.Ending = status.Done
		if json.Unmarshal(payload, &p) == nil && p.Response == "[no response text]" {
			e.Ending = status.Failed
		}
	}
	return e, err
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
		v.Output.Context = "In your last turn: " + r.Briefing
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
