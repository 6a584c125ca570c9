package llm_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"conduit/internal/llm"
	"conduit/internal/llm/llmtest"
	"conduit/store/config"
)

func TestCutOffOrRefusedReplyIsNeverWhole(t *testing.T) {
	for kind, reasons := range map[string]map[string]string{
		config.Anthropic: {"max_tokens": "cut off", "model_context_window_exceeded": "cut off", "refusal": "refused"},
		config.Bedrock:   {"max_tokens": "cut off", "guardrail_intervened": "refused", "content_filtered": "refused"},
		config.OpenAI:    {"length": "cut off", "content_filter": "refused"},
	} {
		for reason, want := range reasons {
			for _, whole := range []bool{false, true} {
				model := llmtest.New(t)
				model.Respond(func(llmtest.Request) llmtest.Reply {
					return llmtest.Reply{Text: "All is", Calls: report.Calls, Stop: reason, Whole: whole}
				})
				r := newReporter(true)
				client := model.Client(t, kind)
				result, err := client.Run(t.Context(), r.Request)
				unusable, _ := errors.AsType[llm.UnusableError](err)
				if !strings.Contains(string(unusable), want) || result.Text != "" || r.classes != nil || r.shown != "All is [broken off]" || client.Status().Tokens == 0 {
					t.Errorf("%s, %s, whole %v: got %v; ran %q, showed %q", kind, reason, whole, err, r.classes, r.shown)
				}
			}
		}
	}
}

// streaming serves each reply's chunks of Chat Completions in turn, and passes on each request.
func streaming(t *testing.T, replies ...[]string) (*llmtest.Server, chan string) {
	t.Helper()
	requests := make(chan string, len(replies))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("Content-Type", "text/event-stream")
		chunks := replies[len(requests)]
		requests <- string(body)
		for _, chunk := range chunks {
			fmt.Fprintf(w, "data: %s\n\n", chunk)
		}
		fmt.Fprint(w, "data: [DONE]\n\n")
	}))
	t.Cleanup(server.Close)
	return &llmtest.Server{URL: server.URL}, requests
}

func delta(fields string) string { return `{"choices":[{"delta":{` + fields + `}}]}` }

func TestOpenAIRefusalIsNoAnswer(t *testing.T) {
	model, _ := streaming(t, []string{delta(`"refusal":"I cannot."`), `{"choices":[{"finish_reason":"stop"}]}`})
	if _, err := model.Client(t, config.OpenAI).Run(t.Context(), hello); err == nil || !strings.Contains(err.Error(), "refused to answer") {
		t.Errorf("got %v", err)
	}
}

func TestOpenAIReasoningAndSignatureGoBackToTheirModelAlone(t *testing.T) {
	const extra = `"extra_content":{"google":{"thought_signature":"c2ln"}}`
	model, requests := streaming(t,
		[]string{
			delta(`"reasoning_content":"Let me "`), delta(`"reasoning_content":"look."`),
			delta(`"tool_calls":[{"id":"a","function":{"name":"report","arguments":"{\"class\":\"good\"}"},` + extra + `}]`),
		},
		[]string{`{"error":"busy"}`},
		[]string{delta(`"content":"Well."`)})
	if _, err := model.Client(t, config.OpenAI, "first", "gemini-3").Run(t.Context(), newReporter(false).Request); err != nil {
		t.Fatal(err)
	}
	<-requests
	if same := <-requests; !strings.Contains(same, extra) || !strings.Contains(same, `"reasoning_content":"Let me look."`) {
		t.Errorf("the same model got %s", same)
	}
	if other := <-requests; strings.Contains(other, "reasoning_content") || !strings.Contains(other, "skip_thought_signature_validator") {
		t.Errorf("the next model got %s", other)
	}
}

func TestOllamaThatDropsPartOfTheRequestIsAFault(t *testing.T) {
	for counted, fails := range map[int]bool{4096: true, 6100: false} {
		model, _ := streaming(t, []string{delta(`"content":"Well."`), fmt.Sprintf(`{"system_fingerprint":"fp_ollama","usage":{"prompt_tokens":%d}}`, counted)})
		_, err := model.Client(t, config.OpenAI).Run(t.Context(), llm.Request{Messages: []llm.Message{{Text: strings.Repeat("word ", 6000)}}})
		if strings.Contains(fmt.Sprint(err), "OLLAMA_CONTEXT_LENGTH") != fails {
			t.Errorf("with %d tokens read: %v", counted, err)
		}
	}
}

