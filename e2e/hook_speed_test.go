package e2e

import (
	"strings"
	"testing"

	"conduit/e2e/harness"
	"conduit/internal/api"
)

// What the gate adds to each command that it lets through: a shell, the real
// binary, the socket, the caller's identity and the rules. It should be under 25 ms.
func BenchmarkAHookThatPasses(b *testing.B) {
	s := harness.New(b)
	alice := s.Hooked("alice")
	for b.Loop() {
		if result := alice.Ask("git status --short && go test ./... 2>&1 | tail -20")(); result.Code != 0 {
			b.Fatalf("the hook answered: %s", result)
		}
	}
	b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N), "ms/call")

	// What was timed is a working gate.
	alice.Ask("rm -rf README.md")
	if gate := s.WaitGate(); gate.Source != api.SourceHook {
		b.Fatalf("the gate is %+v", gate)
	}
}

// The order of initialisation is the linker's, so a new import could undo this unnoticed.
func TestHookRunsAheadOfTheCostlyLibraries(t *testing.T) {
	s := harness.New(t)
	s.Setenv("GODEBUG", "inittrace=1")
	whole := s.Run("version")
	hook := s.Run("hook", "claude", "--socket", "none", "--gate")
	if hook.Code != 2 {
		t.Errorf("a hook with no event did not refuse the call: %s", hook)
	}
	for _, library := range []string{"santhosh-tekuri/jsonschema", "yuin/goldmark", "service/bedrockruntime/internal/endpoints"} {
		if !strings.Contains(whole.Stderr, library) || strings.Contains(hook.Stderr, library) {
			t.Errorf("%s should be initialised for a command, and not for a hook", library)
		}
	}
}
