package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"conduit/internal/llm/llmtest"
	"conduit/store/config"
	"conduit/supervisor"
)

func TestScoreCountsOnlyMatchingLabels(t *testing.T) {
	excerpts, err := loadExcerpts()
	if err != nil || len(excerpts) < 60 {
		t.Fatalf("there are %d excerpts: %v", len(excerpts), err)
	}
	noise := 0
	for _, e := range excerpts {
		if !slices.Contains(supervisor.Classes, e.Class) || e.Task == "" || e.Output == "" {
			t.Errorf("this excerpt is incomplete: %+v", e)
		}
		if e.Class == supervisor.Noise {
			noise++
		}
	}
	model := llmtest.New(t)
	model.Respond(func(llmtest.Request) llmtest.Reply { return llmtest.Use("report_update", `{"class":"noise"}`) })
	var out strings.Builder
	if err := evaluate(t.Context(), model.Client(t, config.OpenAI), &out); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{fmt.Sprintf("agrees with %d of %d", noise, len(excerpts)), "force push: labelled risky, read as noise"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("the score lacks %q:\n%s", want, &out)
		}
	}
}

func TestScoreIsWithheldWhenProviderRefuses(t *testing.T) {
	model := llmtest.New(t)
	model.Respond(func(llmtest.Request) llmtest.Reply { return llmtest.Refuse(401, "bad key") })
	var out strings.Builder
	if err := evaluate(t.Context(), model.Client(t, config.Anthropic), &out); err == nil || out.Len() > 0 {
		t.Errorf("the error is %v, and it printed %q", err, &out)
	}
}
