package compile

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"conduit/board"
	"conduit/board/model"
	"conduit/board/model/modeltest"
)

const (
	pick     = `{"title":"Pick","instruction":"Pick fruit.","summary":"Picks."}`
	wash     = `{"title":"Wash","instruction":"Wash it.","summary":"Washes."}`
	sell     = `{"title":"Sell","instruction":"Sell it.","summary":"Sells."}`
	allCalls = "composer.1 checker.1 order-composer.1 order-checker.1 order-auditor.1"
)

type rig struct {
	*testing.T
	script  *modeltest.Script
	root    board.Root
	options Options
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newRig(t *testing.T, replies modeltest.Replies) *rig {
	t.Parallel()
	dir := t.TempDir()
	r := &rig{T: t, root: board.RootAt(dir + "/root"), script: modeltest.New(t, modeltest.Replies{
		"composer": "[" + pick + "," + wash + "," + sell + "]", "order-composer": `{"steps":[{"requires":[]},{"requires":[0]},{"requires":[1]}]}`,
		"checker": modeltest.Pass, "order-checker": modeltest.Pass, "order-auditor": modeltest.Pass,
	})}
	for name, text := range replies {
		r.script.Set(name, text)
	}
	r.options = Options{Skill: dir + "/fruit/SKILL.md", Model: r.script, CacheDir: dir + "/cache"}
	r.write(r.options.Skill, "---\ndescription: >\n  Sell clean\n  fruit.\n---\nPick, wash and sell.\n")
	return r
}

func (r *rig) write(path, text string) {
	r.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		r.Fatal(err)
	}
}

func (r *rig) compile(want bool) {
	r.Helper()
	if compiled, err := Compile(r.Context(), r.root, r.options, nil); err != nil || compiled != want {
		r.Fatalf("compiled: %v, %v", compiled, err)
	}
}

func (r *rig) wantPlan(want string) {
	r.Helper()
	var got []string
	for _, card := range must(board.ValidateFile(r.root.WorkflowPath)).Steps {
		got = append(got, fmt.Sprint(card.Instruction, card.Requires))
	}
	if strings.Join(got, " ") != want {
		r.Errorf("the plan is %q, want %q", got, want)
	}
}

func TestSkillBecomesAValidWorkflow(t *testing.T) {
	r := newRig(t, nil)
	r.compile(true)
	r.script.WantCalls(allCalls)
	r.wantPlan("Pick fruit.[] Wash it.[0] Sell it.[1]")
	if w := must(r.root.ReadWorkflow()); w.Name != "fruit" || w.Description != "Sell clean fruit." {
		t.Errorf("it is %q: %q", w.Name, w.Description)
	}
	if err := board.ValidateCards(must(r.root.ReadCards())); err != nil {
		t.Error(err)
	}
	if s := must(r.root.Progress(board.Compiling).ReadStatus()); s.State != board.Done {
		t.Errorf("the progress board is %s", s.State)
	}
}

func TestCardsWithProblemsAreRepairedWithoutAChecker(t *testing.T) {
	r := newRig(t, modeltest.Replies{
		"composer.1": `{"cards":[{"title":"A","instruction":"a","gate":"x"},{"title":"A","instruction":" ","summary":"s"}]}`,
		"composer.2": "Sorry.",
	})
	r.compile(true)
	r.script.WantCalls("composer.1 composer.2 composer.3 checker.3 order-composer.1 order-checker.1 order-auditor.1")
	r.script.WantPrompt("composer.3", `unknown field "gate"`, "card 0 has no summary", "same title", "has no instruction", "holds no JSON", "<rejected_draft>")
	if step := must(r.root.Progress(board.Compiling).ReadStatus()).Steps["0"]; step.Attempt != 3 {
		t.Errorf("the board shows attempt %d", step.Attempt)
	}
}

func TestApprovedCardsSurviveARepair(t *testing.T) {
	better := strings.Replace(sell, "Sell it.", "Sell it dear.", 1)
	for name, draft := range map[string]string{
		"rewritten": strings.Replace(pick, "fruit", "rocks", 1) + "," + wash + "," + better,
		"renamed":   strings.ReplaceAll(pick, "Pick", "Steal") + "," + wash + "," + better,
		"dropped":   better,
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, modeltest.Replies{
				"checker.1":  `{"verdict":"FAIL","feedback":"Name a price.","passed":[{"card":1,"title":"Pick"},{"card":1}]}`,
				"composer.2": "[" + draft + "]",
			})
			r.compile(true)
			r.script.WantPrompt("composer.2", "Name a price.", "<locked_cards>\nPick\nWash\n")
			r.wantPlan("Pick fruit.[] Wash it.[0] Sell it dear.[1]")
		})
	}
}

func TestBlockingIssueFreesALockedCard(t *testing.T) {
	r := newRig(t, modeltest.Replies{
		"checker.1":  `{"verdict":"FAIL","passed":[{"card":0}]}`,
		"checker.2":  `{"verdict":"FAIL","blocking_issues":[{"card":0,"problem":"which fruit?"}]}`,
		"composer.3": "[" + strings.Replace(pick, "fruit", "figs", 1) + "," + wash + "," + sell + "]",
	})
	r.compile(true)
	r.wantPlan("Pick figs.[] Wash it.[0] Sell it.[1]")
}

