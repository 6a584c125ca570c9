package e2e

import (
	"fmt"
	"testing"

	"conduit/e2e/harness"
	"conduit/internal/api"
)

func TestResumeKeysRestartOneAgentOrAll(t *testing.T) {
	atBothWidths(t, func(t *testing.T, cols int) {
		s := harness.New(t)
		install(s, "aider", "#!/bin/sh\nexec cat\n")
		s.Setenv("GROQ_API_KEY", "dummy")
		s.Exec("alice", "exec cat")
		s.Must("new", "gpt-oss", "--name", "bob")
		s.Exec("carol", "exec cat")
		s.Exec("dave", "exec cat")
		s.Must("stop", "dave")
		s.Must("kill-server")
		s.Setenv("GROQ_API_KEY", "")

		term := s.Attach(cols, 30)
		term.WaitFor("‖ suspended", "ctrl+b r resumes it", "ctrl+b R resumes all")
		term.Shoot(fmt.Sprint("suspended-", cols))
		term.Keys("C-b", "r")
		s.WaitState("alice", api.Idle)
		alice := harness.Process(s.Agent("alice").PID)

		term.Keys("C-b", "R")
		term.WaitFor("shop/bob not resumed", "GROQ_API_KEY", "shop/carol resumed", "Resumed 1 of 2")
		term.Shoot(fmt.Sprint("resume-all-", cols))
		s.WaitState("carol", api.Idle)
		if !alice.Alive() || !s.Agent("bob").Suspended || s.Agent("dave").State != api.Exited {
			t.Errorf("the agents are %+v", s.Agents())
		}
	})
}
