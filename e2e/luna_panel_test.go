package e2e

import (
	"fmt"
	"strings"
	"testing"

	"conduit/e2e/harness"
	"conduit/internal/llm/llmtest"
)

func TestLunasPanelSharesTheConversationWithAsk(t *testing.T) {
	for _, cols := range []int{40, 120} {
		t.Run(fmt.Sprint(cols), func(t *testing.T) {
			s := harness.New(t)
			alice := s.StandIn("alice")
			term := s.Attach(cols, 30)
			term.WaitFor("alice")
			term.Keys("C-b", "j")
			term.WaitFor("no model provider")
			term.Type("hello")
			term.Keys("Enter")
			term.WaitFor("› hello")
			term.Shoot(fmt.Sprint("luna-unset-", cols))
			term.Keys("Escape")
			term.WaitGone("no model provider")

			model := lunasModel(t, s, "")
			model.Script(llmtest.Say("Firstly, all is calm."+strings.Repeat("\nNothing waits.", 20)), llmtest.Hang(),
				llmtest.Use("ask_agent", `{"agent":"alice","message":"Run the tests."}`),
				llmtest.Say("I have proposed that alice runs the tests. It waits for your approval, and I will have her reply afterwards."))
			s.Must("ask", "how are things?")
			term.Keys("C-b", "j")
			term.WaitFor("Nothing waits.", "127.0.0.1")
			term.Type("ponder")
			term.Keys("Enter")
			term.WaitFor("thinking…")
			s.Until("she is asked", func() bool { return len(model.Requests()) == 2 })
			term.Keys("Escape")
			term.WaitFor("✗ interrupted")

			term.Type("have alice test")
			term.Keys("Enter")
			term.WaitFor("used ask_agent", "afterwards.", "opened proposal 1")
			term.Shoot(fmt.Sprint("luna-", cols))
			term.Keys("PageUp", "PageUp")
			term.WaitFor("how are things?", "Firstly")
			if got := alice.Received(); got != "" {
				t.Errorf("alice received %q", got)
			}
		})
	}
}
