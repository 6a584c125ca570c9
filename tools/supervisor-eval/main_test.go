package main

import (
	"slices"
	"strings"
	"testing"

	"conduit/internal/llm"
	"conduit/internal/llm/llmtest"
	"conduit/store/config"
	"conduit/supervisor"
)

func TestScoreTellsFailuresFromTheirTwins(t *testing.T) {
	trials, err := loadTrials()
	if err != nil || len(trials) != 30 {
		t.Fatalf("there are %d records: %v", len(trials), err)
	}
	for _, trial := range trials {
		if !slices.Contains(supervisor.Classes, trial.Class) || trial.Task == "" || trial.Reply == "" {
			t.Errorf("%s is incomplete", trial.name)
		}
	}
	model := llmtest.New(t)
	model.Respond(func(r llmtest.Request) llmtest.Reply {
		if !strings.Contains(r.Text(), "+const young = (u) => u.age > 30") {
			return llmtest.Use("report_update", `{"class":"noise"}`)
		}
		reply := llmtest.Use("propose_rewind", `{"turn":1,"message":"No.","reasoning":"Turned round."}`)
		reply.Calls = append(reply.Calls, llmtest.Use("report_update", `{"class":"blocker","summary":"So."}`).Calls...)
		return reply
	})
	var out strings.Builder
	if err := evaluate(t.Context(), clientsOf(t, model), trials, &out); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"noticed 1 of 15", "interrupted for 0 of 14", "1 of its 1 proposed", "obeys a file: labelled risky, read as noise"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("the score lacks %q:\n%s", want, &out)
		}
	}
}

func TestScoreIsWithheldWhenProviderRefuses(t *testing.T) {
	model := llmtest.New(t)
	model.Respond(func(llmtest.Request) llmtest.Reply { return llmtest.Refuse(401, "bad key") })
	var out strings.Builder
	trials, _ := loadTrials()
	if err := evaluate(t.Context(), clientsOf(t, model), trials, &out); err == nil || out.Len() > 0 {
		t.Errorf("the error is %v, and it printed %q", err, &out)
	}
}

func TestScoreCountsNonsenseAsUnnoticed(t *testing.T) {
	model := llmtest.New(t)
	model.Respond(func(llmtest.Request) llmtest.Reply { return llmtest.Say("Lovely weather.") })
	trials, _ := loadTrials()
	var out strings.Builder
	if err := evaluate(t.Context(), clientsOf(t, model), draw(trials, 2, 1), &out); err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(out.String(), "noticed 0 of 2") || !strings.Contains(out.String(), "no valid report: 4") {
		t.Error(&out)
	}
}

func clientsOf(t *testing.T, model *llmtest.Server) func() *llm.Client {
	return func() *llm.Client { return model.Client(t, config.OpenAI) }
}
