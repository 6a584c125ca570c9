package e2e

import (
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"conduit/e2e/harness"
	"conduit/internal/api"
	"conduit/internal/rpc"
)

func TestBadInputMissingProgramIsRefusedBeforeAPaneOpens(t *testing.T) {
	s := harness.New(t)
	s.Refuses("@anthropic-ai/claude-code", "new", "claude")
	s.Refuses("no-such-program", "new", "exec", "--", "no-such-program")
	s.Refuses("README.md", "new", "exec", "--", "./README.md")
	s.Refuses("nowhere", "new", "shell", "--dir", "nowhere")
	if agents := s.Agents(); len(agents) != 0 {
		t.Errorf("panes opened: %+v", agents)
	}
}

func TestBadInputWrongUsageExitsWithTwo(t *testing.T) {
	s := harness.New(t)
	s.StandIn("alice")
	s.Misused("frobnicate", "frobnicate")
	s.Misused("frobnicate", "project", "frobnicate")
	s.Misused("--loud", "ls", "--loud")
	s.Misused("", "new")
	s.Misused("", "send", "alice")
	s.Misused("", "approve")
	s.Misused("", "answer", "1")
	s.Misused("sleepy", "wait", "alice", "--state", "sleepy")
	s.Misused("soon", "wait", "alice", "--state", "idle", "--timeout", "soon")
	for _, size := range []string{"big", "80", "0x0", "-1x5", "80x24x2", "99999x99999"} {
		s.Misused("size", "new", "shell", "--size="+size)
	}
}

func TestBadInputUnknownOrTakenNameIsRefusedByName(t *testing.T) {
	s := harness.New(t)
	s.StandIn("alice")
	for _, command := range [][]string{
		{"capture", "nobody"},
		{"send", "nobody", "hi"},
		{"keys", "nobody", "x"},
		{"wait", "nobody", "--state", "idle"},
		{"stop", "nobody"},
		{"restart", "nobody"},
		{"rm", "nobody"},
		{"approve", "nobody"},
		{"reject", "nobody"},
		{"answer", "nobody", "no"},
		{"project", "rm", "nobody"},
		{"new", "shell", "--project", "nobody"},
	} {
		s.Refuses("nobody", command...)
	}
	s.Refuses("alice", "new", "shell", "--name", "alice")
	for _, name := range []string{"a/b", "..", "two\nlines", "\x1b[2J", strings.Repeat("long", 100)} {
		if result := s.Run("new", "shell", "--name", name); result.Code == 0 || strings.Contains(result.Stderr, "\x1b") {
			t.Errorf("the name %q: %s", name, result)
		}
	}
}

func TestBadInputWithNoTerminalConduitSaysSo(t *testing.T) {
	s := harness.New(t)
	s.Refuses("terminal")
	s.Refuses("terminal", "attach")
	s.Refuses("terminal", "demo")
}

func TestBadInputInConfigNamesItsLine(t *testing.T) {
	for name, line := range map[string]string{"syntax": "theme = ", "value": `theme = "pink"`, "type": `mouse = "yes"`, "unknown": "mose = true"} {
		t.Run(name, func(t *testing.T) {
			s := harness.New(t)
			s.Write(s.Paths().ConfigFile(), "# My settings\n[ui]\n"+line+"\n")
			term := s.Attach(200, 30)
			if code := term.WaitExit(); code != 1 {
				t.Errorf("conduit exited with %d", code)
			}
			term.WaitFor("config.toml, line 3")
		})
	}
}

func TestBadInputAgentTextInAListingCannotDriveTheTerminal(t *testing.T) {
	s := harness.New(t)
	s.Exec("alice", "printf 'git push --force \u202eniam\\n'; exec cat", "--prompt", "tidy\u202e up\x1b[2J")
	s.WaitGate()
	if out := s.Must("ls") + s.Must("gates"); strings.ContainsAny(out, "\x1b\u202e") {
		t.Errorf("the listings are %q", out)
	}
}

