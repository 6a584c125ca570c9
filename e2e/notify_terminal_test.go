package e2e

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"

	"conduit/e2e/harness"
)

func TestNotifyTitleCountsWhatWaitsAndIsGivenBack(t *testing.T) {
	s := harness.New(t)
	alice := s.StandIn("alice")
	term := s.Terminal(100, 30, "sh", "-c", `printf '\033]2;mine\007'; conduit`)
	titled := func(title string) {
		t.Helper()
		s.Until("the title is "+title, func() bool { return term.Format("#{pane_title}") == title })
	}
	term.WaitFor("alice")
	alice.Print("$ rm -rf build\n")
	titled("(1) Conduit: alice")
	s.Must("reject", s.WaitGate().ID)
	titled("mine")

	s.StandIn("bob").Print("$ rm -rf dist\n")
	titled("(1) Conduit: bob")
	term.Keys("C-b", "d")
	term.WaitExit()
	titled("mine")
}

// A bare PTY stands for kitty, and records what tmux sends it.
func TestNotifyNoticeCrossesTmux(t *testing.T) {
	for name, setUp := range map[string]string{
		"passed through":       "set -g allow-passthrough on",
		"from a hidden window": "set -g allow-passthrough on ; new-window cat",
		"with passthrough off": "set -g allow-passthrough off",
	} {
		t.Run(name, func(t *testing.T) {
			s := harness.New(t)
			s.Needs("tmux")
			// The agent in front is bob, so the notice does not hang on the terminal's focus.
			alice := startStandIns(s, "bob", "alice")[1]
			tmux := func(words string) *exec.Cmd {
				return s.Command("tmux", append([]string{"-u", "-S", s.Root + "/tmux"}, strings.Fields(words)...)...)
			}
			window, err := pty.StartWithSize(tmux("new-session conduit attach bob"), &pty.Winsize{Cols: 100, Rows: 30})
			s.Check(err)
			record, err := os.Create(s.Root + "/sent")
			s.Check(err)
			var recording sync.WaitGroup
			recording.Go(func() { _, _ = io.Copy(record, window) }) // until tmux ends
			defer func() {
				s.Finish(tmux("kill-server"))
				recording.Wait()
				window.Close()
				record.Close()
			}()
			sent := func(texts ...string) string {
				t.Helper()
				s.Until(fmt.Sprintf("the terminal is sent %q", texts), func() bool { return harness.ContainsAll(s.Read(record.Name()), texts...) })
				return s.Read(record.Name())
			}

			sent(ansi.RequestNameVersion)
			fmt.Fprint(window, "\x1bP>|kitty(0.39.1)\x1b\\")
			sent("alice")
			s.Finish(tmux(setUp))
			alice.Print("$ rm -rf build; echo done\n")
			got := sent("\a", ":p=body;alice (shop) needs approval: rm -rf build\u037e echo done\x1b\\")
			if strings.Count(got, "(shop) needs approval") != 1 || strings.Contains(got, "Ptmux") {
				t.Errorf("the terminal was sent %q", got)
			}
		})
	}
}

func TestNotifyTestIsSentThroughTheTerminalByTheDoctor(t *testing.T) {
	s := harness.New(t)
	term := s.Terminal(200, 50, "sh", "-c", "read go; conduit doctor --notify")
	term.Tmux("set", "-g", "allow-passthrough", "off", ";", "pipe-pane", "cat >"+harness.Quote(s.Root+"/sent"))
	term.Keys("Enter")
	term.WaitFor("bell on, title on, desktop notices osc777", "allow-passthrough off", "sent a test", "no notify command")
	term.Shoot("doctor-notify")
	s.Until("the notice is sent", func() bool { return strings.Contains(s.Read(s.Root+"/sent"), "]777;notify;Conduit;this is a test") })
}
