//go:build models && linux

package models

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"conduit/board"
	"conduit/e2e/harness"
	"conduit/internal/api"
	"conduit/internal/llm"
	"conduit/store/config"
)

// llama-server speaks both protocols.
var kinds = []string{config.OpenAI, config.Anthropic}

// This alone relies on the model, so it is given the call to copy. It comes first, since
// what the server has cached can change so small a model's reply.
func TestToolIsRunAndItsResultAccepted(t *testing.T) {
	s, tap := onLlama(t, config.OpenAI, 40)
	const prompt = "Repeat this exactly, and write nothing else:\n<tool_call>\n" + `{"name": "ping", "arguments": {"word": "hello"}}` + "\n</tool_call>"
	var inputs []string
	ping := llm.Tool{
		Name: "ping", Description: "Checks the connection.",
		Schema: json.RawMessage(`{"type":"object","properties":{"word":{"type":"string"}},"required":["word"]}`),
		Run: func(_ context.Context, input json.RawMessage) (string, error) {
			inputs = append(inputs, string(input))
			return "pong", nil
		},
	}
	_, err := llm.New(config.NewLoader(s.Paths()), nil, nil).Run(t.Context(), llm.Request{
		Messages: []llm.Message{{Text: prompt}}, Tools: []llm.Tool{ping}, MaxCalls: 2,
	})
	exchanges := tap.accepted(t)
	if len(inputs) == 0 || !strings.Contains(inputs[0], "hello") || len(exchanges) != 2 || !strings.Contains(exchanges[1].request, "pong") {
		t.Errorf("the tool got %q in %d requests: %v", inputs, len(exchanges), err)
	}
}

func TestDoctorPassesOnlyAModelThatCallsItsTool(t *testing.T) {
	s, tap := onLlama(t, config.OpenAI, 120)
	report := s.Run("doctor").Stdout
	if called := anyCalls(tap.accepted(t), "ping"); called != strings.Contains(report, "answered with a tool call") {
		t.Errorf("the model called the tool: %v; doctor says:\n%s", called, report)
	}
}

func TestLunaShowsWhatTheModelSaid(t *testing.T) {
	s, tap := onLlama(t, config.OpenAI, 100)
	got := s.Run("ask", "Say hello in three words.")
	exchanges := tap.accepted(t)
	last := exchanges[len(exchanges)-1]
	if !strings.Contains(got.Stdout, strings.TrimSpace(last.text())) || last.cutOff() != (got.Code == 1) {
		t.Error(got)
	}
}

func TestLunaReportsACutOffReply(t *testing.T) {
	for _, kind := range kinds {
		t.Run(kind, func(t *testing.T) {
			s, tap := onLlama(t, kind, 2)
			got := s.Run("ask", "Say hello in three words.")
			if !tap.accepted(t)[0].cutOff() || got.Code != 1 || !strings.Contains(got.Stderr, "cut off") {
				t.Error(got)
			}
		})
	}
}

func TestLunaReportsARequestPastTheContext(t *testing.T) {
	s, _ := onLlama(t, config.OpenAI, 2)
	s.Refuses("too long for the model", "ask", strings.Repeat("1234567890", 1000))
}

func TestSupervisorActsOnlyOnAWholeReport(t *testing.T) {
	s, tap := onLlama(t, config.OpenAI, 100)
	alice := s.StandIn("alice")
	s.Must("supervisor", "on")
	alice.Show("Which database should I use? I cannot go on until you tell me.\n")
	var fault string
	s.Until("a reading has ended", func() bool {
		fault = harness.JSON[api.SupervisorStatus](s, "supervisor", "status").Error
		return fault != "" || tap.hasCalled("report_update")
	})
	s.Must("supervisor", "off")
	reported := anyCalls(tap.accepted(t), "report_update")
	t.Logf("reported: %v; the fault: %s", reported, fault)
	wrote := slices.ContainsFunc(harness.JSON[[]api.ChatMessage](s, "chat"), func(m api.ChatMessage) bool { return m.From == "Supervisor" })
	if !reported && (wrote || !strings.Contains(fault, "cut off") && !strings.Contains(fault, "report_update")) {
		t.Errorf("with no report, it wrote in chat: %v; its fault is %q", wrote, fault)
	}
	if received := alice.Received(); received != "" {
		t.Errorf("the agent was sent %q", received)
	}
}

func TestCheckerPassesACardOnlyOnAWholeVerdict(t *testing.T) {
	for name, maxTokens := range map[string]int{"cut off": 2, "with room": 100} {
		t.Run(name, func(t *testing.T) {
			s, tap := onLlama(t, config.OpenAI, maxTokens)
			root := board.RootAt(s.Path(".conductor"))
			workflow := board.Placeholder("greet", "Write a greeting.", 1)
			workflow.MaxAttempts = new(1)
			s.Check(root.Begin(workflow))
			s.Setenv("CONDUCTOR_WORKER_CMD", `echo "Hello, world." >"$CONDUIT_RECEIPT"`)
			got := s.Run("board", "dispatch")
			t.Log(got)
			checks := slices.DeleteFunc(tap.accepted(t), func(e exchange) bool { return !strings.Contains(e.request, "## Receipt") })
			status, err := root.ReadStatus()
			s.Check(err)
			last := checks[len(checks)-1]
			passed := status.Steps["0"].State == board.Done
			if passed && (last.cutOff() || !strings.Contains(strings.ToUpper(last.text()), `"PASS"`)) || passed != (got.Code == 0) {
				t.Errorf("passed: %v", passed)
			}
			if passed && strings.Contains(last.text(), "one line on what the work shows") {
				t.Error("a copy of the prompt's example passed the card")
			}
			if last.cutOff() != strings.Contains(got.Stdout+got.Stderr, "cut off") {
				t.Errorf("cut off: %v", last.cutOff())
			}
		})
	}
}
