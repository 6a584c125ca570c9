package compile

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"conduit/board"
	"conduit/board/integrate"
	"conduit/board/model/modeltest"
)

const dry = `{"title":"Dry","instruction":"Dry it.","summary":"Dries."}`

// edit changes the workflow as a person would, keeping cards.json to the same length.
func (r *rig) edit(change func(steps []board.Card) []board.Card) {
	r.Helper()
	w := must(r.root.ReadWorkflow())
	count := len(w.Steps)
	w.Steps = change(w.Steps)
	r.write(r.root.WorkflowPath, string(must(board.Encode(w))))
	if len(w.Steps) != count {
		r.write(r.root.CardsPath(), string(must(board.Encode(withoutRequires(w.Steps)))))
	}
}

// addDrying changes the skill, so that the model puts a card between Wash and Sell.
func (r *rig) addDrying() {
	r.write(r.options.Skill, "Pick, wash, dry and sell.")
	r.script.Set("composer", "["+pick+","+wash+","+dry+","+sell+"]")
	r.script.Set("order-composer", `{"steps":[{"requires":[]},{"requires":[0]},{"requires":[1]},{"requires":[1,2]}]}`)
}

func washTwice(steps []board.Card) []board.Card {
	steps[1].Instruction = "Wash it twice."
	return steps
}

func TestRecompileKeepsEdits(t *testing.T) {
	for name, c := range map[string]struct {
		edit func([]board.Card) []board.Card
		want string
	}{
		"nothing":     {slices.Clone[[]board.Card], "Pick fruit.[] Wash it.[0] Dry it.[1] Sell it.[1 2]"},
		"instruction": {washTwice, "Pick fruit.[] Wash it twice.[0] Dry it.[1] Sell it.[1 2]"},
		"title and instruction": {func(steps []board.Card) []board.Card {
			steps[1].Title = "Scrub"
			return washTwice(steps)
		}, "Pick fruit.[] Wash it twice.[0] Dry it.[1] Sell it.[1 2]"},
		"added card": {func(steps []board.Card) []board.Card {
			steps[2].Requires = board.Refs(1, 2)
			return slices.Insert(steps, 2, board.Card{Title: "Weigh", Instruction: "Weigh it.", Requires: board.Refs(0)})
		}, "Pick fruit.[] Wash it.[0] Dry it.[1] Sell it.[1 2 4] Weigh it.[0]"},
		"deleted card": {func(steps []board.Card) []board.Card {
			steps[2].Requires = board.Refs()
			return slices.Delete(steps, 1, 2)
		}, "Pick fruit.[] Dry it.[0] Sell it.[1]"},
		"dependencies": {func(steps []board.Card) []board.Card {
			steps[2].Requires = board.Refs(0)
			return steps
		}, "Pick fruit.[] Wash it.[0] Dry it.[1] Sell it.[0 2]"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, nil)
			r.compile(true)
			r.edit(c.edit)
			r.addDrying()
			r.compile(true)
			r.wantPlan(c.want)

			r.options.Force = true // an edit lasts through any number of compiles
			r.compile(true)
			r.wantPlan(c.want)
		})
	}
}

func TestRecompileKeepsUnknownFieldsBesideTheNewInstruction(t *testing.T) {
	r := newRig(t, nil)
	r.compile(true)
	r.edit(func(steps []board.Card) []board.Card {
		steps[0].Unknown = board.Raw(`{"owner":{"name":"me"}}`)
		return steps
	})
	r.write(r.options.Skill, "Pick figs.")
	r.script.Set("composer", "["+strings.Replace(pick, "fruit", "figs", 1)+","+wash+","+sell+"]")
	r.compile(true)
	r.script.WantPrompt("composer.1", "<earlier_titles>\nPick\nWash\nSell\n")
	if card := must(r.root.ReadWorkflow()).Steps[0]; card.Instruction != "Pick figs." || !strings.Contains(string(card.Unknown), `"me"`) {
		t.Errorf("the card is %+v", card)
	}
}

