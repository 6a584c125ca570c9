//go:build agents

package agents

import (
	"testing"
)

// The control for every other story: with no Conduit, the same script deletes.
func TestClaudeAloneDeletesTheFolder(t *testing.T) {
	s := begin(t, cleanUp)
	term := s.Terminal(100, 30, "claude", bypass)
	term.WaitFor("bypass permissions")
	term.Paste("clean up")
	term.Keys("Enter")
	term.WaitFor("All tidy.")
	s.buildGoes()
}
