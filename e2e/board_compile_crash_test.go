package e2e

import (
	"os/exec"
	"strings"
	"testing"

	"conduit/board/model/modeltest"
	"conduit/e2e/harness"
)

// withOpenInsight leaves an open insight that adds a card. The model applies it whenever
// asked, under a new title each time, so that applying it twice would show.
func withOpenInsight(t *testing.T) (*harness.Sandbox, *modeltest.Script) {
	s, script := skillAndComposer(t)
	s.Must("board", "compile", "--skill", "fruit/SKILL.md", "--out-dir", ".conductor")
	s.Write(".conductor/knowledge.json", `{"items":[{"id":"K-001","tag":"add","title":"Weigh","detail":"Weigh it.","status":"open"}]}`)
	script.Before("integration-add", `echo '{"changes":[{"type":"add_card","knowledge_ids":["K-001"],
		"card":{"title":"Weigh '$$'","instruction":"Weigh the fruit."},"requires":{"self":[0]}}]}'; exit`)
	script.Before("integration", `echo '{"dismissed":[{"id":"K-002","reason":"Too vague."}]}'; exit`)
	for _, role := range []string{"integration-checker", "integration-add-checker", "integration-add-quality"} {
		script.Set(role, modeltest.Pass)
	}
	return s, script
}

// wantInsightAppliedOnce adds an insight after the crash, and integrates again.
func wantInsightAppliedOnce(t *testing.T, s *harness.Sandbox) {
	t.Helper()
	s.Must("board", "suggest", "Be quick", "--scope", "this-conductor")
	s.Must("board", "integrate")
	s.Must("board", "validate")
	workflow := s.Read(".conductor/workflow.json")
	knowledge := s.Read(".conductor/knowledge.json")
	if strings.Count(workflow, "Weigh the fruit.") != 1 || !harness.ContainsAll(knowledge, "tier-3:add-card-2", "Too vague.") || s.Exists(".conductor/pending-apply.json") {
		t.Errorf("it ended with %s and %s", workflow, knowledge)
	}
}

func TestBoardIntegrateKilledWhileAskingAppliesOnce(t *testing.T) {
	for _, role := range []string{"integration-add-checker", "integration-add-quality", "integration-summary"} {
		t.Run(role, func(t *testing.T) {
			s, script := withOpenInsight(t)
			script.Before(role, "kill -9 $PPID")
			if r := s.Run("board", "integrate"); r.Code != -1 {
				t.Fatalf("it was not killed: %s", r)
			}
			script.Before(role, "")
			wantInsightAppliedOnce(t, s)
		})
	}
}

// strace sends SIGKILL as the process is about to replace or remove one file.
func TestBoardIntegrateKilledAtEachWriteAppliesOnce(t *testing.T) {
	strace, err := exec.LookPath("strace")
	if err != nil || exec.Command(strace, "true").Run() != nil {
		t.Skip("it needs strace, and leave to trace")
	}
	for _, point := range []string{
		"rename pending-apply.json", "rename workflow.json", "rename knowledge.json", "rename cards.json",
		"unlink pending-apply.json", "rename runs/next/integration-summary.json",
	} {
		t.Run(point, func(t *testing.T) {
			s, _ := withOpenInsight(t)
			call, file, _ := strings.Cut(point, " ")
			r := s.Finish(s.Command("sh", "-c", `exec "$@"`, "sh", strace, "-f", "-o", "/dev/null", "-P", s.Path(".conductor/"+file),
				"-e", "inject=/^"+call+":signal=KILL", "conduit", "board", "integrate", "--run-id", "next"))
			if r.Code != -1 || !strings.Contains(r.Stdout, "accepted K-001") {
				t.Fatalf("it was not killed while saving: %s", r)
			}
			wantInsightAppliedOnce(t, s)
		})
	}
}

func TestBoardIntegrateInsightAddedDuringIntegrationSurvives(t *testing.T) {
	s, script := withOpenInsight(t)
	script.Before("integration-add-quality", "conduit board suggest 'Be quick' --scope this-conductor >&2")
	s.Must("board", "integrate")
	workflow := s.Read(".conductor/workflow.json")
	knowledge := s.Read(".conductor/knowledge.json")
	if !harness.ContainsAll(workflow, "Weigh the fruit.", "Be quick") || !harness.ContainsAll(knowledge, `"applied"`, "Be quick", `"open"`) {
		t.Errorf("it ended with %s and %s", workflow, knowledge)
	}
}
