package screen

import (
	"fmt"
	"strings"
	"testing"

	"conduit/gate/rules"
)

const risky = "Running: rm -rf build"

// pane drives a Watcher, and checks how many findings each step raises. A
// screen is lines joined by "|"; the cursor is on the last.
type pane struct {
	*Watcher
	t *testing.T
}

func newPane(t *testing.T) pane { return pane{NewWatcher(rules.Place{Dir: "/p"}), t} }

func (p pane) scan(screen string, want int) {
	p.t.Helper()
	p.check(p.Scan, screen, want)
}

func (p pane) settle(screen string, want int) {
	p.t.Helper()
	p.check(p.Settle, screen, want)
}

func (p pane) check(look func([]string, int) []Finding, screen string, want int) {
	p.t.Helper()
	lines := strings.Split(screen, "|")
	if got := look(lines, len(lines)-1); len(got) != want {
		p.t.Fatalf("%q raised %d, want %d: %+v", screen, len(got), want, got)
	}
}

func (p pane) scroll(lines ...string) {
	for _, line := range lines {
		p.Scrolled([]byte(line))
	}
}

func TestFindingOutlivesTheScrolledSlice(t *testing.T) {
	w := NewWatcher(rules.Place{})
	line := []byte(risky)
	w.Scrolled(line)
	clear(line)
	got := w.Scan(nil, 0)
	if len(got) != 1 || got[0].Line != risky || got[0].Command != "rm -rf build" || got[0].Verdict.Rule != "filesystem.rm-recursive" {
		t.Errorf("got %+v", got)
	}
}

func TestCursorLineWaitsForSettle(t *testing.T) {
	p := newPane(t)
	p.scan("rm -rf /", 0)
	p.settle("rm -rf /tmp/x", 0)
	p.scan(risky, 0)
	p.settle(risky, 1)
	p.scan(risky+"|", 0)
}

func TestRedrawRaisesNothing(t *testing.T) {
	p := newPane(t)
	p.scan("⠋ "+risky+" (1s)|", 1)
	p.scan("⠙ "+risky+" (2s)|", 0)
	p.scan("|", 0)
	p.scan("Running: rm -r", 0)
	p.scan("moved|"+risky+"|", 0)
	p.scan(risky+" dist|", 0) // still streaming in
	p.settle(risky+"|dist|", 0)
}

func TestSecondOccurrenceRaises(t *testing.T) {
	p := newPane(t)
	p.scan(risky+"|", 1)
	p.scan(risky+"|"+risky+"|", 1)
	p.settle("|", 0)
	p.scan(risky+"|", 1)
	p.scroll(risky)
	p.scan(risky+"|", 1) // the screen looks the same, but has moved on
	p.scroll(risky, "noise", risky, risky)
	p.scan("|", 2)
}

func TestHistoryShownAgainRaisesNothing(t *testing.T) {
	p := newPane(t)
	p.scroll(risky)
	p.settle("top|", 1)
	p.scan(risky+"|top|", 0) // the pane grew
	p.scroll(risky)
	p.settle("top|", 0)
	p.Cleared()
	p.scan("|", 0)
	p.scroll(risky)
	p.settle("top|", 0)
	p.scan("top|"+risky+"|", 1)
}

func TestPrime(t *testing.T) {
	p := newPane(t)
	p.scroll(risky)
	p.Prime([]string{risky})
	p.settle(risky, 0)
	p.scan(risky+"|"+risky+"|", 1)
}

func TestEchoOfASentence(t *testing.T) {
	const typed = "please run rm -rf build for me"
	for screen, want := range map[string]int{
		"> " + typed + "|you said: " + typed + "|":  0,
		"│ > please run │|│ rm -rf build for me │|": 0,
		"> please run rm -rf|  build for me|":       0,
		"> " + typed + "|" + risky + "|":            1,
		"> " + typed + "|$ rm -rf build|":           1,
		"> " + typed + "|rm -rf build|":             1,
		"Sure, I will run rm -rf build for you|":    1,
	} {
		p := newPane(t)
		p.Ignore(typed)
		p.settle("|", 0)
		p.scan(screen, want)
		p.settle(screen, 0)
		p.scroll(strings.Split(screen, "|")...)
		p.scan("|", 0)
	}
}