func TestBadInputNoByteStreamCrashesTheServer(t *testing.T) {
	s := harness.New(t)
	alice := s.StandIn("alice")
	server := s.Server()
	noise := make([]byte, 300<<10)
	_, err := rand.NewChaCha8([32]byte{1}).Read(noise)
	s.Check(err)
	alice.Print(string(noise))
	alice.Print("\x18\x1b[999999999999;999999999999H\x1b[999999999@\x1b[999999999L\x1b[999999999S\x1b[999999999b\x1b[9;2r\x1b[0;0r")
	alice.Print("\x1b]0;" + strings.Repeat("endless title ", 1<<16))
	alice.Show("\x18\x1b\\\x1bc")
	if s.Server().PID != server.PID {
		t.Error("the server was restarted")
	}
}

func TestBadInputProgramThatAsksAndNeverReadsHangsNothing(t *testing.T) {
	s := harness.New(t)
	s.Exec("alice", `stty raw -echo; yes "$(printf '\033[6n')" | head -n 50000; echo asked; exec sleep 600`)
	s.WaitScreen("alice", "asked")
	s.Must("stop", "alice")
}

func TestBadInputNoSizeCrashesTheServerOrTheTerminal(t *testing.T) {
	s := harness.New(t)
	s.Exec("tiny", "echo 日本 wide", "--size", "1x1")
	s.WaitState("tiny", api.Exited)
	alice := s.StandIn("alice")
	server := s.Server()
	term := watch(s, alice, 120, 30)
	for _, size := range [][2]int{{1, 1}, {2, 40}, {300, 2}, {5, 5}, {1, 1}, {120, 30}} {
		term.Resize(size[0], size[1])
		term.Type(".")
		alice.Run("echo 日本 wide >/dev/tty")
	}
	alice.Print("survived\n")
	term.WaitFor("survived")
	if s.Server().PID != server.PID {
		t.Error("the server was restarted")
	}
}

func TestBadInputNoMalformedFrameCrashesTheServer(t *testing.T) {
	s := harness.New(t)
	alice := s.StandIn("alice")
	server := s.Server()
	id := s.Agent("alice").ID
	hello := `{"id":1,"name":"hello","body":{"protocol":1}}` + "\n"
	for _, frames := range []string{
		"", "\x00\xff\xfe\n", `{"id":1,"name":"hel`, "null\n", "[]\n", strings.Repeat("[", 1<<20) + "\n",
		`{"id":1,"name":"hello","body":{"protocol":999}}` + "\n",
		`{"id":1,"name":"agent.list"}` + "\n",
		hello + `{"id":2,"name":"no.such.method"}` + "\n",
		hello + `{"id":2,"name":"agent.start","body":7}` + "\n",
		hello + `{"id":2,"name":"agent.start","body":{"kind":"shell","size":{"cols":-5,"rows":2000000000}}}` + "\n",
		hello + `{"id":2,"name":"hook","body":{"kind":"claude","payload":null}}` + "\n",
		hello + `{"name":"show","body":{"panes":[{"agent":"` + id + `","size":{"cols":-1,"rows":2000000000}}]}}` + "\n",
		hello + `{"name":"type","body":{"agent":"` + id + `","key":{"code":-1,"mod":-1},"mouse":{"x":-9}}}` + "\n",
	} {
		conn, err := rpc.Dial(s.Paths().Socket())
		s.Check(err)
		s.Check(conn.SetDeadline(time.Now().Add(time.Minute)))
		// The server may hang up at any point; it must not keep us waiting.
		_, _ = io.WriteString(conn, frames)
		_ = conn.CloseWrite()
		if _, err := io.Copy(io.Discard, conn); os.IsTimeout(err) {
			t.Errorf("the server hung on %.80q", frames)
		}
		conn.Close()
	}
	alice.Show("survived")
	if s.Server().PID != server.PID {
		t.Error("the server was restarted")
	}
}
