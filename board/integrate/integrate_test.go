package integrate

import (
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"

	"conduit/board"
	"conduit/board/model/modeltest"
	"conduit/board/shaping"
)

const (
	workflow = `{"conductor":"3.0.0","name":"fruit","description":"Sell fruit.","mine":1,"steps":[
		{"id":"pick","title":"Pick","instruction":"Pick.","requires":[],"colour":"red"},
		{"title":"Wash","instruction":"Wash.","requires":["pick"]},
		{"title":"Sell","instruction":"Sell.","requires":["pick"]}]}`
	cards = `[{"title":"Pick","instruction":"Pick."},{"title":"Wash","instruction":"Wash."},{"title":"Sell","instruction":"Sell."}]`

	ripe = `{"type":"edit_instruction","knowledge_ids":["K-1"],"card":0,"new_instruction":"Pick ripe."}`
	fail = `{"verdict":"FAIL","feedback":"Not so."}`
)

func changes(each ...string) string { return `{"changes":[` + strings.Join(each, ",") + `]}` }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type rig struct {
	*testing.T
	script *modeltest.Script
	root   board.Root
}

// newRig has an open insight for each tag, numbered K-1 onwards.
func newRig(t *testing.T, replies modeltest.Replies, tags ...string) *rig {
	t.Parallel()
	r := &rig{t, modeltest.New(t, replies), board.RootAt(t.TempDir())}
	for _, role := range []string{"checker", "order-checker", "add-checker", "add-quality", "remove-checker", "remove-safety"} {
		if replies["integration-"+role] == "" {
			r.script.Set("integration-"+role, modeltest.Pass)
		}
	}
	var items []string
	for i, tag := range tags {
		items = append(items, fmt.Sprintf(`{"id":"K-%d","tag":%q,"title":"t","detail":"d","status":"open","votes":3}`, i+1, tag))
	}
	r.write(map[string]string{"workflow.json": workflow, "cards.json": cards, "knowledge.json": `{"items":[` + strings.Join(items, ",") + `]}`})
	return r
}

func (r *rig) write(files map[string]string) {
	for name, text := range files {
		if err := os.WriteFile(r.root.Path(name), []byte(text), 0o600); err != nil {
			r.Fatal(err)
		}
	}
}

func (r *rig) files() map[string]string {
	files := map[string]string{}
	for _, name := range []string{"workflow.json", "cards.json", "knowledge.json"} {
		files[name] = string(must(os.ReadFile(r.root.Path(name))))
	}
	return files
}

func (r *rig) run() (Result, error) {
	return Run(r.Context(), r.root, Options{Model: r.script, RunID: "next", Attempts: 2}, nil)
}

func (r *rig) wantKnowledge(want string) {
	r.Helper()
	var got []string
	for _, item := range must(r.root.ReadKnowledge()).Items {
		got = append(got, strings.TrimSpace(fmt.Sprint(item.Status, " ", item.AppliedAs)))
	}
	if strings.Join(got, ", ") != want {
		r.Errorf("the knowledge is %q, want %q", got, want)
	}
}

func TestIntegrationRunsAllFourPhases(t *testing.T) {
	r := newRig(t, modeltest.Replies{
		"integration":       `{"changes":[` + ripe + `],"dismissed":[{"id":"K-5","reason":"Vague."}]}`,
		"integration-order": changes(`{"type":"edit_order","knowledge_ids":["K-2"],"requires":{"card":2,"add":[1],"remove":[0]}}`),
		"integration-add": changes(`{"type":"add_card","knowledge_ids":["K-3"],"card":{"title":"Weigh","instruction":"Weigh."},
			"requires":{"self":[0],"dependents":[{"card":2,"add_requires":[3]}]}}`),
		"integration-remove":  changes(`{"type":"remove_card","knowledge_ids":["K-4"],"card":1}`),
		"integration-summary": `{"summary":"Riper."}`,
	}, "efficiency", "order", "add", "remove", "")
	must(r.run())
	r.script.WantCalls("integration.1 integration-checker.1 integration-order.1 integration-order-checker.1 " +
		"integration-add.1 integration-add-checker.1 integration-add-quality.1 " +
		"integration-remove.1 integration-remove-checker.1 integration-remove-safety.1 integration-summary.1")
	for call, part := range map[string]string{
		"integration": "edit_instruction", "integration-order": "edit_order", "integration-add": "add_card", "integration-remove": "remove_card",
		"integration-checker": "Fail it if:\n- an insight", "integration-add-quality": "new cards' quality",
		"integration-remove-safety": "removal is safe", "integration-summary": "three plain sentences",
	} {
		r.script.WantPrompt(call+".1", part)
	}
	r.script.WantPrompt("integration-remove.1", "Account for every insight", "Pick ripe.", "Weigh.")
	r.wantKnowledge("applied tier-1:edit-card-0, applied tier-2:edit-order-card-2, applied tier-3:add-card-3, applied tier-4:remove-card-1, dismissed")

	w := must(board.ValidateFile(r.root.WorkflowPath))
	listed := must(r.root.ReadCards())
	for i, want := range []string{"Pick ripe.[] false", retiredInstruction + "[0] true", "Sell.[1 3] false", "Weigh.[0] false"} {
		if got := fmt.Sprint(w.Steps[i].Instruction, w.Requires(i), w.Steps[i].Retired); got != want || listed[i].Instruction != w.Steps[i].Instruction {
			t.Errorf("card %d is %q, and listed as %q; want %q", i, got, listed[i].Instruction, want)
		}
	}
	files := r.files()
	for _, kept := range []string{`"mine"`, `"colour"`, `"votes"`, `"old_instruction": "Wash."`} {
		if !strings.Contains(files["workflow.json"]+files["knowledge.json"], kept) {
			t.Errorf("%s was lost", kept)
		}
	}
	if summary := must(board.ReadJSON[Result](r.root.Path("runs/next", board.IntegrationSummary))); summary.Summary != "Riper." || summary.Tier != 4 {
		t.Errorf("the summary is %+v", summary)
	}
	if s := must(r.root.Progress(board.Integrating).ReadStatus()); s.State != board.Done || s.Plan.Steps[0].Kind != board.KindShaping {
		t.Errorf("the board is %s, with %+v", s.State, s.Plan.Steps)
	}
	if must(r.run()).Handled() != 0 || !maps.Equal(files, r.files()) {
		t.Error("a second integration changed something")
	}
}

