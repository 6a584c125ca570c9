//go:build agents

package agents

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"conduit/e2e/fakemodel"
	"conduit/e2e/harness"
)

// longAnswer is a list of 120 items, each streamed in three pieces at a model's pace.
func longAnswer(yield func(string) bool) {
	for i := range 120 {
		for _, piece := range []string{fmt.Sprintf("- Step %d reads `cart_%d.go`,", i, i*i), " finds **the total** again,", strings.Repeat(" and rounds it", 1+i%5) + ".\n"} {
			<-time.After(15 * time.Millisecond)
			if !yield(piece) {
				return
			}
		}
	}
	yield("\nThat is all.")
}

// BenchmarkStreamedAnswer counts the bytes that one answer costs a terminal of 200x50.
func BenchmarkStreamedAnswer(b *testing.B) {
	tmux, err := exec.LookPath("tmux")
	if err != nil {
		b.Fatal(err)
	}
	for _, c := range []cli{claude, codex} {
		for name, open := range map[string]func(testEnv, []string) *harness.TTY{
			"conduit": func(s testEnv, args []string) *harness.TTY {
				s.start(c.kind, "alice", args...)
				return s.TTY(200, 50, "attach", "alice")
			},
			"tmux": func(s testEnv, args []string) *harness.TTY {
				if c.kind == codex.kind {
					args = append(args, "--no-daemon")
				}
				socket := s.Path("tmux")
				s.t.Cleanup(func() { s.Finish(s.Command(tmux, "-S", socket, "kill-server")) })
				return s.TTYOf(200, 50, s.Command(tmux, append([]string{"-u", "-S", socket, "-T", "RGB", "new", c.kind}, args...)...))
			},
		} {
			b.Run(c.kind+"/"+name, func(b *testing.B) {
				s := newTestEnv(b, fakemodel.On("explain", fakemodel.Stream(longAnswer)))
				s.Setenv("COLORTERM", "truecolor")
				tty := open(s, c.setUp(s, promptsOff))
				tty.WaitFor(c.ready)
				tty.Type("explain the cart")
				tty.WaitFor("explain the cart")
				<-time.After(time.Second) // Codex takes a quick Enter for part of a paste
				before := tty.Written()
				tty.Type("\r")
				tty.WaitFor("That is all.")
				b.ReportMetric(float64(tty.Written()-before)/1000, "KB")
				b.ReportMetric(0, "ns/op")
			})
		}
	}
}
