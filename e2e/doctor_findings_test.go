package e2e

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"conduit/cli/doctor"
	"conduit/e2e/harness"
	"conduit/internal/llm/llmtest"
	"conduit/store/config"
)

func TestDoctorOnAFreshMachine(t *testing.T) {
	s := harness.New(t)
	if out := s.Must("doctor"); !harness.ContainsAll(out, "claude is not installed", "next: npm", "no provider is set up", "terminal", "hooks", "logout") {
		t.Errorf("doctor said\n%s", out)
	}
}

func TestDoctorRunsOnInvalidSettings(t *testing.T) {
	s := harness.New(t)
	s.Write(s.Paths().ConfigFile(), "[models]\ndaily_cals = 1\n")
	if got := s.Run("doctor"); got.Code != 1 || !harness.ContainsAll(got.Stdout, "line 2", "daily_cals", "terminal", "not checked") {
		t.Error(got)
	}
}

func TestDoctorDistinguishesBedrockErrors(t *testing.T) {
	const arn = "arn:aws:bedrock:us-west-2::foundation-model/m"
	knownErrors := map[string]struct {
		status     int
		said, next string
	}{
		"bare":    {400, "Invocation of model ID bare with on-demand throughput isn’t supported.", "global.bare"},
		"retired": {404, "This model version has reached the end of its life.", "choose a current one"},
		"unpaid":  {403, "Model access is denied: not authorized to perform the required AWS Marketplace actions (aws-marketplace:Subscribe)", "payment method"},
		"form":    {404, "Model use case details have not been submitted for this account.", "submit the form"},
		"iam":     {403, "User: u is not authorized to perform: bedrock:InvokeModel on resource: " + arn + " because no policy allows it", "on " + arn + ";"},
		"org":     {403, "User: u is not authorized to perform: bedrock:InvokeModel with an explicit deny in a service control policy", "administrator"},
		"quota":   {429, "Too many tokens per day, please wait before trying again.", "probably zero"},
	}
	s := harness.New(t)
	model := llmtest.New(t)
	model.Respond(func(r llmtest.Request) llmtest.Reply {
		if known, refused := knownErrors[r.Model]; refused {
			return llmtest.Refuse(known.status, known.said)
		}
		return llmtest.Use("ping", `{"word":"hello"}`)
	})
	for _, entry := range model.Env() {
		name, value, _ := strings.Cut(entry, "=")
		s.Setenv(name, value)
	}
	s.Write(s.Paths().ConfigFile(), model.Config(config.Bedrock, slices.Sorted(maps.Keys(knownErrors))...)+model.Config(config.Anthropic))

	got := s.Run("doctor", "--json")
	var findings []doctor.Finding
	s.Check(json.Unmarshal([]byte(got.Stdout), &findings))
	for name, knownError := range knownErrors {
		if got.Code != 1 || !slices.ContainsFunc(findings, func(f doctor.Finding) bool {
			return f.Status == doctor.Fail && harness.ContainsAll(f.Text, "bedrock "+name, knownError.said) && strings.Contains(f.Next, knownError.next)
		}) {
			t.Fatalf("%s is not explained in %s", name, got)
		}
	}
	s.Crash()
	if got := s.Run("doctor"); !harness.ContainsAll(got.Stdout, "last answered before this test: anthropic test-model", "calls 8 of 2000") {
		t.Error(got)
	}
}
