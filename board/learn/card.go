// Package learn has a model read a run after the fact: for what a card can teach
// the next run, and for the lines that describe a verdict. It never changes a
// card's state or a verdict's outcome.
package learn

import (
	"context"
	_ "embed" // the prompts
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"conduit/board"
	"conduit/board/model"
	"conduit/board/shaping"
)

//go:embed prompts/card.md
var cardPrompt string

const (
	efficiency = "efficiency"
	// maxReceipt is how many characters of a receipt the model reads.
	maxReceipt = 20_000
)

type lesson struct {
	Insight *bool  `json:"insight"`
	Detail  string `json:"detail"`
}

func (l lesson) Validate() error {
	if l.Insight == nil || *l.Insight && strings.TrimSpace(l.Detail) == "" {
		return errors.New(`"insight" must be false, or true with a "detail"`)
	}
	return nil
}

// Card asks what a done card of the run teaches, and adds that as open knowledge.
// A card teaches at most once in a run.
func Card(ctx context.Context, m model.Model, run *board.Status, e board.Entry) (item board.Item, added bool, err error) {
	if e.State != board.Done || e.Card.Retired {
		return item, false, nil
	}
	k, err := run.Root().ReadKnowledge()
	if err != nil {
		return item, false, err
	}
	known := slices.DeleteFunc(k.Items, func(old board.Item) bool { return old.SourceCard != e.ID })
	if slices.ContainsFunc(known, func(old board.Item) bool { return old.Tag == efficiency && old.SourceRun == run.RunID }) {
		return item, false, nil
	}
	taught, err := model.Ask[lesson](ctx, m, model.Question{Role: "post-card-learning", Attempt: 1, Prompt: cardPrompt + promptMaterial(run, e, known)})
	if err != nil || !*taught.Insight {
		return item, false, err
	}
	item = board.Item{
		Source: board.FromAgent, SourceRun: run.RunID, SourceCard: e.ID, Tag: efficiency,
		Title: e.Card.Label(), Detail: strings.TrimSpace(taught.Detail),
	}
	if e.StartedAt != "" && e.CompletedAt != "" {
		item.CardDurationSeconds = e.CompletedAt.Time().Sub(e.StartedAt.Time()).Round(time.Second).Seconds()
	}
	err = run.Root().Update(func(tx *board.Tx) (err error) {
		item, added, err = tx.Learn(item)
		return err
	})
	return item, added && err == nil, err
}

func promptMaterial(run *board.Status, e board.Entry, known []board.Item) string {
	var updates, lessons strings.Builder
	for _, beat := range e.Beats {
		fmt.Fprintln(&updates, beat.At, beat.Note)
	}
	for _, item := range known {
		fmt.Fprintf(&lessons, "(%s) %s\n", item.Status, item.Detail)
	}
	receipt, _ := run.Receipt(e.ID) // the updates may teach without it
	return shaping.Text("instruction", e.Card.Instruction) + shaping.Text("updates", updates.String()) +
		shaping.Text("receipt", fmt.Sprintf("%.*s", maxReceipt, receipt.Text)) + shaping.Text("already_known", lessons.String())
}
