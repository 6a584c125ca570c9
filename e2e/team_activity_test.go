package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"conduit/e2e/harness"
	"conduit/internal/api"
)

func activity(s *harness.Sandbox, filter ...string) (lines []string) {
	for _, e := range harness.JSON[[]api.Activity](s, append([]string{"activity"}, filter...)...) {
		lines = append(lines, fmt.Sprint(e.Kind, " ", e.Agent, " ", e.Text))
	}
	return lines
}

// touchUntilSeen changes a file until that shows, since watching starts in the background.
func touchUntilSeen(s *harness.Sandbox, name string) {
	var touched time.Time
	s.Until(name+" shows in activity", func() bool {
		if time.Since(touched) > 3*time.Second {
			touched = time.Now()
			s.Write(name, touched.String())
		}
		return len(activity(s, "--kind", "file", name)) > 0
	})
}

func TestActivityTellsWhatHappened(t *testing.T) {
	s := harness.New(t)
	s.StandIn("alice").Print("Running: git push --force\n")
	s.Must("approve", s.WaitGate().ID)
	s.Must("stop", "alice")
	got := strings.Join(activity(s, "--since", "1h"), "\n")
	if !harness.ContainsAll(got, "start alice", "gate alice screen gate 1: git push --force", "decision alice gate 1 approved", "stop alice stopped") {
		t.Errorf("the activity is:\n%s", got)
	}
	s.Misused("the kinds are", "activity", "--kind", "gossip")
}

func TestActivityFollowOutlivesTheServer(t *testing.T) {
	s := harness.New(t)
	s.StandIn("alice")
	s.Start(s.Command("sh", "-c", "exec conduit activity --follow >"+harness.Quote(s.Root+"/followed")+" 2>&1"))
	s.Until("the start is printed", func() bool { return strings.Contains(s.Read(s.Root+"/followed"), "started") })
	s.Crash()
	s.Must("stop", "alice")
	s.Until("the stop is printed", func() bool { return strings.Contains(s.Read(s.Root+"/followed"), "stopped") })
	if followed := s.Read(s.Root + "/followed"); strings.Count(followed, "\n") != 2 {
		t.Errorf("it printed:\n%s", followed)
	}
}

func TestActivityFileChangesAreMergedAndHonourGitignore(t *testing.T) {
	s := harness.New(t)
	s.Write(".gitignore", "build/\n*.log\n")
	s.Write("build/old.o", "")
	s.Write("src/old.go", "")
	s.StandIn("alice")
	touchUntilSeen(s, "src/old.go")

	s.Write("build/new.o", "")
	s.Write("src/debug.log", "")
	for n := range 10_000 {
		dir := s.Path(fmt.Sprint("src/", n/100))
		s.Check(os.MkdirAll(dir, 0o700))
		s.Check(os.WriteFile(fmt.Sprint(dir, "/", n, ".go"), nil, 0o600))
	}
	s.Until("the burst shows", func() bool { return len(activity(s, "files changed")) > 0 })
	touchUntilSeen(s, "src/99/9999.go")
	events := activity(s, "--kind", "file")
	if all := strings.Join(events, "\n"); len(events) > 20 || strings.Contains(all, "build") || strings.Contains(all, "debug.log") {
		t.Errorf("the activity is:\n%s", all)
	}
}
