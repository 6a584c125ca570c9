package compile

import (
	"context"
	_ "embed" // the prompts
	"errors"
	"fmt"
	"slices"

	"conduit/board"
	"conduit/board/model"
	"conduit/board/shaping"
)

var (
	//go:embed prompts/order-composer.md
	orderComposerPrompt string
	//go:embed prompts/order-checker.md
	orderCheckerPrompt string
	//go:embed prompts/order-auditor.md
	orderAuditorPrompt string
)

// graph is the order-composer's reply. Nothing else of a card can be changed by it.
type graph struct {
	Steps []struct {
		Requires []int `json:"requires"`
	} `json:"steps"`
}

func (g graph) Validate() error {
	if len(g.Steps) == 0 {
		return errors.New(`"steps" is missing`)
	}
	return nil
}

// edge says that card To requires card From.
type edge struct {
	From int `json:"from"`
	To   int `json:"to"`
}

// find returns the edge that a remark points at, whichever way round it is named.
func (g graph) find(remark model.Remark) (edge, bool) {
	ends, _ := board.Decode[struct { // plain words point at nothing
		From board.ID `json:"from"`
		To   board.ID `json:"to"`
	}]("", []byte(remark))
	from, hasFrom := ends.From.Index()
	to, hasTo := ends.To.Index()
	for _, e := range []edge{{from, to}, {to, from}} {
		if hasFrom && hasTo && e.To < len(g.Steps) && slices.Contains(g.Steps[e.To].Requires, e.From) {
			return e, true
		}
	}
	return edge{}, false
}

type orderVerdict struct {
	model.Verdict
	Approved []model.Remark `json:"approved_edges"`
}

// ordering is order-check.json.
type ordering struct {
	Passed   bool              `json:"passed"`
	Attempts []shaping.Attempt `json:"attempts"`
	Locked   []edge            `json:"locked_edges,omitzero"`
	// steps is the latest draft that had an entry for each card.
	steps []board.Card
}

func (o *ordering) run(ctx context.Context, s shaping.Stage, cards []board.Card) error {
	loop := shaping.Loop[graph]{
		Composer: "order-composer",
		Prompt: func() string {
			return orderComposerPrompt + shaping.Data("cards", shaping.Number(cards)) + o.lockedPart()
		},
		Review: func(attempt int, draft *graph) (string, error) {
			if problems := o.applyDraft(cards, *draft); problems != nil {
				return problems.Error(), nil //nolint:nilerr // a faulty draft is repaired
			}
			return o.judge(ctx, s, attempt, *draft)
		},
	}
	err := loop.Run(ctx, s)
	o.Passed = err == nil
	o.Attempts = loop.Log
	return err
}

func (o *ordering) lockedPart() string {
	if len(o.Locked) == 0 {
		return ""
	}
	return shaping.Data("locked_edges", o.Locked)
}

// applyDraft puts the locked edges back into a draft, and makes steps of it.
func (o *ordering) applyDraft(cards []board.Card, g graph) error {
	if len(g.Steps) != len(cards) {
		return fmt.Errorf(`"steps" has %d entries, and there are %d cards`, len(g.Steps), len(cards))
	}
	for _, e := range o.Locked {
		g.Steps[e.To].Requires = append(g.Steps[e.To].Requires, e.From)
	}
	o.steps = slices.Clone(cards)
	for i, step := range g.Steps {
		g.Steps[i].Requires = slices.Compact(slices.Sorted(slices.Values(step.Requires)))
		o.steps[i].Requires = board.Refs(g.Steps[i].Requires...)
	}
	return (&board.Workflow{Steps: o.steps}).CheckOrder()
}

// judge asks the checker and, if that passes the order, the auditor.
func (o *ordering) judge(ctx context.Context, s shaping.Stage, attempt int, g graph) (objection string, err error) {
	cards := shaping.Data("cards", shaping.Number(o.steps))
	v, err := model.AskWithRetry[orderVerdict](ctx, s.Model, model.Question{Role: "order-checker", Attempt: attempt, Prompt: orderCheckerPrompt + cards + o.lockedPart()})
	if err != nil {
		return "", err
	}
	if !v.Passed() {
		o.lock(g, v)
		return v.Reasons(), nil
	}
	s.Log.Printf("%s: auditing the order", s.Title)
	audit, err := askAuditor(ctx, s.Model, attempt, o.steps)
	if err != nil || audit.Passed() {
		return "", err
	}
	// The checker was wrong about this order, so its approvals bind no longer.
	o.Locked = nil
	return "The audit found: " + audit.Reasons(), nil
}

// askAuditor has a run of the steps rehearsed. There must be no cycle.
func askAuditor(ctx context.Context, m model.Model, attempt int, steps []board.Card) (model.Verdict, error) {
	prompt := orderAuditorPrompt + shaping.Data("cards", shaping.Number(steps)) + shaping.Data("waves", waves(steps))
	return model.AskWithRetry[model.Verdict](ctx, m, model.Question{Role: "order-auditor", Attempt: attempt, Prompt: prompt})
}

// lock adds the edges that a verdict approves, and unlocks those that it objects to.
func (o *ordering) lock(g graph, v orderVerdict) {
	for _, remark := range v.Approved {
		if e, ok := g.find(remark); ok && !slices.Contains(o.Locked, e) {
			o.Locked = append(o.Locked, e)
		}
	}
	for _, issue := range v.BlockingIssues {
		if e, ok := g.find(issue); ok {
			o.Locked = slices.DeleteFunc(o.Locked, func(locked edge) bool { return locked == e })
		}
	}
}

// waves groups cards by the longest chain that leads to them. There must be no cycle.
func waves(steps []board.Card) (groups [][]int) {
	w := board.Workflow{Steps: steps}
	started := map[int]bool{}
	for len(started) < len(steps) {
		var wave []int
		for i := range steps {
			if !started[i] && !slices.ContainsFunc(w.Requires(i), func(j int) bool { return !started[j] }) {
				wave = append(wave, i)
			}
		}
		for _, i := range wave {
			started[i] = true
		}
		groups = append(groups, wave)
	}
	return groups
}
