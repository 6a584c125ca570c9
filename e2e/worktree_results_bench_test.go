package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"conduit/e2e/harness"
	"conduit/internal/api"
)

// BenchmarkResultsOfTwentyWorktrees times a key's echo at rest, and while a new commit on
// the target has all 20 worktrees of 50,000 files measured again. It then counts wake-ups.
func BenchmarkResultsOfTwentyWorktrees(b *testing.B) {
	const worktrees, folders, filesEach = 20, 500, 100
	s := harness.New(b)
	s.NeedsLinux()
	for i := range folders * filesEach {
		s.Write(fmt.Sprintf("src/%d/%d", i/filesEach, i), "")
	}
	git := func(script string) {
		if result := s.Finish(s.Command("sh", "-ec", script)); result.Code != 0 {
			b.Fatal(result)
		}
	}
	git("git config gc.auto 0; git add .; git commit -qm Files")
	for i := range worktrees {
		s.Exec(fmt.Sprint("a", i), "echo $$ >README.md; exec cat", "--worktree")
	}
	every := func(holds func(api.Agent) bool) bool {
		return !slices.ContainsFunc(s.Agents(), func(a api.Agent) bool { return a.Target != "" && !holds(a) })
	}
	s.Until("all are in conflict", func() bool { return every(func(a api.Agent) bool { return len(a.Conflicts) == worktrees-1 }) })
	s.Must("new", "shell", "--name", "typist", "--", "-c", "stty raw -echo; echo ready; exec cat")
	tty := s.TTY(200, 50, "attach", "typist")
	tty.WaitFor("ready")
	screens := make(chan string, 1000)
	tty.Observe(func(screen string) { screens <- screen })
	typed := 0
	echo := func(keys int) (took []time.Duration) {
		for range keys {
			<-time.After(25 * time.Millisecond)
			typed++
			began := time.Now()
			tty.Type("ж")
			for strings.Count(<-screens, "ж") < typed {
				continue
			}
			took = append(took, time.Since(began))
		}
		slices.Sort(took)
		return took
	}
	server := harness.Process(s.Server().PID)
	wakeUpsIn := func(span time.Duration) int {
		before := server.WakeUps()
		<-time.After(span)
		return server.WakeUps() - before
	}
	s.Until("the server is at rest", func() bool { return wakeUpsIn(2*time.Second) == 0 })

	for b.Loop() {
		atRest := echo(100)
		git("echo $$ >README.md; git commit -qam Mine")
		measuring := echo(100)
		s.Until("all conflict with main", func() bool { return every(func(a api.Agent) bool { return a.TargetConflict }) })
		for name, took := range map[string][]time.Duration{"rest": atRest, "busy": measuring} {
			b.ReportMetric(took[50].Seconds()*1000, name+"-median-ms")
			b.ReportMetric(took[95].Seconds()*1000, name+"-p95-ms")
		}
	}
	s.Until("the server is at rest", func() bool { return wakeUpsIn(2*time.Second) == 0 })
	b.ReportMetric(float64(wakeUpsIn(5*time.Second)), "idle-wake-ups")
	b.ReportMetric(0, "ns/op")
}
