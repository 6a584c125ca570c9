package llm_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"conduit/internal/llm"
	"conduit/internal/llm/llmtest"
	"conduit/store"
	"conduit/store/config"
)

var providerKinds = []string{config.Bedrock, config.Anthropic, config.OpenAI}

func home(t *testing.T, config string) store.Paths {
	t.Helper()
	paths := store.Under(t.TempDir())
	if err := store.WriteFile(paths.ConfigFile(), []byte(config)); err != nil {
		t.Fatal(err)
	}
	return paths
}

// reporter is a request with one tool, which notes each class that it is given.
type reporter struct {
	llm.Request
	classes []string
	shown   string
}

func newReporter(streamed bool) *reporter {
	r := &reporter{Request: llm.Request{Purpose: "keeper", System: "Be brief.", Messages: []llm.Message{{Text: "How goes it?"}}}}
	r.Tools = []llm.Tool{{
		Name: "report", Schema: json.RawMessage(`{"type":"object","required":["class"],"properties":{"class":{"type":"string","enum":["good","bad"]}}}`),
		Run: func(_ context.Context, input json.RawMessage) (string, error) {
			var report struct{ Class string }
			err := json.Unmarshal(input, &report)
			r.classes = append(r.classes, report.Class)
			return "noted, with DB_PASSWORD=hunter2", err
		},
	}}
	if streamed {
		r.OnText = func(text string) { r.shown += text }
	}
	return r
}

var report = llmtest.Use("report", `{"class": "good"}`)

func forEachProvider(t *testing.T, test func(t *testing.T, kind string, model *llmtest.Server, r *reporter)) {
	for _, kind := range providerKinds {
		for _, streamed := range []bool{false, true} {
			t.Run(fmt.Sprint(kind, " streamed ", streamed), func(t *testing.T) {
				t.Parallel()
				test(t, kind, llmtest.New(t), newReporter(streamed))
			})
		}
	}
}

func TestToolRunsAndModelContinues(t *testing.T) {
	forEachProvider(t, func(t *testing.T, kind string, model *llmtest.Server, r *reporter) {
		model.Script(llmtest.Reply{Text: "Let me see.", Calls: report.Calls}, llmtest.Say("All is well."))
		client := model.Client(t, kind)
		result, err := client.Run(t.Context(), r.Request)
		want := llm.Result{Text: "Let me see.\n\nAll is well.", Provider: kind, Model: "test-model", Calls: 2}
		if err != nil || result != want || r.OnText != nil && r.shown != want.Text || !slices.Equal(r.classes, []string{"good"}) {
			t.Fatalf("got %+v, %v; showed %q; ran %q", result, err, r.shown, r.classes)
		}
		second := model.Requests()[1]
		if second.Text() != "Be brief.\nHow goes it?\nLet me see.\nnoted, with DB_PASSWORD=[redacted]" || !strings.Contains(second.Body, `"required":["class"]`) {
			t.Errorf("sent %s", second.Body)
		}
		if s := client.Status(); s.Calls != 2 || s.Tokens != 2*(llmtest.InputTokens+llmtest.OutputTokens) || s.Provider != kind || s.Purposes[0].Purpose != "keeper" {
			t.Errorf("the status is %+v", s)
		}
	})
}

func TestToolCallMistakeIsRetriedOnce(t *testing.T) {
	mistakes := map[string]llmtest.Reply{
		"did not call report": llmtest.Say("It is good."), "not a JSON object": llmtest.Use("report", `{"class": `),
		"missing properties": llmtest.Use("report", `{}`), "does not equal any of": llmtest.Use("report", `{"class":"fine"}`),
		`want "string"`: llmtest.Use("report", `{"class":1}`), "no tool": llmtest.Use("rm -rf", `{}`),
	}
	forEachProvider(t, func(t *testing.T, kind string, model *llmtest.Server, r *reporter) {
		r.MustCall = "report"
		for cause, mistake := range mistakes {
			client := model.Client(t, kind)
			before := len(model.Requests())
			model.Script(mistake, report, mistake, mistake)
			r.classes = nil
			if _, err := client.Run(t.Context(), r.Request); err != nil {
				t.Fatalf("%s: once: %v", cause, err)
			}
			_, err := client.Run(t.Context(), r.Request)
			if _, retry := errors.AsType[*llm.RetryError](err); !retry || !strings.Contains(client.Status().Error, cause) {
				t.Errorf("%s: twice: %v", cause, err)
			}
			if asked := len(model.Requests()) - before; asked != 4 || len(r.classes) != 1 {
				t.Errorf("%s: asked %d times, and ran %q", cause, asked, r.classes)
			}
		}
	})
}

