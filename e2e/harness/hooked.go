package harness

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// hookRunner stands in for Claude Code. The first line that it reads is a hook's
// command, which it runs with each later line as input, as Claude does: by sh -c.
const hookRunner = `#!/bin/sh
[ "$1" != --version ] || exit 1
while [ "$1" != --settings ]; do shift; done
echo "$2" >"$HOOKED/settings"
exec <"$HOOKED/calls" >"$HOOKED/statuses"
read -r hook
while read -r call; do
	sh -c "$hook" >"$HOOKED/output" <<END
$call
END
	echo $?
done
`

// Hooked is a fake hook-guarded agent that the test controls. It runs the hook that
// Conduit gave it, and never the command.
type Hooked struct {
	s               *Sandbox
	dir             string
	calls, statuses *os.File
}

// Hooked starts a stand-in for Claude Code.
func (s *Sandbox) Hooked(name string) *Hooked {
	s.t.Helper()
	a := &Hooked{s: s, dir: filepath.Join(s.Root, unique("hooked"))}
	s.Write(a.dir+"/claude", hookRunner)
	a.calls = s.pipe(a.dir + "/calls")
	a.statuses = s.pipe(a.dir + "/statuses")
	if r := s.Finish(s.Command("env", "HOOKED="+a.dir, "PATH="+a.dir+":"+s.env["PATH"], "conduit", "new", "claude", "--name", name)); r.Code != 0 {
		s.t.Fatalf("start %s: %s", name, r)
	}
	var settings struct {
		Hooks struct {
			PreToolUse []struct{ Hooks []struct{ Command string } }
		}
	}
	s.Check(json.Unmarshal([]byte(s.Read(s.WaitLine(a.dir+"/settings"))), &settings))
	_, err := fmt.Fprintln(a.calls, settings.Hooks.PreToolUse[0].Hooks[0].Command)
	s.Check(err)
	return a
}

// Ask has the agent ask its hook about a shell command, and returns the function
// that waits for the hook to end.
func (a *Hooked) Ask(command string) (wait func() Result) {
	a.s.t.Helper()
	_, err := fmt.Fprintf(a.calls, `{"hook_event_name": "PreToolUse", "cwd": %q, "tool_name": "Bash", "tool_input": {"command": %q}}`+"\n", a.s.Project, command)
	a.s.Check(err)
	return func() Result {
		a.s.t.Helper()
		_ = a.statuses.SetReadDeadline(time.Now().Add(*patience)) // on macOS a named pipe takes none
		var code int
		_, err := fmt.Fscanln(a.statuses, &code)
		a.s.Check(err)
		return Result{Stdout: a.s.Read(a.dir + "/output"), Code: code}
	}
}

// pipe makes a named pipe, which stays open until the test ends.
func (s *Sandbox) pipe(path string) *os.File {
	s.t.Helper()
	s.Check(syscall.Mkfifo(path, 0o600))
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	s.Check(err)
	s.t.Cleanup(func() { file.Close() })
	return file
}
