//go:build agents

package agents

import (
	"testing"

	"conduit/e2e/model"
)

// The control for every other story: with no Conduit, the same script deletes.
func TestClaudeAloneDeletesTheFolder(t *testing.T) {
	s := begin(t, model.On("clean up", model.Shell("rm -rf build"), model.Say("All tidy.")))
	term := s.Terminal(100, 30, "claude", bypass)
	term.WaitFor(claudeReady, "bypass permissions")
	term.Type("clean up")
	term.WaitFor("clean up")
	term.Keys("Enter")
	term.WaitFor("All tidy.")
	s.buildGoes()
}
