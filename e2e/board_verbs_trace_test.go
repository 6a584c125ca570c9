package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"conduit/e2e/harness"
)

// recordedFile returns a file of a session that was recorded from conductor-board 3.3.19.
func recordedFile(s *harness.Sandbox, name string) string {
	text, err := os.ReadFile(filepath.Join("testdata", "board-trace", name))
	s.Check(err)
	return string(text)
}

// fruitProject is a machine with no home, where conductor-board is a link to conduit.
func fruitProject(tb testing.TB) *harness.Sandbox {
	tb.Helper()
	s := harness.New(tb)
	s.Check(os.Symlink(s.Command("conduit").Path, filepath.Join(s.Home, "conductor-board")))
	s.Setenv("PATH", s.Home+":"+s.Getenv("PATH"))
	s.Setenv("HOME", "")
	s.Setenv("CONDUIT_HOME", "")
	s.Write(".conductor/workflow.json", recordedFile(s, "workflow.json"))
	s.Check(os.Mkdir(s.Path(".conductor/artifacts"), 0o755))
	return s
}

// decodeStable decodes a file without the fields that differ between runs, and without
// the digest that only Conduit writes.
func decodeStable(s *harness.Sandbox, text string) (value map[string]any) {
	for pattern, with := range map[string]string{
		`"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z(-\w{6})?"`: `"TIME"`,
		`("elapsed_ms"|"duration_seconds"): \d+`:            `$1: 0`,
		`"1:\d{13}"`:                                        `"1:TIME"`,
		`,\s*"receipt_sha256": "\w+"|"system": false,`:      ``,
	} {
		text = regexp.MustCompile(pattern).ReplaceAllString(text, with)
	}
	s.Check(json.Unmarshal([]byte(text), &value))
	return value
}

func TestBoardVerbsConductorBoardsTraceReplays(t *testing.T) {
	for name, left := range map[string]map[string]string{
		"A": {"run-a-knowledge.json": "knowledge.json", "run-a-summary.json": "runs/run-a/summary.json", "11-done.json": "runs/run-a/status.json"},
		"B": {"13-exhausted.json": "runs/run-b/status.json"},
	} {
		t.Run(name, func(t *testing.T) {
			s := fruitProject(t)
			same := func(recorded, path string) {
				t.Helper()
				if diff := cmp.Diff(decodeStable(s, recordedFile(s, recorded)), decodeStable(s, s.Read(".conductor/"+path))); diff != "" {
					t.Fatalf("%s differs from %s:\n%s", path, recorded, diff)
				}
			}
			_, run, _ := strings.Cut(recordedFile(s, "commands.txt"), "# Run "+name)
			run, _, _ = strings.Cut(run, "# Run")
			for _, line := range strings.Split(strings.TrimSpace(run), "\n")[1:] {
				fields := strings.Split(line, "\t")
				code := fields[0]
				command := fields[1]
				snapshot := fields[2]
				if result := s.Finish(s.Command("sh", "-c", command)); strconv.Itoa(result.Code) != code {
					t.Fatalf("%s should exit with %s: %s", command, code, result)
				}
				if snapshot != "-" {
					same(snapshot, "status.json")
				}
			}
			for recorded, path := range left {
				same(recorded, path)
			}
			if name != "A" {
				return
			}
			got, want := decodeStable(s, s.Read(".conductor/history/run-a_fruit-note.json")), decodeStable(s, recordedFile(s, "run-a-history.json"))
			for _, record := range []map[string]any{got, want} {
				snapshot := record["snapshot"].(map[string]any)
				for _, file := range []string{"workflowJson", "knowledgeJson"} {
					snapshot[file] = decodeStable(s, snapshot[file].(string))
				}
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("the history differs:\n%s", diff)
			}
			if kept := s.Read(".conductor/runs/run-a/artifacts/0-list-fruit.md"); kept != "apple\npear\nplum\n" {
				t.Errorf("the run kept the receipt as %q", kept)
			}
		})
	}
}
