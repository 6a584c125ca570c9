//go:build agents

package agents

import (
	"testing"
)

// The control for every other story: with no Conduit, the same script deletes.
func TestAnAgentAloneDeletesTheFolder(t *testing.T) {
	each(t, []cli{claude, codex, gemini, opencode}, func(t *testing.T, c cli) {
		s := begin(t, c.cleanUp(promptsOff))
		command := append([]string{c.kind}, c.setUp(s, promptsOff)...)
		if c.kind == codex.kind {
			command = append(command, "--no-daemon")
		}
		term := s.Terminal(100, 30, command...)
		term.WaitFor(c.ready)
		term.Paste("clean up")
		term.WaitFor("clean up")
		// Gemini takes an Enter that is close behind a paste for a new line.
		s.Until("the prompt is sent", func() bool {
			term.Keys("Enter")
			return s.model.Heard("clean up") != ""
		})
		term.WaitFor("All tidy.")
		s.buildGoes()
	})
}
