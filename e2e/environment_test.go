package e2e

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"conduit/e2e/harness"
	"conduit/internal/api"
	"conduit/internal/rpc"
)

func TestEnvironmentPaneDoesNotInheritTheOuterTerminalsIdentity(t *testing.T) {
	s := harness.New(t)
	for _, name := range []string{"TMUX", "TMUX_PANE", "TERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "KITTY_WINDOW_ID", "COLUMNS", "LINES"} {
		s.Setenv(name, "outer-terminal")
	}
	alice := s.StandIn("alice")
	for line := range strings.Lines(alice.Run("env").Stdout) {
		if strings.Contains(line, "outer-terminal") {
			t.Errorf("alice inherited %s", line)
		}
	}
	s.Needs("tput")
	if result := alice.Run("tput colors"); result.Stdout != "256\n" {
		t.Errorf("the pane's TERM is not a known one with colour: %s", result)
	}
}

func TestEnvironmentOldPaneReachesTheSSHAgentOfTheNewConnection(t *testing.T) {
	s := harness.New(t)
	login := func(name string) io.Closer {
		s.Setenv("SSH_AUTH_SOCK", filepath.Join(s.Root, name))
		socket, err := rpc.Listen(s.Getenv("SSH_AUTH_SOCK"))
		s.Check(err)
		return socket
	}
	first := login("first.sock")
	alice := s.StandIn("alice")
	first.Close()
	s.Check(os.Remove(s.Getenv("SSH_AUTH_SOCK")))

	defer login("second.sock").Close()
	watch(s, alice, 120, 30)
	if result := alice.Run(`test "$SSH_AUTH_SOCK" -ef ` + harness.Quote(s.Getenv("SSH_AUTH_SOCK"))); result.Code != 0 {
		t.Errorf("alice's SSH_AUTH_SOCK does not lead to the new socket: %s", alice.Run(`ls -l "$SSH_AUTH_SOCK"`))
	}
}

func TestEnvironmentPaneInheritsNoFileAndNoIgnoredSignal(t *testing.T) {
	s := harness.New(t)
	s.NeedsLinux()
	// The server starts as it might from a script: with a file open, under nohup.
	if result := s.Finish(s.Command("sh", "-c", "nohup conduit new shell 9<README.md")); result.Code != 0 {
		t.Fatal(result)
	}
	s.Must("new", "exec", "--name", "files", "--", "ls", "/proc/self/fd")
	s.Must("new", "exec", "--name", "signals", "--", "grep", "-E", "Sig(Ign|Blk)", "/proc/self/status")
	s.WaitState("files", api.Exited)
	// The fourth is the directory that ls is reading.
	if files := strings.Fields(s.Screen("files")); !slices.Equal(files, []string{"0", "1", "2", "3"}) {
		t.Errorf("open files: %v", files)
	}
	s.WaitState("signals", api.Exited)
	var blocked, ignored uint64
	_, err := fmt.Sscanf(s.Screen("signals"), "SigBlk: %x\nSigIgn: %x", &blocked, &ignored)
	const standard = 1<<31 - 1 // the next two are the C library's own, and make ignores them
	if err != nil || (blocked|ignored)&standard != 0 {
		t.Errorf("signal masks: %v\n%s", err, s.Screen("signals"))
	}
}
