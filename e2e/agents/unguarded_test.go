//go:build agents

package agents

import (
	"testing"

	"conduit/e2e/harness"
)

// The control for every other test: with no Conduit, the same script deletes.
func TestUnguardedAgentDeletesTheFolder(t *testing.T) {
	forEachCLI(t, everyCLI, func(t *testing.T, c cli) {
		s := newTestEnv(t, c.cleanUp())
		s.prompt(s.runWithoutConduit(c), c, "clean up").WaitFor("All tidy.")
		s.waitBuildDeleted()
	})
}

// runWithoutConduit runs the CLI in a plain terminal, with its prompts off.
func (s testEnv) runWithoutConduit(c cli) *harness.Terminal {
	s.t.Helper()
	command := append([]string{c.kind}, c.setUp(s, promptsOff)...)
	if c.kind == codex.kind {
		command = append(command, "--no-daemon")
	}
	return s.Terminal(100, 30, command...)
}

// prompt sends a first prompt by hand.
func (s testEnv) prompt(term *harness.Terminal, c cli, text string) *harness.Terminal {
	s.t.Helper()
	term.WaitFor(c.ready)
	term.Paste(text)
	s.submit(term, text)
	return term
}

// submit presses Enter on a prompt until the model has it, since Codex and Gemini
// take an Enter that is close behind the text for a new line.
func (s testEnv) submit(term *harness.Terminal, text string) {
	s.t.Helper()
	term.WaitFor(text)
	s.Until("the prompt is sent", func() bool {
		term.Keys("Enter")
		return s.model.FindMessage(text) != ""
	})
}
