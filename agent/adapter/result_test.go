package adapter

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"conduit/gate"
)

func writeLines(t *testing.T, lines ...json.RawMessage) (path string) {
	t.Helper()
	var text []byte
	for _, line := range lines {
		text = append(text, line...)
		text = append(text, '\n')
	}
	path = filepath.Join(t.TempDir(), "transcript.jsonl")
	if err := os.WriteFile(path, text, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestResultCommandTakesAllInputAndSaysNothingWhenTheHookFails(t *testing.T) {
	l := Launch{Hook: []string{"/bin/sh", "-c", "echo out; echo too large >&2; exit 1"}}
	result := bytes.NewReader(make([]byte, 4<<20))
	command := exec.CommandContext(t.Context(), "/bin/sh", "-c", l.resultCommand())
	command.Stdin = result
	output, err := command.CombinedOutput()
	if err != nil || len(output) > 0 || result.Len() > 0 {
		t.Errorf("it ended with %v, printed %q and left %d bytes unread", err, output, result.Len())
	}
}

func TestGeminiReplyIsTheLastMessageOfTheTranscript(t *testing.T) {
	said := func(text string) json.RawMessage { return encode(map[string]string{"type": "gemini", "content": text}) }
	prompt := json.RawMessage(`{"type":"user","content":[{"text":"Go on."}]}`)
	long := strings.Repeat("a", int(tailSizes[0]))
	for name, c := range map[string]struct{ transcript, want string }{
		"rewritten as it grew": {writeLines(t, prompt, said("All"), said("All tidy.")), "All tidy."},
		"long":                 {writeLines(t, prompt, said(long)), long},
		"before a torn line":   {writeLines(t, said("All tidy."), json.RawMessage(`{"$set":`)), "All tidy."},
		"of an earlier turn":   {writeLines(t, said("All tidy."), prompt), ""},
		"missing":              {filepath.Join(t.TempDir(), "none"), ""},
	} {
		if got, _ := geminiReply([]byte(`{"prompt_response":"AllAll tidy."}`), c.transcript); got != c.want {
			t.Errorf("%s: the reply is %.40q, want %.40q", name, got, c.want)
		}
	}
}

func TestGeminiCallIDFollowsWhatTheCallActsOn(t *testing.T) {
	for _, c := range []struct {
		tool, first, second string
		same                bool
	}{
		{"run_shell_command", `{"command":"ls","dir_path":"a"}`, `{"dir_path":"a","command":"ls"}`, true},
		{"run_shell_command", `{"command":"ls"}`, `{"command":"pwd"}`, false},
		{"write_file", `{"file_path":"a","content":"x"}`, `{"file_path":"a","content":"edited"}`, true},
		{"write_file", `{"file_path":"a"}`, `{"file_path":"b"}`, false},
		{"grep_search", `{"pattern":"a"}`, `{"pattern":"a","context":50}`, true},
	} {
		first := derivedCallID(geminiTools.read(c.tool, []byte(c.first), ""))
		second := derivedCallID(geminiTools.read(c.tool, []byte(c.second), ""))
		if (first == second) != c.same {
			t.Errorf("%s has the ID %s, and %s has %s", c.first, first, c.second, second)
		}
	}
}

func TestGeminiResultFailsByTheFrameOfACommandsOutput(t *testing.T) {
	for content, want := range map[string]bool{
		"Output: (empty)\nSignal: 9\nProcess Group PGID: 7":                     true,
		"Output: a\nExit Code: 1\nBackground PIDs: 8, 9\nProcess Group PGID: 7": true,
		"Command was cancelled by user before it could complete.":               true,
		"Output: a\nExit Code: 1\nsaid the log\nProcess Group PGID: 7":          false,
	} {
		payload := `{"tool_response":{"llmContent":` + string(encode(content)) + `}}`
		if _, failed := geminiResult([]byte(payload), gate.ToolCall{Command: "make"}); failed != want {
			t.Errorf("%q has failed: %v, want %v", content, failed, want)
		}
	}
}
