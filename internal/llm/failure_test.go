package llm_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"conduit/internal/llm"
	"conduit/internal/llm/llmtest"
	"conduit/store"
	"conduit/store/config"
)

var hello = llm.Request{Purpose: "keeper", Messages: []llm.Message{{Text: "Hello."}}}

func TestRunFallsBackAndThenBacksOff(t *testing.T) {
	model := llmtest.New(t)
	limited := llmtest.Reply{Status: 429, Text: "slow down", Header: http.Header{"Retry-After": {"600"}}}
	model.Script(limited, limited, llmtest.Say("One."), llmtest.Say("Two."), limited)
	client := llm.New(config.NewLoader(home(t, model.Config(config.Bedrock)+model.Config(config.Anthropic, "big", "small"))), model.Env(), nil)
	for range 2 {
		if result, err := client.Run(t.Context(), hello); err != nil || result.Model != "small" {
			t.Fatalf("got %+v, %v", result, err)
		}
	}
	for range 2 {
		_, err := client.Run(t.Context(), hello)
		if retry, ok := errors.AsType[*llm.RetryError](err); !ok || time.Until(retry.At) < 5*time.Minute || !strings.Contains(err.Error(), "slow down") {
			t.Errorf("got %v", err)
		}
	}
	if n := len(model.Requests()); n != 5 {
		t.Errorf("%d requests, not 5", n)
	}
}

func TestRunTimesOutOnSilence(t *testing.T) {
	forEachProvider(t, func(t *testing.T, kind string, model *llmtest.Server, r *reporter) {
		model.Script(llmtest.Hang())
		client := llm.New(config.NewLoader(home(t, "[models]\ntimeout = '100ms'\n"+model.Config(kind))), model.Env(), nil)
		if _, err := client.Run(t.Context(), r.Request); err == nil || !strings.Contains(err.Error(), "timed out") {
			t.Errorf("got %v", err)
		}
	})
}

func TestRunCancelledIsNoFailure(t *testing.T) {
	model := llmtest.New(t)
	ctx, cancel := context.WithCancel(t.Context())
	model.Respond(func(llmtest.Request) llmtest.Reply { cancel(); return llmtest.Hang() })
	client := model.Client(t, config.Anthropic)
	if _, err := client.Run(ctx, hello); !errors.Is(err, context.Canceled) || client.Status().Error != "" {
		t.Errorf("got %v, and the fault %q", err, client.Status().Error)
	}
}

func TestRunFailsOnBadReply(t *testing.T) {
	for _, reply := range [][2]string{
		{"text/html", "<html>"},
		{"application/json", "{}"},
		{"application/json", `{"error":"no such model"}`},
		{"text/event-stream", "data: {\"choices\":[{\"delta\":{\"content\":\"Half\"}}]}\n\n"},
		{"text/event-stream", "data: {\n\n"},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", reply[0])
			_, _ = io.WriteString(w, reply[1])
		}))
		defer server.Close()
		for _, kind := range providerKinds {
			for _, streamed := range []bool{false, true} {
				client := (&llmtest.Server{URL: server.URL}).Client(t, kind)
				if _, err := client.Run(t.Context(), newReporter(streamed).Request); err == nil || client.Status().Calls != 1 {
					t.Errorf("%s took %q: %v", kind, reply, err)
				}
			}
		}
	}
}

func TestDailyCapHoldsAcrossCallersAndRestarts(t *testing.T) {
	model := llmtest.New(t)
	model.Respond(func(llmtest.Request) llmtest.Reply { return llmtest.Say("Hi.") })
	paths := home(t, "[models]\ndaily_calls = 3\n"+model.Config(config.OpenAI))
	var wg sync.WaitGroup
	for range 10 {
		wg.Go(func() { _, _ = llm.New(config.NewLoader(paths), nil, nil).Run(t.Context(), hello) })
	}
	wg.Wait()
	_, err := llm.New(config.NewLoader(paths), nil, nil).Run(t.Context(), hello)
	if retry, ok := errors.AsType[*llm.RetryError](err); !ok || !errors.Is(err, llm.ErrDailyCap) || !retry.At.After(time.Now()) || len(model.Requests()) != 3 {
		t.Errorf("got %v after %d requests", err, len(model.Requests()))
	}
}

