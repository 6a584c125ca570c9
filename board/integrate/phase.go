package integrate

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"conduit/board"
	"conduit/board/model"
	"conduit/board/shaping"
)

//go:embed prompts
var prompts embed.FS

func prompt(name string) string {
	text, _ := prompts.ReadFile("prompts/" + name + ".md") // the names are fixed, and tested
	return string(text)
}

// phase is one of the four ways to change a plan.
type phase struct {
	// tag routes insights here, and names the prompt.
	tag         board.Tag
	title, goal string
	changeType  string
	apply       func(*board.Workflow, *change) error
	// appliedAs has a place for the card's index.
	appliedAs string
	composer  model.Role
	// extraChecker names a further checker, if there is one.
	extraChecker string
}

var phases = []phase{
	{board.TagEdit, "Improve instructions", "Work insights into the cards' instructions.", "edit_instruction", editInstruction, "tier-1:edit-card-%d", "integration", ""},
	{board.TagOrder, "Change the order", "Add or remove dependencies.", "edit_order", editOrder, "tier-2:edit-order-card-%d", "integration-order", ""},
	{board.TagAdd, "Add cards", "Add cards for work that is missing.", "add_card", addCard, "tier-3:add-card-%d", "integration-add", "add-quality"},
	{board.TagRemove, "Remove cards", "Retire cards that are not needed.", "remove_card", removeCard, "tier-4:remove-card-%d", "integration-remove", "remove-safety"},
}

// run returns the plan as the phase leaves it, and what was done with each item.
func (p phase) run(ctx context.Context, s shaping.Stage, before *board.Workflow, items []board.Item, skill string) (*board.Workflow, proposal, error) {
	material := shaping.Text("purpose", before.Description) + shaping.Text("skill", skill) +
		shaping.Data("cards", shaping.Number(before.Steps)) + shaping.Data("insights", items)
	var after *board.Workflow
	loop := shaping.Loop[proposal]{
		Composer: p.composer,
		Prompt:   func() string { return prompt("composer") + "\n" + prompt(string(p.tag)) + material },
		Review: func(attempt int, draft *proposal) (string, error) {
			var problems error
			after, problems = p.applyToCopy(before, draft, items)
			if problems != nil {
				return problems.Error(), nil //nolint:nilerr // a faulty draft is repaired
			}
			evidence := material + shaping.Data("proposal", draft) + shaping.Data("changed_cards_afterwards", changedCards(before, after))
			return p.judge(ctx, s.Model, attempt, evidence, len(draft.Changes) > 0)
		},
	}
	err := loop.Run(ctx, s)
	if err == nil {
		return after, *loop.Draft, nil
	}
	// If the checkers keep rejecting a change of structure, its insights are dismissed. Any
	// other failure is returned.
	rejected, ok := errors.AsType[*shaping.Rejected](err)
	if !ok || p.tag == board.TagEdit || rejected.Last.Unusable || loop.Draft.checkCoverage(items) != nil {
		return nil, proposal{}, err
	}
	var givenUp proposal
	for _, item := range items {
		givenUp.Dismissed = append(givenUp.Dismissed, dismissal{item.ID, rejected.Error()})
	}
	return before, givenUp, nil
}

// applyToCopy applies a proposal to a copy of the plan, and returns the problems that can
// be found without a model.
func (p phase) applyToCopy(before *board.Workflow, draft *proposal, items []board.Item) (*board.Workflow, error) {
	after := *before
	after.Steps = slices.Clone(before.Steps)
	problems := []error{draft.checkCoverage(items)}
	if len(draft.PassedOn) > 0 && p.tag != board.TagEdit {
		problems = append(problems, errors.New("this phase passes nothing on; carry each insight out, or dismiss it"))
	}
	touched := map[int]bool{}
	for i := range draft.Changes {
		c := &draft.Changes[i]
		err := fmt.Errorf("its type must be %q", p.changeType)
		if c.Type == p.changeType {
			err = p.apply(&after, c)
		}
		// The second rewrite of an instruction would silently drop the first one's insight.
		if err == nil && p.tag == board.TagEdit && touched[c.Index] {
			err = fmt.Errorf("card %d is rewritten twice; make one change of them", c.Index)
		}
		if err != nil {
			problems = append(problems, fmt.Errorf("change %d: %w", i, err))
			continue
		}
		c.Title = after.Steps[c.Index].Label()
		touched[c.Index] = true
	}
	return &after, errors.Join(append(problems, after.Validate())...)
}

// verdict is a checker's reply. conductor-board's safety checker says SAFE or UNSAFE.
type verdict struct{ model.Verdict }

func (v *verdict) UnmarshalJSON(text []byte) error {
	err := json.Unmarshal(text, &v.Verdict)
	if word, known := map[string]string{"SAFE": "PASS", "UNSAFE": "FAIL"}[strings.ToUpper(v.Verdict.Verdict)]; known {
		v.Verdict.Verdict = word
	}
	return err
}

// judge asks the phase's checkers in turn, until one objects.
func (p phase) judge(ctx context.Context, m model.Model, attempt int, evidence string, changes bool) (objection string, err error) {
	questions := []model.Question{{Role: p.composer + "-checker", Prompt: prompt("faithful")}}
	if p.extraChecker != "" && changes {
		questions = append(questions, model.Question{Role: model.Role("integration-" + p.extraChecker), Prompt: prompt(p.extraChecker)})
	}
	for _, q := range questions {
		q.Attempt = attempt
		q.Prompt = prompt("checker") + q.Prompt + evidence
		if v, err := model.AskWithRetry[verdict](ctx, m, q); err != nil {
			return "", err
		} else if !v.Passed() {
			return v.Reasons(), nil
		}
	}
	return "", nil
}

func changedCards(before, after *board.Workflow) []shaping.Numbered {
	return slices.DeleteFunc(shaping.Number(after.Steps), func(n shaping.Numbered) bool {
		return n.Card < len(before.Steps) && reflect.DeepEqual(before.Steps[n.Card], after.Steps[n.Card])
	})
}