func TestIntegrationFailureChangesNothingAndIsShown(t *testing.T) {
	for want, replies := range map[string]modeltest.Replies{
		"Not so.":              {"integration": changes(ripe), "integration-checker": fail},
		"K-1 must be either":   {"integration": `{"changes":[` + ripe + `],"dismissed":[{"id":"K-1","reason":"x"}]}`},
		"K-2 must be either":   {"integration": changes(ripe), "integration-order": changes()},
		"K-9 is not among":     {"integration": changes(strings.Replace(ripe, `"K-1"`, `"K-1","K-9"`, 1))},
		"a number from 0 to 2": {"integration": changes(strings.Replace(ripe, ":0", ":-1", 1))},
		"rewritten twice":      {"integration": changes(ripe, strings.Replace(ripe, "ripe", "red", 1))},
		"changes nothing":      {"integration": changes(strings.Replace(ripe, " ripe", "", 1))},
		"has no instruction":   {"integration": changes(strings.Replace(ripe, "Pick ripe.", "", 1))},
		"its type must be":     {"integration": changes(strings.Replace(ripe, "edit_instruction", "remove_card", 1))},
		"holds no JSON":        {"integration": changes(ripe), "integration-order": "Sorry."},
		"exit status 1":        {"integration": changes(ripe)},
	} {
		t.Run(want, func(t *testing.T) {
			r := newRig(t, replies, "", "order")
			before := r.files()
			_, err := r.run()
			s := must(r.root.Progress(board.Integrating).ReadStatus())
			if err == nil || !strings.Contains(err.Error(), want) || s.State != board.Failed || !strings.Contains(s.FailedReason, want) {
				t.Errorf("got %v, and a board that is %s: %s", err, s.State, s.FailedReason)
			}
			if !maps.Equal(before, r.files()) {
				t.Errorf("the files changed: %v", r.files())
			}
		})
	}
}

func TestRejectedStructureIsDismissed(t *testing.T) {
	r := newRig(t, modeltest.Replies{
		"integration-order":         changes(`{"type":"edit_order","knowledge_ids":["K-1"],"requires":{"card":0,"add":[2]}}`),
		"integration-add":           changes(`{"type":"add_card","knowledge_ids":["K-2"],"card":{"title":"Weigh","instruction":"Weigh."}}`),
		"integration-remove":        changes(`{"type":"remove_card","knowledge_ids":["K-3"],"card":1}`),
		"integration-add-quality":   fail,
		"integration-remove-safety": fail,
	}, "order", "add", "remove")
	before := must(r.root.ReadWorkflow())
	result := must(r.run())
	r.wantKnowledge("dismissed, dismissed, dismissed")
	r.script.WantPrompt("integration-order.2", "a cycle")
	if !sameJSON(before.Steps, must(r.root.ReadWorkflow()).Steps) || result.Summary != "Applied 0 insights and dismissed 3." {
		t.Errorf("%s: %s", result.Summary, r.files()["workflow.json"])
	}
}

const weigh = `{"type":"add_card","knowledge_ids":["K-1"],"card":{"title":"Weigh","instruction":"Weigh."}}`

func TestCommentThatAsksForACardIsPassedOnAndTagged(t *testing.T) {
	r := newRig(t, modeltest.Replies{
		"integration.1":   `{"passed_on":[{"id":"K-001","tag":"more"}]}`,
		"integration.2":   `{"passed_on":[{"id":"K-001","tag":"add"}]}`,
		"integration-add": changes(strings.Replace(weigh, "K-1", "K-001", 1)),
	})
	must(r.root.StartRun("", ""))
	must(0, r.root.Change(func(s *board.Status) error {
		must(s.Comment(board.Note{Step: "2", Text: "Add a card that weighs the fruit."}))
		return s.Fail("0", "No fruit.")
	}))
	must(r.run())
	r.script.WantPrompt("integration.2", "weighs the fruit", `"passed_on"`, "must be passed on with the tag")
	r.wantKnowledge("applied tier-3:add-card-3")
	if w, item := must(r.root.ReadWorkflow()), must(r.root.ReadKnowledge()).Items[0]; len(w.Steps) != 4 || item.Tag != "add" {
		t.Errorf("the tag is %q, and the plan %s", item.Tag, r.files()["workflow.json"])
	}
}

