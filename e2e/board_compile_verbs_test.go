package e2e

import (
	"strings"
	"syscall"
	"testing"

	"conduit/board/model/modeltest"
	"conduit/e2e/harness"
)

// skillAndComposer gives a sandbox a skill, and a model that makes two cards of it.
func skillAndComposer(t *testing.T) (*harness.Sandbox, *modeltest.Script) {
	s := harness.New(t)
	s.Write("fruit/SKILL.md", "# Fruit note\nList fruit, then count it.\n")
	script := modeltest.New(t, modeltest.Replies{
		"composer": "Here they are:\n```json\n" + `{"cards":[{"title":"List","instruction":"List fruit.","summary":"A list."},
			{"title":"Count","instruction":"Count it.","summary":"A count."}]}` + "\n```",
		"order-composer": `{"steps":[{"requires":[]},{"requires":[0]}]}`,
		"checker":        modeltest.Pass, "order-checker": modeltest.Pass, "order-auditor": modeltest.Pass,
	})
	s.Setenv("CONDUCTOR_DECOMPOSE_COMMAND", script.Command)
	return s, script
}

func TestBoardCompileRunsOnceForASkill(t *testing.T) {
	s, script := skillAndComposer(t)
	s.Must("board", "compile", "--skill", "fruit/SKILL.md")
	script.WantCalls("composer.1 checker.1 order-composer.1 order-checker.1 order-auditor.1")
	s.Must("board", "validate", ".conductor/fruit/workflow.json")
	s.Must("board", "cards", ".conductor/fruit/cards.json")

	again := s.Must("board", "compile", "--skill", "fruit/SKILL.md")
	elsewhere := s.Must("board", "compile", "--skill", "fruit/SKILL.md", "--out-dir", "copy")
	script.WantCalls("")
	if !strings.Contains(again, "up to date") || !strings.Contains(elsewhere, "from the cache") || !s.Exists(s.Home+"/.conductor/cache/skills") {
		t.Errorf("again: %s\nelsewhere: %s", again, elsewhere)
	}
}

func TestBoardCompileNeedsAModelAndASkill(t *testing.T) {
	s, _ := skillAndComposer(t)
	s.Setenv("CONDUCTOR_DECOMPOSE_COMMAND", "")
	s.Write("empty.md", "\n")
	s.Refuses("there is no model", "board", "compile", "--skill", "fruit/SKILL.md")
	s.Refuses("there is no model", "board", "decompose", "--skill", "fruit/SKILL.md")
	s.Refuses("is empty", "board", "compile", "--skill", "empty.md")
	s.Refuses("not a file", "board", "compile", "--skill", "fruit")
	s.Refuses("--max-attempts", "board", "order", "--max-attempts", "0")
	if s.Exists(".conductor/fruit/workflow.json") || s.Exists(".conductor/cards.json") {
		t.Error("a plan was made up")
	}
}

func TestBoardCompileRejectedCardsAreWrittenAndCanBeResumed(t *testing.T) {
	s, script := skillAndComposer(t)
	script.Set("checker.1", `{"verdict":"FAIL","feedback":"Say how many."}`)
	s.Refuses("Say how many.", "board", "decompose", "--skill", "fruit/SKILL.md", "--max-attempts", "1")
	s.Must("board", "cards", ".conductor/cards.json")
	for range 2 { // the second finds nothing to resume
		s.Must("board", "decompose", "--skill", "fruit/SKILL.md", "--resume")
	}
	script.WantCalls("composer.1 checker.1 composer.2 checker.2")
	script.WantPrompt("composer.2", "Say how many.", "Count it.")

	script.Set("order-auditor", `{"verdict":"FAIL","feedback":"They race."}`)
	s.Refuses("They race.", "board", "order", "--name", "note", "--max-attempts", "1")
	if said := s.Must("board", "validate"); !strings.Contains(said, "note, 2 cards") || !strings.Contains(s.Read(".conductor/order-check.json"), "They race.") {
		t.Errorf("validate said: %s", said)
	}
}

func TestBoardCompileInterruptEndsTheModel(t *testing.T) {
	s, script := skillAndComposer(t)
	s.NeedsLinux()
	script.Before("checker", "echo $PPID >asker; sleep 600 & echo $! >thinker; wait")
	wait := s.Start(s.Command("conduit", "board", "compile", "--skill", "fruit/SKILL.md"))
	thinker := s.WaitPID("thinker")
	s.WaitPID("asker").Signal(syscall.SIGINT)
	if r := wait(); r.Code != 1 || !strings.Contains(s.Read(".conductor/fruit/compile.status.json"), `"status": "failed"`) {
		t.Errorf("it ended with %s", r)
	}
	s.Until("the model's child has ended", func() bool { return !thinker.Alive() })
}

func TestBoardCompileDoneCardTeachesOnceAndGetsItsLines(t *testing.T) {
	s, script := skillAndComposer(t)
	const root = ".conductor/fruit/"
	s.Must("board", "compile", "--skill", "fruit/SKILL.md")
	s.Write(root+"status.json", `{"workflow":"fruit","run_id":"a","status":"running","mine":1,"steps":{"0":{"status":"done",
		"heartbeat":[{"note":"The list was in fruit.txt."}],"gate_detail":[{"passed":true,"summary":"Listed th…","made_summary":"Three fruits."}]}}}`)
	script.Set("post-card-learning", `{"insight":true,"detail":"Read fruit.txt."}`)
	script.Set("verdict-normalizer", `{"summary":"Listed three.","made":"Other words.","checked":"There are three."}`)
	script.Set("calls", "")

	for _, card := range []string{"0", "0", "1"} {
		s.Must("board", "learn-card", card, "--path", root+"status.json", "--workflow", root+"workflow.json")
	}
	script.WantCalls("post-card-learning.1")
	script.WantPrompt("post-card-learning.1", "List fruit.", "The list was in fruit.txt.")
	if k := s.Read(root + "knowledge.json"); !harness.ContainsAll(k, "Read fruit.txt.", `"tag": "efficiency"`, `"status": "open"`) {
		t.Errorf("the knowledge is %s", k)
	}

	before := s.Read(root + "status.json")
	if said := s.Must("board", "backfill-summaries", root+"status.json", "--dry-run"); !strings.Contains(said, "Listed three.") || s.Read(root+"status.json") != before {
		t.Errorf("a dry run said %q, and left %s", said, s.Read(root+"status.json"))
	}
	s.Must("board", "backfill-summaries", root+"status.json")
	if after := s.Read(root + "status.json"); !harness.ContainsAll(after, "Listed three.", "Three fruits.", "There are three.", `"mine"`) {
		t.Errorf("the status is %s", after)
	}
}
