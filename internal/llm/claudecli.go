package llm

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"conduit/internal/api"
	"conduit/internal/bounded"
)

// claudeCLI runs `claude -p` with none of its own tools, hooks or servers. Our
// tools are described in the prompt, and called through its structured output.
type claudeCLI struct{ env api.Env }

const (
	claudeSchema = `{"type":"object","required":["text","tool_calls"],"properties":{"text":{"type":"string"},` +
		`"tool_calls":{"type":"array","items":{"type":"object","required":["name","input"],` +
		`"properties":{"name":{"type":"string"},"input":{"type":"object"}}}}}}`
	claudeProtocol = `

The input is a conversation, as JSON. Give the assistant's next turn as structured output: "text" is what you say, ` +
		`and "tool_calls" is the tools to call now, if any. Their results come in the next input. The tools are:
`
)

// claudeTurn is a turn of the input, and the output.
type claudeTurn struct {
	Role    string       `json:"role,omitempty"`
	Results []string     `json:"tool_results,omitempty"`
	Text    string       `json:"text,omitempty"`
	Calls   []claudeCall `json:"tool_calls,omitempty"`
}

type claudeCall struct {
	Name  string          `json:"name"`
	Input json.RawMessage `json:"input"`
}

func (c claudeCLI) command(ctx context.Context, program string, q turnRequest) (*exec.Cmd, error) {
	var system strings.Builder
	system.WriteString(q.system + claudeProtocol)
	for _, tool := range q.tools {
		fmt.Fprintf(&system, "- %s: %s Input: %s\n", tool.Name, tool.Description, tool.Schema)
	}
	var turns []claudeTurn
	for _, t := range q.turns {
		next := claudeTurn{Role: t.role(), Text: t.text}
		for _, r := range t.results {
			next.Results = append(next.Results, r.text)
		}
		for _, c := range t.calls {
			next.Calls = append(next.Calls, claudeCall{c.name, c.input})
		}
		turns = append(turns, next)
	}
	input, err := json.Marshal(turns)

	cmd := exec.CommandContext(ctx, program, "-p", "--safe-mode", "--tools", "", "--no-session-persistence",
		"--model", q.model, "--system-prompt", system.String(), "--output-format", "json", "--json-schema", claudeSchema)
	// Claude reads the file that an @path in its prompt names, tools or no tools.
	cmd.Stdin = bytes.NewReader(bytes.ReplaceAll(input, []byte("@"), []byte(`\u0040`)))
	cmd.Dir = "/"
	cmd.Env = c.env.Without("CLAUDECODE=", "CONDUIT_")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = time.Second
	return cmd, err
}

func (c claudeCLI) ask(ctx context.Context, q turnRequest) (reply turn, used tokens, err error) {
	program := c.env.Program("claude")
	if program == "" {
		return reply, used, &failure{message: "claude is not on the server's PATH", remedy: "install it: npm install -g @anthropic-ai/claude-code", providerWide: true}
	}
	cmd, err := c.command(ctx, program, q)
	if err != nil {
		return reply, used, err
	}
	stdout := bounded.New(maxReply, bounded.KeepStart)
	stderr := bounded.New(maxReply, bounded.KeepStart)
	cmd.Stdout, cmd.Stderr = stdout, stderr
	expectWholeReply(ctx)
	runErr := cmd.Run()

	var result struct {
		Result  string
		IsError bool        `json:"is_error"` // its subtype is "success" even then
		Output  *claudeTurn `json:"structured_output"`
		Usage   anthropicUsage
		Stop    string `json:"stop_reason"`
	}
	if err := cmp.Or(json.Unmarshal([]byte(stdout.String()), &result), runErr); err != nil || result.IsError {
		message := cmp.Or(result.Result, stderr.String(), fmt.Sprint(cmp.Or(runErr, err)))
		return reply, result.Usage.tokens(), &failure{message: "claude failed: " + message, remedy: "run `claude` to log in, and `claude update` if it is old"}
	}
	output := cmp.Or(result.Output, &claudeTurn{Text: result.Result})
	reply.stopReason = result.Stop
	q.appendText(&reply, output.Text)
	for _, c := range output.Calls {
		reply.calls = append(reply.calls, toolCall{name: c.Name, input: c.Input})
	}
	return reply, result.Usage.tokens(), nil
}
