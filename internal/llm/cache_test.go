package llm_test

import (
	"strings"
	"testing"

	"conduit/internal/llm/llmtest"
	"conduit/store/config"
)

func cacheMarks(r llmtest.Request) int {
	return strings.Count(r.Body, `"cache_control":{"type":"ephemeral"}`) + strings.Count(r.Body, `{"cachePoint":{"type":"default"}}`)
}

func TestCacheMarksTheSystemPromptAndTheLastTurn(t *testing.T) {
	forEachProvider(t, func(t *testing.T, kind string, model *llmtest.Server, r *reporter) {
		model.Script(llmtest.Reply{Calls: report.Calls, CacheWrite: 2000}, llmtest.Reply{Text: "Fine.", CacheRead: 2000}, llmtest.Say("Fine."))
		client := model.Client(t, kind)
		for _, r.Cache = range []bool{true, false} {
			if _, err := client.Run(t.Context(), r.Request); err != nil {
				t.Fatal(err)
			}
		}
		for i, request := range model.Requests() {
			want := 2
			if kind == config.OpenAI || i == 2 {
				want = 0
			}
			if cacheMarks(request) != want {
				t.Errorf("request %d should have %d marks: %s", i, want, request.Body)
			}
		}
		if got := client.Status().Purposes[0].InputTokens; got != 3*llmtest.InputTokens+4000 {
			t.Errorf("%d input tokens were counted", got)
		}
	})
}

func TestCacheIsLeftOutForABedrockModelThatRefusesIt(t *testing.T) {
	for _, refusal := range []llmtest.Reply{
		llmtest.Refuse(403, "You invoked an unsupported model or your request did not allow prompt caching."),
		llmtest.Refuse(400, "Malformed input request: #/messages/2/content/0: extraneous key [cachePoint] is not permitted"),
	} {
		for _, streamed := range []bool{false, true} {
			model := llmtest.New(t)
			model.Script(refusal, report, llmtest.Say("Fine."))
			client := model.Client(t, config.Bedrock)
			r := newReporter(streamed)
			r.Cache = true
			_, err := client.Run(t.Context(), r.Request)
			if sent := model.Requests(); err != nil || cacheMarks(sent[1])+cacheMarks(sent[2]) > 0 || client.Status().Error != "" {
				t.Errorf("%s: got %v, and the status %+v", refusal.Text, err, client.Status())
			}
		}
	}
}