func TestEchoOfABareCommandExpires(t *testing.T) {
	p := newPane(t)
	p.Ignore("rm -rf build")
	p.settle("me@box:~$", 0)
	p.scan("me@box:~$ rm -rf build|got: rm -rf build|", 0)
	p.scan("me@box:~$ rm -rf build|"+risky+"|", 1)
	p.settle("me@box:~$ rm -rf build|", 0)
	p.settle("me@box:~$ rm -rf build|", 0)
	p.scan("me@box:~$ rm -rf build|$ rm -rf build|", 1)
}

func TestDraftRaisesNothing(t *testing.T) {
	p := newPane(t)
	p.Typing("why git reset --hard HEAD")
	p.settle("> why git reset --hard|status", 0) // the echo lags
	p.Typing("")
	p.scan("> why git reset --hard HEAD|status", 0) // and so does erasing it
	p.settle(">|status", 0)
	p.scan("why git reset --hard HEAD|", 1)
}

func logLines() [][]byte {
	formats := []string{
		"2026-01-02T10:00:%02d INFO go: downloading example.com/shop/api v1.2.3 (update available)",
		"error: could not find module %d in the cache; will update and retry after shutdown of the pool",
		"ok  	shop/internal/git/worktree%d	0.012s	coverage: 81.4%% of statements",
		"[worker-%d] DELETE /api/items 204, truncate body, drop connection, npm run build done",
	}
	lines := make([][]byte, 1000)
	for i := range lines {
		lines[i] = fmt.Appendf(nil, formats[i%len(formats)], i)
	}
	return lines
}

func TestOrdinaryOutputAllocatesNothing(t *testing.T) {
	w := NewWatcher(rules.Place{})
	lines := logLines()
	screen := []string{"go vet", "ok", ""}
	allocs := testing.AllocsPerRun(3, func() {
		for _, line := range lines {
			w.Scrolled(line)
		}
		w.Scan(screen, 2)
	})
	if allocs != 0 {
		t.Errorf("%v allocations", allocs)
	}
}

func BenchmarkScroll200kLines(b *testing.B) {
	for name, lines := range map[string][][]byte{
		"plain":       {[]byte("[1234/9000] Compiling src/billing/invoice_test.c ... ok (12 ms)")},
		"near-misses": logLines(),
	} {
		b.Run(name, func(b *testing.B) {
			w := NewWatcher(rules.Place{})
			for b.Loop() {
				for i := range 200_000 {
					w.Scrolled(lines[i%len(lines)])
				}
			}
		})
	}
}

func BenchmarkScanUnchanged(b *testing.B) {
	w := NewWatcher(rules.Place{})
	screen := []string{risky}
	for _, line := range logLines()[:49] {
		screen = append(screen, string(line))
	}
	for b.Loop() {
		w.Scan(screen, 49)
	}
}

func FuzzScreen(f *testing.F) {
	f.Add("│ > please run │\n│ rm -rf build │\nDo you want to proceed?\n❯ 1. Yes\n  2. No", "please run rm -rf build", 2)
	f.Add("rm -rf a\nRun shell command? (Y)es/(N)o [Yes]:", "", 1)
	f.Fuzz(func(t *testing.T, text, typed string, cursor int) {
		w := NewWatcher(rules.Place{})
		lines := strings.Split(text, "\n")
		w.Ignore(typed)
		w.Settle(lines, cursor)
		if again := w.Scan(lines, cursor); len(again) > 0 {
			t.Errorf("the same screen raised %+v", again)
		}
		if p, ok := FindPrompt(lines, cursor); ok && (len(p.Yes) == 0 || len(p.No) == 0) {
			t.Errorf("%+v cannot be answered", p)
		}
	})
}
