package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"conduit/e2e/harness"
)

// replacedCopies returns the text of every copy whose path under a replaced/TIME folder matches.
func replacedCopies(s *harness.Sandbox, pattern string) string {
	paths, err := filepath.Glob(s.Path(".conductor/replaced/*/" + pattern))
	s.Check(err)
	var all strings.Builder
	for _, path := range paths {
		all.WriteString(s.Read(path))
	}
	return all.String()
}

func editFile(s *harness.Sandbox, path, from, to string) {
	s.Write(path, strings.Replace(s.Read(path), from, to, 1))
}

func TestBoardRecompileKeepsEditedCards(t *testing.T) {
	s, script := skillAndComposer(t)
	const workflow = ".conductor/fruit/workflow.json"
	s.Must("board", "compile", "--skill", "fruit/SKILL.md")
	editFile(s, workflow, "Count it.", "Count it by the dozen.")

	s.Write("fruit/SKILL.md", "# Fruit note\nList citrus fruit, then count it.\n")
	script.Set("composer", `[{"title":"List","instruction":"List citrus fruit.","summary":"A list."},{"title":"Count","instruction":"Count it.","summary":"A count."}]`)
	said := s.Must("board", "compile", "--skill", "fruit/SKILL.md")
	if plan := s.Read(workflow); !harness.ContainsAll(plan, "List citrus fruit.", "Count it by the dozen.") || !strings.Contains(said, `Kept your edits to "Count"`) {
		t.Errorf("it said:\n%s\nand left:\n%s", said, plan)
	}
	s.Must("board", "validate", workflow)
	s.Must("board", "cards", ".conductor/fruit/cards.json")
}

func TestBoardKeepsACopyOfEachPlanThatItReplaces(t *testing.T) {
	s, _ := skillAndComposer(t)
	s.Must("board", "init")
	editFile(s, ".conductor/workflow.json", "Step 1", "Before init")
	s.Must("board", "init", "--force")
	editFile(s, ".conductor/workflow.json", "Step 1", "Before order")
	s.Write(".conductor/cards.json", `[{"title":"Before decompose","instruction":"Mine."}]`)
	s.Must("board", "decompose", "--skill", "fruit/SKILL.md")
	s.Must("board", "order")

	s.Write(".conductor/pending-apply.json", `{"workflow":`+s.Read(".conductor/workflow.json")+`,"knowledge":{"items":[]}}`)
	editFile(s, ".conductor/workflow.json", "List fruit.", "After a crash")
	s.Must("board", "status-init")

	if copies := replacedCopies(s, "*.json"); !harness.ContainsAll(copies, "Before init", "Before order", "Before decompose", "After a crash") {
		t.Errorf("the copies hold:\n%s", copies)
	}
}

func TestBoardKeepsACopyOfEachRunThatItReplaces(t *testing.T) {
	s := harness.New(t)
	s.Must("board", "init", "--steps", "1")
	s.Must("board", "status-init")
	s.Must("board", "comment", "0", "Unfinished thought")
	for _, receipt := range []string{"First result", "Second result"} {
		s.Must("board", "status-init", "--run-id", "nightly")
		s.Must("board", "step", "0", "running")
		s.Write(".conductor/artifacts/0-step-1.md", receipt)
		s.Must("board", "gate-result", "0", "--passed", "--evidence", "PASS it is there.")
		s.Must("board", "complete", "0")
	}
	copies := replacedCopies(s, "status.json") + replacedCopies(s, "nightly/artifacts/*")
	if !harness.ContainsAll(copies, "Unfinished thought", "First result") {
		t.Errorf("the copies hold:\n%s", copies)
	}
}
