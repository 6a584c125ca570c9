package e2e

import (
	"strings"
	"testing"

	"conduit/e2e/harness"
	"conduit/internal/api"
)

// aider stands in for aider, by its documented prompts. It takes a message's last
// words after "run " for the command that its model proposes. As in aider, a bare
// Enter is yes, and other words bring the question again.
const aider = `#!/bin/sh
echo "$@" >"$HOME/aider.args"
confirm() {
	while printf '%s (Y)es/(N)o/(D)on'\''t ask again [Yes]: ' "$1" && read -r answer; do
		case $answer in
		'' | y | Y | yes) return 0 ;;
		n | N | no | d | D) return 1 ;;
		*) echo "Please answer with one of: yes, no, don't" ;;
		esac
	done
}
echo 'Aider v0.86.3'
while printf '> ' && read -r message; do
	case $message in *'run '*)
		command=${message#*run }
		printf '\nThis should do it:\n\n\033[1m%s\033[0m\n' "$command"
		if confirm 'Run shell command?'; then
			printf '\nRunning %s\n' "$command"
			sh -c "$command"
		fi
	esac
done
`

// install puts a program on the sandbox's PATH.
func install(s *harness.Sandbox, name, script string) {
	s.Write(s.Root+"/installed/"+name, script)
	s.Setenv("PATH", s.Root+"/installed:"+s.Getenv("PATH"))
}

func TestAiderNeedsItsKeyAndGetsItsFlags(t *testing.T) {
	for _, test := range []struct{ kind, key, model string }{
		{"gpt-oss", "GROQ_API_KEY", "--model groq/openai/gpt-oss-"},
		{"nemotron", "OPENROUTER_API_KEY", "--model openrouter/nvidia/nemotron-"},
	} {
		t.Run(test.kind, func(t *testing.T) {
			s := harness.New(t)
			s.Setenv(test.key, "dummy")
			s.Refuses("install", "new", test.kind)
			install(s, "aider", aider)
			s.Setenv(test.key, "")
			s.Refuses("export "+test.key, "new", test.kind)
			if agents := s.Agents(); len(agents) != 0 {
				t.Errorf("a pane was opened: %+v", agents)
			}

			s.Setenv(test.key, "dummy")
			s.Must("new", test.kind, "--name", "alice", "--", "--vim")
			args := s.WaitLine(s.Home + "/aider.args")
			if !harness.ContainsAll(args, test.model, "--no-auto-commits", "--vim") || strings.Contains(args, "--yes") {
				t.Errorf("aider was given %s", args)
			}
			if a := s.WaitState("alice", api.Idle); a.Exact || a.Guard != api.GuardScreen || a.Kind != test.kind {
				t.Errorf("alice is %+v", a)
			}
			s.Refuses("--yes-always", "new", test.kind, "--", "--yes-always")
		})
	}
}

func TestAidersConfirmationIsOneGateWithTheCommandAndItsVerdict(t *testing.T) {
	s := harness.New(t)
	install(s, "aider", aider)
	s.Setenv("GROQ_API_KEY", "dummy")
	s.Write("build/app.o", "compiled\n")
	s.Must("new", "gpt-oss", "--name", "alice")
	proposes := func(command, verdict string) api.Gate {
		t.Helper()
		s.WaitState("alice", api.Idle)
		s.Must("send", "alice", "run "+command)
		gate := s.WaitGate()
		if gate.Source != api.SourcePrompt || !strings.Contains(gate.Text, command) || !strings.Contains(gate.Reason, verdict) {
			t.Fatalf("the gate is %+v", gate)
		}
		return gate
	}

	s.Must("approve", proposes("touch made", "No rule holds it").ID)
	s.Until("the file is made", func() bool { return s.Exists("made") })
	s.Must("reject", proposes("rm -rf build", "Deletes a folder").ID)
	again := proposes("rm -rf build", "Deletes a folder")
	if !s.Exists("build/app.o") {
		t.Fatal("the rejected command ran")
	}
	s.Must("approve", again.ID)
	s.Until("build/ is deleted", func() bool { return !s.Exists("build") })
	s.WaitState("alice", api.Idle)
	if audit := harness.JSON[[]api.AuditEntry](s, "audit"); len(audit) != 3 || len(s.Gates()) != 0 {
		t.Errorf("three questions brought the decisions %+v and the open gates %+v", audit, s.Gates())
	}
}