func TestSuggestionGoesToThePhaseOfItsType(t *testing.T) {
	r := newRig(t, modeltest.Replies{
		"integration-order": changes(`{"type":"edit_order","knowledge_id":"K-001","requires":{"card":2,"add":[1]}}`),
		"integration-add": changes(`{"type":"add_card","knowledge_ids":["K-002"],"card":{"title":"Weigh","instruction":"Weigh."},
			"requires":{"dependents":[{"card":2,"add_requires":["N"]}]}}`),
		"integration-remove":        changes(`{"type":"remove_card","knowledge_ids":["K-003"],"card":1}`),
		"integration-remove-safety": `{"verdict":"SAFE"}`,
	})
	for _, idea := range [][2]string{{"Wash first", ""}, {"Wash first", "order"}, {"Weigh", "add-card"}, {"Do not wash", "remove-card"}} {
		must(0, r.root.Update(func(tx *board.Tx) error {
			_, _, err := tx.Suggest(board.Suggestion{Title: idea[0], Type: idea[1], Scope: "upstream"})
			return err
		}))
	}
	must(r.run())
	r.wantKnowledge("applied tier-2:edit-order-card-2, applied tier-3:add-card-3, applied tier-4:remove-card-1")
	if w := must(r.root.ReadWorkflow()); fmt.Sprint(w.Requires(2), w.Steps[1].Retired) != "[0 1 3] true" {
		t.Errorf("the plan is %s", r.files()["workflow.json"])
	}
}

func TestInsightWithTwoPartsIsAppliedWholeOrNotAtAll(t *testing.T) {
	for quality, want := range map[string]string{modeltest.Pass: "Pick ripe. 4 applied", fail: "Pick. 3 dismissed"} {
		t.Run(want, func(t *testing.T) {
			r := newRig(t, modeltest.Replies{"integration": changes(ripe), "integration-add": changes(weigh), "integration-add-quality": quality})
			r.write(map[string]string{"knowledge.json": `{"items":[{"id":"K-1","tags":["instruction","add-card"],"status":"open"}]}`})
			handled := must(r.run()).Handled()
			w := must(r.root.ReadWorkflow())
			if got := fmt.Sprintf("%s %d %s", w.Steps[0].Instruction, len(w.Steps), must(r.root.ReadKnowledge()).Items[0].Status); got != want || handled != 1 {
				t.Errorf("got %q, with %d handled", got, handled)
			}
		})
	}
}

func TestEditMadeMeanwhileIsKept(t *testing.T) {
	r := newRig(t, modeltest.Replies{"integration": changes(ripe)}, "")
	edited := strings.Replace(workflow, "Wash.", "Scrub.", 1)
	r.script.Before("integration-checker", fmt.Sprintf("printf %%s '%s' >'%s'", edited, r.root.WorkflowPath))
	if _, err := r.run(); err == nil || !strings.Contains(err.Error(), "edited meanwhile") || r.files()["workflow.json"] != edited {
		t.Errorf("got %v, and %s", err, r.files()["workflow.json"])
	}
	r.wantKnowledge("open")
}

func TestPlanLockAdmitsOneProcess(t *testing.T) {
	r := newRig(t, nil, "")
	defer must(shaping.LockPlan(r.root))()
	if _, err := r.run(); err == nil || !strings.Contains(err.Error(), "another process") {
		t.Errorf("got %v", err)
	}
}

// Whichever of the three files a crash had replaced, the marker finishes the job with no model.
func TestRecoveryFinishesEveryCrashState(t *testing.T) {
	r := newRig(t, modeltest.Replies{"integration": changes(ripe)}, "")
	before := r.files()
	must(r.run())
	after := r.files()
	marker := fmt.Sprintf(`{"run_id":"next","cards":%s,"workflow":%s,"knowledge":%s}`, after["cards.json"], after["workflow.json"], after["knowledge.json"])
	for replaced := range 8 {
		state := maps.Clone(before)
		for bit, name := range []string{"workflow.json", "cards.json", "knowledge.json"} {
			if replaced>>bit&1 == 1 {
				state[name] = after[name]
			}
		}
		state["pending-apply.json"] = marker
		r.write(state)
		must(Run(t.Context(), r.root, Options{}, nil))
		if _, err := os.Stat(r.root.Path("pending-apply.json")); err == nil || !maps.Equal(after, r.files()) {
			t.Errorf("state %03b ended as %v", replaced, r.files())
		}
	}
	before["pending-apply.json"] = marker[:len(marker)/2]
	r.write(before)
	if must(r.run()).Handled() != 1 || !maps.Equal(after, r.files()) {
		t.Errorf("half a marker ended as %v", r.files())
	}
}