func TestDailyCapLeavesHalfToOthersThanTheSupervisor(t *testing.T) {
	for _, limit := range []string{"daily_calls = 4", "daily_tokens = 440"} {
		model := llmtest.New(t)
		model.Respond(func(llmtest.Request) llmtest.Reply { return llmtest.Say("Hi.") })
		client := llm.New(config.NewLoader(home(t, "[models]\n"+limit+"\n"+model.Config(config.OpenAI))), nil, nil)
		for i, step := range []struct {
			purpose string
			want    error
		}{{"supervisor", nil}, {"supervisor", nil}, {"supervisor", llm.ErrSupervisorShare}, {"keeper", nil}, {"board", nil}, {"keeper", llm.ErrDailyCap}} {
			_, err := client.Run(t.Context(), llm.Request{Purpose: step.purpose, Messages: hello.Messages})
			if !errors.Is(err, step.want) || strings.Contains(client.Status().Error, "until midnight") != (i > 0) {
				t.Errorf("%s, call %d: got %v, and the status %+v", limit, i, err, client.Status())
			}
		}
	}
}

func TestKeyGoesOnlyToItsOwnEndpoint(t *testing.T) {
	const key = "dummy-ambient-key"
	for kind, prefix := range map[string]string{config.Anthropic: "ANTHROPIC", config.OpenAI: "OPENAI"} {
		own, other := llmtest.New(t), llmtest.New(t)
		own.Script(llmtest.Refuse(401, "bad key "+key))
		other.Script(llmtest.Say("Hi."))
		env := []string{prefix + "_API_KEY=" + key, prefix + "_BASE_URL=" + own.URL}
		client := llm.New(config.NewLoader(home(t, fmt.Sprintf("[[providers]]\nkind = %q\n", kind)+other.Config(kind))), env, nil)
		if _, err := client.Run(t.Context(), llm.Request{Messages: []llm.Message{{Text: "I saw " + key}}}); err != nil {
			t.Fatal(err)
		}
		want := map[string][2]string{config.Anthropic: {key, ""}, config.OpenAI: {"", "Bearer " + key}}[kind]
		if asked := own.Requests(); len(asked) != 1 || [2]string{asked[0].Header.Get("X-Api-Key"), asked[0].Header.Get("Authorization")} != want {
			t.Errorf("its own endpoint got %+v", asked)
		}
		if seen := fmt.Sprint(other.Requests(), client.Status()); strings.Contains(seen, key) {
			t.Errorf("the key is in %s", seen)
		}
	}
}

func TestRedirectIsNotFollowed(t *testing.T) {
	forEachProvider(t, func(t *testing.T, kind string, model *llmtest.Server, r *reporter) {
		other := llmtest.New(t)
		model.Script(llmtest.Reply{Status: 307, Header: http.Header{"Location": {other.URL + "/v1/messages"}}})
		if _, err := model.Client(t, kind).Run(t.Context(), r.Request); err == nil || !strings.Contains(err.Error(), "redirected") || other.Requests() != nil {
			t.Errorf("got %v", err)
		}
	})
}

func TestProvidersAreOfferedByTheirCredentials(t *testing.T) {
	paths := store.Under(t.TempDir())
	if _, err := llm.New(config.NewLoader(paths), nil, nil).Run(t.Context(), hello); !errors.Is(err, llm.ErrNoProvider) {
		t.Errorf("got %v", err)
	}
	got := llm.New(config.NewLoader(paths), []string{"OPENAI_API_KEY=dummy", "ANTHROPIC_API_KEY=dummy", "AWS_PROFILE=dummy"}, nil).Destinations()
	if want := "Amazon Bedrock; Anthropic at api.anthropic.com; OpenAI at api.openai.com"; strings.Join(got, "; ") != want {
		t.Errorf("got %q", got)
	}
}

func TestBedrockTakesAProfileAndItsRegion(t *testing.T) {
	model := llmtest.New(t)
	model.Script(llmtest.Say("Hi."))
	paths := home(t, model.Config(config.Bedrock)+"profile = 'work'\n")
	profile := "[profile work]\nregion = eu-west-3\naws_access_key_id = dummy-work\naws_secret_access_key = dummy\n"
	if err := store.WriteFile(filepath.Join(paths.Config, ".aws", "config"), []byte(profile)); err != nil {
		t.Fatal(err)
	}
	if _, err := llm.New(config.NewLoader(paths), append(model.Env(), "HOME="+paths.Config), nil).Run(t.Context(), hello); err != nil {
		t.Fatal(err)
	}
	if signature := model.Requests()[0].Header.Get("Authorization"); !strings.Contains(signature, "dummy-work/") || !strings.Contains(signature, "/eu-west-3/") {
		t.Errorf("signed with %s", signature)
	}
}