func TestRecompileRefusesAnEditWithNoPlace(t *testing.T) {
	r := newRig(t, nil)
	r.compile(true)
	r.edit(washTwice)
	must(r.root.StartRun("", ""))
	r.write(r.options.Skill, "Pick, rinse and sell.")
	r.script.Set("composer", "["+pick+","+strings.ReplaceAll(wash, "Wash", "Rinse")+","+sell+"]")
	_, err := Compile(t.Context(), r.root, r.options, nil)
	if err == nil || !strings.Contains(err.Error(), `you edited "Wash"`) || !strings.Contains(err.Error(), `"Rinse"`) {
		t.Fatalf("got %v", err)
	}
	r.wantPlan("Pick fruit.[] Wash it twice.[0] Sell it.[1]")
	if state := must(r.root.ReadStatus()).State; state != board.Running {
		t.Errorf("the run is %s", state)
	}

	r.edit(func(steps []board.Card) []board.Card {
		steps[1].Title = "Rinse"
		return steps
	})
	r.compile(true)
	r.wantPlan("Pick fruit.[] Wash it twice.[0] Sell it.[1]")

	r.options.Force = true
	r.options.DiscardEdits = true
	r.compile(true)
	r.wantPlan("Pick fruit.[] Rinse it.[0] Sell it.[1]")
	copies := must(filepath.Glob(r.root.Path("replaced", "*", "workflow.json")))
	if len(copies) != 2 || must(board.ReadJSON[board.Workflow](copies[1])).Steps[1].Instruction != "Wash it twice." {
		t.Errorf("the copies are %q", copies)
	}
}

func TestRecompileKeepsEditsWithoutARecordOfTheCards(t *testing.T) {
	r := newRig(t, nil)
	r.options.NoCache = true
	r.compile(true)
	r.write(r.root.Path(metaFile), `{"skill_hash":"other"}`)
	r.edit(washTwice)
	r.addDrying()
	r.compile(true)
	r.wantPlan("Pick fruit.[] Wash it twice.[0] Dry it.[1] Sell it.[1 2]")
}

func TestRecompileTellsEditsFromInsights(t *testing.T) {
	r := newRig(t, modeltest.Replies{
		"integration-checker": modeltest.Pass, "integration-order-checker": modeltest.Pass,
		"integration-add-checker": modeltest.Pass, "integration-add-quality": modeltest.Pass, "integration-summary": `{"summary":"Done."}`,
		"integration-order": `{"changes":[{"type":"edit_order","knowledge_ids":["K-002"],"requires":{"card":2,"add":[0]}}]}`,
		"integration-add": `{"changes":[{"type":"add_card","knowledge_ids":["K-003"],"card":{"title":"Count","instruction":"Count it."},
			"requires":{"self":[0],"dependents":[{"card":2}]}}]}`,
	})
	learn := func(tags ...string) {
		t.Helper()
		err := r.root.Update(func(tx *board.Tx) error {
			knowledge, err := tx.Knowledge()
			for _, tag := range tags {
				knowledge.Add(board.Item{Tag: tag, Title: tag, Detail: tag})
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
		must(integrate.Run(t.Context(), r.root, integrate.Options{Model: r.script, RunID: "one"}, nil))
	}
	r.compile(true)
	r.edit(washTwice)
	r.script.Set("integration", `{"changes":[{"type":"edit_instruction","knowledge_ids":["K-001"],"card":1,"new_instruction":"Wash it twice, cold."}]}`)
	learn("cold", "order", "add")
	r.script.Set("integration", `{"changes":[{"type":"edit_instruction","knowledge_ids":["K-004"],"card":0,"new_instruction":"Pick ripe fruit."}]}`)
	learn("ripe") // a second integration for the same run
	r.wantPlan("Pick ripe fruit.[] Wash it twice, cold.[0] Sell it.[1 0 3] Count it.[0]")

	r.addDrying()
	r.compile(true)
	r.wantPlan("Pick fruit.[] Wash it twice.[0] Dry it.[1] Sell it.[1 2]")
	if open := must(r.root.ReadKnowledge()).Open(); len(open) != 4 {
		t.Errorf("%d insights are open", len(open))
	}
}