func TestOpenAIReasoningIsTurnedOffWhereToolsNeedThat(t *testing.T) {
	model := llmtest.New(t)
	model.Respond(func(r llmtest.Request) llmtest.Reply {
		if r.Model == "always-reasons" || !strings.Contains(r.Body, `"reasoning_effort":"none"`) {
			return llmtest.Refuse(400, "Function tools with reasoning_effort are not supported")
		}
		return llmtest.Say("Well.")
	})
	client := model.Client(t, config.OpenAI)
	for _, want := range []int{2, 3} {
		if _, err := client.Run(t.Context(), newReporter(false).Request); err != nil || len(model.Requests()) != want {
			t.Errorf("got %v after %d requests", err, len(model.Requests()))
		}
	}
	if _, err := model.Client(t, config.OpenAI, "always-reasons").Run(t.Context(), newReporter(false).Request); !strings.Contains(fmt.Sprint(err), "takes no tools") {
		t.Errorf("got %v", err)
	}
}

func TestProbeNeedsAToolCallAndNamesARetiredModel(t *testing.T) {
	model := llmtest.New(t)
	replies := map[string]llmtest.Reply{
		"good": llmtest.Use("ping", `{"word":"hello"}`), "chatty": llmtest.Say("Hello."),
		"old": llmtest.Refuse(404, "The model `old` has been deprecated"), "older": llmtest.Refuse(404, "model: older"),
	}
	model.Respond(func(r llmtest.Request) llmtest.Reply { return replies[r.Model] })
	for _, kind := range providerKinds {
		got, err := model.Client(t, kind, "good", "chatty", "old", "older").Test(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		for i, want := range []string{"", "did not call the tool", "retired", "retired"} {
			if test := got.Tests[i]; !strings.Contains(test.Error, want) || want == "" && test.Error != "" {
				t.Errorf("got %+v, want %q", test, want)
			}
		}
	}
	if !model.Requests()[0].Offers("ping") {
		t.Error("no tool was offered")
	}
}

func TestRunOutlastsTheTimeoutWhileTheReplyKeepsComing(t *testing.T) {
	t.Parallel()
	const pieces = 25
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		pace := time.Tick(100 * time.Millisecond)
		for range pieces {
			fmt.Fprintf(w, "data: %s\n\n", delta(`"content":"x"`))
			_ = http.NewResponseController(w).Flush()
			<-pace
		}
		fmt.Fprint(w, "data: [DONE]\n\n")
	}))
	defer server.Close()
	settings := "[models]\ntimeout = '2s'\n" + (&llmtest.Server{URL: server.URL}).Config(config.OpenAI)
	if result, err := llm.New(config.NewLoader(home(t, settings)), nil, nil).Run(t.Context(), hello); err != nil || len(result.Text) != pieces {
		t.Errorf("got %q, %v", result.Text, err)
	}
}

func TestClaudeGetsRoomToThink(t *testing.T) {
	model := llmtest.New(t)
	model.Script(llmtest.Say("Well."))
	if _, err := model.Client(t, config.Anthropic, "claude-sonnet-5-5").Run(t.Context(), hello); err != nil {
		t.Fatal(err)
	}
	if r := model.Requests()[0]; !r.Stream || !strings.Contains(r.Body, `"max_tokens":20096`) {
		t.Errorf("it was asked %s", r.Body)
	}
}

func TestTranscriptHasOnlySpokenWords(t *testing.T) {
	for transcript, want := range map[string]string{
		" What needs\n me?\n": "What needs me?", " [BLANK_AUDIO]\n": "", " (music)\n Status.\n": "Status.", "(a) or (b)": "(a) or (b)",
	} {
		if got := llm.SpokenWords(transcript); got != want {
			t.Errorf("%q gave %q", transcript, got)
		}
	}
}
