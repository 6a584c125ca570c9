package board

import (
	"cmp"
	"fmt"
	"slices"
)

const (
	// FormatVersion is the conductor field of a new workflow.
	FormatVersion = "3.0.0"
	// MaxTitle is the most characters in a card's title.
	MaxTitle = 40
	// KindShaping marks a card that changes the plan rather than doing its work.
	KindShaping = "shaping"

	defaultAttempts = 5
	typeLoop        = "loop"
)

// Workflow is workflow.json: the plan.
type Workflow struct {
	Conductor      string   `json:"conductor,omitzero"`
	Name           string   `json:"name,omitzero"`
	Description    string   `json:"description,omitzero"`
	Inputs         []string `json:"inputs,omitzero"`
	MaxAttempts    *int     `json:"max_attempts,omitzero"`
	MaxConcurrency int      `json:"max_concurrency,omitzero"`
	AutoImprove    *bool    `json:"auto_improve,omitzero"`
	Steps          []Card   `json:"steps,omitzero"`
	// Queue means that the cards are plain tasks, which no model judges.
	Queue bool `json:"queue,omitzero"`
	// Knowledge is the legacy list, which is added to and never acted on.
	Knowledge []Raw `json:"knowledge,omitzero"`
	Unknown   Raw   `json:",embed"`
}

// Card is a step of a workflow, or an entry of cards.json, which has no Requires.
type Card struct {
	// Name is the legacy id.
	Name        string `json:"id,omitzero"`
	Title       string `json:"title,omitzero"`
	Instruction string `json:"instruction,omitzero"`
	Summary     string `json:"summary,omitzero"`
	// Requires is left out of the file if nil; see [Refs].
	Requires  []Ref  `json:"requires,omitzero"`
	Kind      string `json:"kind,omitzero"`
	Rationale string `json:"rationale,omitzero"`
	Retired   bool   `json:"retired,omitzero"`
	RetiredBy Raw    `json:"retired_by,omitzero"`

	Type     string `json:"type,omitzero"`
	Over     string `json:"over,omitzero"`
	As       string `json:"as,omitzero"`
	Parallel Raw    `json:"parallel,omitzero"`
	Steps    []Card `json:"steps,omitzero"`

	Unknown Raw `json:",embed"`
}

// IsLoop reports whether the card repeats its Steps for each of some items.
func (c Card) IsLoop() bool { return c.Type == typeLoop }

// Label is the title, or else the legacy id.
func (c Card) Label() string { return cmp.Or(c.Title, c.Name) }

// Attempts is how many failed checks fail a card.
func (w *Workflow) Attempts() int {
	if w.MaxAttempts == nil || *w.MaxAttempts < 1 {
		return defaultAttempts
	}
	return *w.MaxAttempts
}

// Requires returns the indexes of the cards that card i waits for directly.
func (w *Workflow) Requires(i int) []int { return requires(w.Steps, i) }

func requires(siblings []Card, i int) (indexes []int) {
	for _, ref := range siblings[i].Requires {
		if index, ok := ref.In(siblings); ok {
			indexes = append(indexes, index)
		}
	}
	return indexes
}

// In returns the index of the card that r points at, and whether there is one.
func (r Ref) In(siblings []Card) (int, bool) {
	if r.Name != "" {
		r.Index = slices.IndexFunc(siblings, func(c Card) bool { return c.Name == r.Name })
	}
	return r.Index, r.Index >= 0 && r.Index < len(siblings)
}

func (id ID) in(siblings []Card) (int, bool) {
	if i, ok := id.Index(); ok && i < len(siblings) {
		return i, true
	}
	return Ref{Index: -1, Name: string(id)}.In(siblings)
}

// Placeholder returns a chain of n cards for a person to fill in.
func Placeholder(name, description string, n int) *Workflow {
	w := &Workflow{Conductor: FormatVersion, Name: name, Description: description, MaxAttempts: new(defaultAttempts)}
	after := Refs()
	for i := range n {
		w.Steps = append(w.Steps, Card{
			Title:       fmt.Sprint("Step ", i+1),
			Instruction: "TODO: say what to do, and what the result must show.",
			Requires:    after,
		})
		after = Refs(i)
	}
	return w
}