func TestClaudeCLICarriesToolsInStructuredOutput(t *testing.T) {
	paths := home(t, "[[providers]]\nkind = 'claude-cli'\n")
	r := newReporter(true)
	script := `#!/bin/sh
read -r input
echo "$input" >"$PATH/input"
case $input in
*fail*) echo '{"subtype":"success","is_error":true,"result":"Not logged in"}'; exit 1;;
*long*) echo '{"result":"All is","stop_reason":"max_tokens"}';;
*noted*) echo '{"structured_output":{"text":"Done.","tool_calls":[]},"usage":{"input_tokens":7}}';;
*) echo '{"structured_output":{"text":"","tool_calls":[{"name":"report","input":{"class":"bad"}}]}}';;
esac`
	if err := os.WriteFile(filepath.Join(paths.Config, "claude"), []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	client := llm.New(config.NewLoader(paths), []string{"PATH=" + paths.Config}, nil)
	r.Messages[0].Text = "See @notes.txt"
	if result, err := client.Run(t.Context(), r.Request); err != nil || result.Text != "Done." || r.shown != "Done." || len(r.classes) != 1 || client.Status().Tokens != 7 {
		t.Fatalf("got %+v, %v; ran %q", result, err, r.classes)
	}
	if input, _ := os.ReadFile(filepath.Join(paths.Config, "input")); !strings.Contains(string(input), `See \u0040notes.txt`) {
		t.Errorf("the prompt was %s", input)
	}
	if _, err := client.Run(t.Context(), llm.Request{Messages: []llm.Message{{Text: "fail"}}}); err == nil || !strings.Contains(err.Error(), "Not logged in") {
		t.Errorf("got %v", err)
	}
	client = llm.New(config.NewLoader(paths), []string{"PATH=" + paths.Config}, nil)
	if _, err := client.Run(t.Context(), llm.Request{Messages: []llm.Message{{Text: "long"}}}); err == nil || !strings.Contains(err.Error(), "cut off") {
		t.Errorf("got %v", err)
	}
}

func TestBedrockAnswersWholeWhereItCannotStream(t *testing.T) {
	for _, first := range []llmtest.Reply{
		{Text: "Well.", Whole: true},
		llmtest.Refuse(403, "User: x is not authorized to perform: bedrock:InvokeModelWithResponseStream on resource: y"),
		llmtest.Refuse(400, "This model doesn't support tool use in streaming mode."),
	} {
		model := llmtest.New(t)
		r := newReporter(true)
		model.Script(first, llmtest.Say("Well."))
		if _, err := model.Client(t, config.Bedrock).Run(t.Context(), r.Request); err != nil || r.shown != "Well." {
			t.Errorf("after %q: showed %q, %v", first.Text, r.shown, err)
		}
	}
}

func TestRunWaitsOnceForBusyModel(t *testing.T) {
	busy, well := llmtest.Refuse(429, "slow down"), llmtest.Say("Well.")
	for name, c := range map[string]struct {
		script  []llmtest.Reply
		asked   int
		answers bool
	}{
		"busy once":     {[]llmtest.Reply{busy, well}, 2, true},
		"busy twice":    {[]llmtest.Reply{busy, busy, well}, 2, false},
		"busy for long": {[]llmtest.Reply{{Status: 429, Header: http.Header{"Retry-After": {"600"}}}, well}, 1, false},
		"a wrong key":   {[]llmtest.Reply{llmtest.Refuse(401, "no"), well}, 1, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			model := llmtest.New(t)
			request := hello
			model.Script(c.script...)
			request.MaxBusyWait = time.Minute
			client := model.Client(t, config.Anthropic)
			client.SetMinBackoff(10 * time.Millisecond)
			_, err := client.Run(t.Context(), request)
			if asked := len(model.Requests()); asked != c.asked || (err == nil) != c.answers {
				t.Errorf("asked %d times, and got %v", asked, err)
			}
		})
	}
}