func TestOrderIsRepairedWithItsApprovedEdges(t *testing.T) {
	r := newRig(t, modeltest.Replies{
		"order-composer.1": `{"steps":[{"requires":[]}]}`,
		"order-composer.2": `{"steps":[{"requires":[1]},{"requires":[0]},{"requires":[7]}]}`,
		"order-checker.3":  `{"verdict":"FAIL","approved_edges":[{"from":0,"to":1},{"from":2,"to":1},{"from":0,"to":9}]}`,
		"order-composer.4": `{"steps":[{"requires":[]},{},{"requires":[0,0]}]}`,
	})
	r.compile(true)
	r.script.WantPrompt("order-composer.2", "has 1 entries, and there are 3 cards")
	r.script.WantPrompt("order-composer.3", "a cycle", "requires 7")
	r.wantPlan("Pick fruit.[] Wash it.[0] Sell it.[0 1]")
}

func TestAuditOverrulesTheChecker(t *testing.T) {
	r := newRig(t, modeltest.Replies{
		"order-checker.1":  `{"verdict":"FAIL","approved_edges":[{"from":0,"to":1}]}`,
		"order-auditor.2":  `{"verdict":"FAIL","feedback":"Wash first."}`,
		"order-composer.3": `{"steps":[{"requires":[1]},{"requires":[]},{"requires":[0]}]}`,
	})
	r.compile(true)
	r.script.WantPrompt("order-composer.3", "The audit found: Wash first.")
	r.wantPlan("Pick fruit.[1] Wash it.[] Sell it.[0]")
}

func TestCompileFailureKeepsThePlanAndIsShown(t *testing.T) {
	r := newRig(t, nil)
	r.compile(true)
	r.script.Set("composer", "["+sell+"]")
	r.script.Set("checker", `{"verdict":"FAIL","feedback":"Too few."}`)
	for want, m := range map[string]model.Model{"attempt 15: Too few.": r.script, "there is no model": nil} {
		r.options.Force = true
		r.options.Model = m
		_, err := Compile(t.Context(), r.root, r.options, nil)
		s := must(r.root.Progress(board.Compiling).ReadStatus())
		if err == nil || !strings.Contains(err.Error(), want) || s.State != board.Failed || !strings.Contains(s.FailedReason, want) {
			t.Errorf("got %v, and a board that is %s: %s", err, s.State, s.FailedReason)
		}
		r.wantPlan("Pick fruit.[] Wash it.[0] Sell it.[1]")
	}
}

func TestCacheIsForOneSkillNameAndModel(t *testing.T) {
	r := newRig(t, nil)
	again := func(calls string) {
		t.Helper()
		r.root = board.RootAt(t.TempDir())
		r.compile(true)
		r.script.WantCalls(calls)
	}
	r.options.NoCache = true
	again(allCalls)
	r.options.NoCache = false
	again(allCalls)
	again("")
	r.wantPlan("Pick fruit.[] Wash it.[0] Sell it.[1]")
	r.write(r.options.Skill, "\ufeff"+strings.ReplaceAll(must(ReadSkill(r.options.Skill)).Text, "\n", "\r\n"))
	again("")
	r.write(must(filepath.Glob(r.options.CacheDir + "/*/plan.json"))[0], `{"steps":[`)
	again(allCalls)
	r.options.Name = "other"
	again(allCalls)
	r.options.Model = otherModel{r.script}
	again(allCalls)
	r.options.Force = true
	again(allCalls)
}

type otherModel struct{ model.Model }

func (otherModel) Identity() string { return "other" }

func TestRecompileKeepsIntegratedEditsOrReopensInsights(t *testing.T) {
	r := newRig(t, nil)
	r.compile(true)
	w := must(r.root.ReadWorkflow())
	w.Steps[0].Instruction = "Pick ripe fruit."
	w.MaxConcurrency = 2
	w.Unknown = board.Raw(`{"mine":1}`)
	if err := r.root.Begin(w); err != nil {
		t.Fatal(err)
	}
	r.write(r.root.Path("knowledge.json"), `{"items":[{"id":"K-001","status":"applied","applied_in":"a"},{"id":"K-002","status":"dismissed"}]}`)
	r.compile(false)
	r.wantPlan("Pick ripe fruit.[] Wash it.[0] Sell it.[1]")

	r.write(r.options.Skill, "Pick, wash, sell.")
	r.compile(true)
	if open := must(r.root.ReadKnowledge()).Open(); len(open) != 1 || open[0].ID != "K-001" || open[0].AppliedIn != "" {
		t.Errorf("open: %+v", open)
	}
	if w := must(r.root.ReadWorkflow()); w.MaxConcurrency != 2 || !strings.Contains(string(w.Unknown), "mine") {
		t.Errorf("settings were lost: %+v", w)
	}
	if _, err := r.root.ReadStatus(); !errors.Is(err, os.ErrNotExist) || len(must(r.root.History())) != 1 {
		t.Errorf("the old plan's run is not in history alone: %v", err)
	}
}

func TestIfNeededCompilesOnlyAChangedSkill(t *testing.T) {
	r := newRig(t, nil)
	needed := func(skillAge time.Duration, want bool) {
		t.Helper()
		if err := os.Chtimes(r.options.Skill, time.Time{}, time.Now().Add(-skillAge)); err != nil {
			t.Fatal(err)
		}
		if got := must(IfNeeded(t.Context(), r.root, r.options, nil)); got != want {
			t.Errorf("compiled: %v", got)
		}
	}
	r.write(r.root.WorkflowPath, "{}") // written by hand, so only its time is known
	needed(time.Hour, false)
	needed(-time.Hour, true)
	needed(-time.Hour, false)
	r.write(r.options.Skill, "Something else.")
	needed(time.Hour, true)
}
