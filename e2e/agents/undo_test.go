//go:build agents

package agents

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"conduit/e2e/fakemodel"
	"conduit/workspace/history/historytest"
)

func TestUndoRestoresWhatClaudeDestroyed(t *testing.T) {
	for command, preview := range map[string]string{
		"rm -rf src":       "9 files, 52 B; 7 exist nowhere else",
		"git reset --hard": "Loses uncommitted changes to 3 files",
		"git clean -fd":    "5 files, 34 B; 5 exist nowhere else", // with build/app.o
	} {
		t.Run(command, func(t *testing.T) {
			s := newTestEnv(t, fakemodel.On("clean up", fakemodel.Shell(command), fakemodel.Say("All tidy.")))
			if result := s.Finish(s.Command("sh", "-c", historytest.Work)); result.Code != 0 {
				t.Fatal(result)
			}
			s.claude("alice", bypass)
			before := historytest.Snapshot(t, s.Project, false)
			term := s.Attach(120, 40)
			s.Must("send", "alice", "clean up")
			term.WaitFor("alice wants to run", command, preview, "y approve")
			term.Keys("y")
			s.WaitScreen("alice", "All tidy.")
			if cmp.Equal(before, historytest.Snapshot(t, s.Project, false)) {
				t.Fatal("the command did not run")
			}
			s.Must("undo")
			if diff := cmp.Diff(before, historytest.Snapshot(t, s.Project, false)); diff != "" {
				t.Error(diff)
			}
		})
	}
}
