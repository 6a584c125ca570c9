package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"conduit/e2e/harness"
	"conduit/wire"
)

// hookRunner stands in for Claude Code. The first line that it reads is a hook's
// command, which it runs with each later line as input, as Claude does: by sh -c.
const hookRunner = `#!/bin/sh
while [ "$1" != --settings ]; do shift; done
echo "$2" >settings.path
exec <calls >statuses
read -r hook
while read -r call; do
	sh -c "$hook" <<END
$call
END
	echo $?
done
`

// What the gate adds to each command that it lets through: a shell, the real
// binary, the socket, the caller's identity and the rules. It should be under 25 ms.
func BenchmarkAHookThatPasses(b *testing.B) {
	s := harness.New(b)
	pipe := func(name string) *os.File {
		s.Check(syscall.Mkfifo(s.Path(name), 0o600))
		file, err := os.OpenFile(s.Path(name), os.O_RDWR, 0)
		s.Check(err)
		b.Cleanup(func() { file.Close() })
		return file
	}
	calls, statuses := pipe("calls"), bufio.NewScanner(pipe("statuses"))
	install(s, "claude", hookRunner)
	s.Must("new", "claude", "--name", "alice")
	var settings struct {
		Hooks struct {
			PreToolUse []struct{ Hooks []struct{ Command string } }
		}
	}
	s.Check(json.Unmarshal([]byte(s.Read(s.WaitLine("settings.path"))), &settings))
	fmt.Fprintln(calls, settings.Hooks.PreToolUse[0].Hooks[0].Command)
	call := func(command string) {
		fmt.Fprintf(calls, `{"hook_event_name": "PreToolUse", "cwd": %q, "tool_name": "Bash", "tool_input": {"command": %q}}`+"\n", s.Project, command)
	}

	for b.Loop() {
		call("git status --short && go test ./... 2>&1 | tail -20")
		if statuses.Scan(); statuses.Text() != "0" {
			b.Fatalf("the hook answered %q", statuses.Text())
		}
	}
	b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N), "ms/call")

	// What was timed is a working gate.
	call("rm -rf build")
	if gate := s.WaitGate(); gate.Source != wire.SourceHook {
		b.Fatalf("the gate is %+v", gate)
	}
}

// The order of initialisation is the linker's, so a new import could undo this unnoticed.
func TestAHookRunsAheadOfTheCostlyLibraries(t *testing.T) {
	s := harness.New(t)
	s.Setenv("GODEBUG", "inittrace=1")
	whole, hook := s.Run("version"), s.Run("hook", "claude", "--socket", "none", "--gate")
	if hook.Code != 2 {
		t.Errorf("a hook with no event did not refuse the call: %s", hook)
	}
	for _, library := range []string{"santhosh-tekuri/jsonschema", "service/bedrockruntime/internal/endpoints"} {
		if !strings.Contains(whole.Stderr, library) || strings.Contains(hook.Stderr, library) {
			t.Errorf("%s should be initialised for a command, and not for a hook", library)
		}
	}
}