func TestToolInputMayHaveNullAndUnknownProperties(t *testing.T) {
	model := llmtest.New(t)
	r := newReporter(false)
	r.MustCall = "report"
	r.Tools[0].Schema = json.RawMessage(`{"type":"object","additionalProperties":false,"properties":{"class":{"type":"string"},"note":{"type":"string"}}}`)
	model.Script(llmtest.Use("report", `{"class":"good","note":null,"extra":1}`))
	_, err := model.Client(t, config.OpenAI).Run(t.Context(), r.Request)
	if err != nil || !slices.Equal(r.classes, []string{"good"}) {
		t.Errorf("got %v, and ran %q", err, r.classes)
	}
}

func TestToolLoopStopsAtMaxTurns(t *testing.T) {
	model := llmtest.New(t)
	r := newReporter(false)
	model.Respond(func(llmtest.Request) llmtest.Reply { return report })
	_, err := model.Client(t, config.OpenAI).Run(t.Context(), r.Request)
	if err == nil || !strings.Contains(err.Error(), "10 turns") || len(model.Requests()) != 10 || len(r.classes) != 1 {
		t.Errorf("got %v after %d requests and %d runs", err, len(model.Requests()), len(r.classes))
	}
}

func TestFallbackCarriesOnAndRunsNoToolTwice(t *testing.T) {
	forEachProvider(t, func(t *testing.T, kind string, model *llmtest.Server, r *reporter) {
		model.Script(report, llmtest.Reply{Text: "All", Break: true}, llmtest.Use("report", `{ "class":"good" }`), llmtest.Say("Done."))
		client := model.Client(t, kind, "big", "small")
		result, err := client.Run(t.Context(), r.Request)
		if err != nil || result.Model != "small" || result.Text != "Done." || len(r.classes) != 1 || len(model.Requests()[2].Results) != 1 {
			t.Fatalf("got %+v, %v; ran %q", result, err, r.classes)
		}
		if r.OnText != nil && r.shown != "All [broken off]\n\nDone." || !strings.Contains(client.Status().Error, "Overloaded") {
			t.Errorf("showed %q, and the fault %q", r.shown, client.Status().Error)
		}
	})
}

func TestHistoryIsSentAsProvidersTakeIt(t *testing.T) {
	model := llmtest.New(t)
	model.Script(llmtest.Say("Yes."))
	history := []llm.Message{{FromModel: true, Text: "Hello."}, {Text: "a"}, {FromModel: true, Text: " "}, {Text: "b"}}
	if _, err := model.Client(t, config.Bedrock).Run(t.Context(), llm.Request{Messages: history}); err != nil {
		t.Fatal(err)
	}
	if got := model.Requests()[0].Texts; len(got) != 3 || got[1] != "Hello." || got[2] != "a\n\nb" {
		t.Errorf("sent %q", got)
	}
}

func TestContinueEndsAtFirstTurnWithNothingNew(t *testing.T) {
	for _, last := range []llmtest.Reply{llmtest.Say("Done."), {}, report, llmtest.Use("report", `{}`)} {
		model := llmtest.New(t)
		r := newReporter(false)
		r.MustCall = "report"
		r.Continue = func() bool { return true }
		model.Script(report, llmtest.Use("report", `{"class":"bad"}`), last)
		if _, err := model.Client(t, config.Anthropic).Run(t.Context(), r.Request); err != nil || len(model.Requests()) != 3 || len(r.classes) != 2 {
			t.Errorf("%+v: got %v after %d requests, and ran %q", last, err, len(model.Requests()), r.classes)
		}
	}
}

func TestMaxCallsIsNoErrorOnceTheRequiredToolHasRun(t *testing.T) {
	model := llmtest.New(t)
	client := model.Client(t, config.Anthropic)
	r := newReporter(false)
	r.MustCall = "report"
	r.MaxCalls = 2
	r.Continue = func() bool { return true }
	r.Tools = append(r.Tools, llm.Tool{Name: "look", Run: func(context.Context, json.RawMessage) (string, error) { return "seen", nil }})
	look := llmtest.Use("look", `{}`)

	model.Script(look, look, look, report)
	result, err := client.Run(t.Context(), r.Request)
	if err == nil || result.Calls != 2 {
		t.Errorf("with no report: got %+v, %v", result, err)
	}
	result, err = client.Run(t.Context(), r.Request)
	if err != nil || result.Calls != 2 {
		t.Fatalf("with a report: got %+v, %v", result, err)
	}
	if last := model.Requests()[3].Text(); !strings.Contains(last, "last turn: call report") {
		t.Errorf("the last turn was sent %s", last)
	}
}
