package integrate

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"conduit/board"
)

// commit runs under the lock, and reads every file again: the models took long,
// and what others wrote meanwhile must survive.
func (in *integration) commit(tx *board.Tx) error {
	w, err := in.root.ReadWorkflow()
	if err != nil {
		return err
	}
	if !sameJSON(w.Steps, in.before.Steps) {
		return errors.New("the workflow's cards were edited meanwhile, and are kept")
	}
	w.Steps = in.after.Steps
	k, err := tx.Knowledge()
	if err != nil {
		return err
	}
	for _, read := range in.open {
		item := k.Item(read.ID)
		if item == nil || item.Status != board.Open || item.Detail != read.Detail {
			return fmt.Errorf("%s was changed meanwhile, or shares its id with another insight", read.ID)
		}
		if err := in.recordOutcome(item); err != nil {
			return err
		}
	}
	cards, err := in.cards()
	if err != nil {
		return err
	}
	summary := filepath.Join(board.RunDir(in.result.RunID), board.IntegrationSummary)
	tx.Put(summary, in.result.mergedWithEarlier(in.root.Path(summary)))
	return tx.ApplyPlan(in.result.RunID, cards, w)
}

// mergedWithEarlier adds the result to any earlier one for the same run, whose summary is the only
// record of the instructions that it replaced.
func (r Result) mergedWithEarlier(summaryPath string) Result {
	earlier, _ := board.ReadJSON[Result](summaryPath) // most runs have one integration
	r.Applied = slices.Concat(earlier.Applied, r.Applied)
	r.Changes = slices.Concat(earlier.Changes, r.Changes)
	r.Dismissed = slices.Concat(earlier.Dismissed, r.Dismissed)
	r.Tier = max(earlier.Tier, r.Tier)
	return r
}

// sameJSON ignores how unknown fields were spaced, which another writer may have changed.
func sameJSON(a, b []board.Card) bool {
	first, err1 := board.Encode(a)
	second, err2 := board.Encode(b)
	return err1 == nil && err2 == nil && slices.Equal(first, second)
}

// recordOutcome records on an item what became of it.
func (in *integration) recordOutcome(item *board.Item) error {
	r := in.result
	if tags := in.tags[item.ID]; item.Tag == "" && len(tags) == 1 && tags[0] != board.TagEdit {
		item.Tag = string(tags[0])
	}
	if d := r.dismissal(item.ID); d != nil {
		item.Status = board.Dismissed
		item.DismissedIn = r.RunID
		item.DismissedReason = d.Reason
		return nil
	}
	item.Status = board.Applied
	item.AppliedIn = board.Nullable(r.RunID)
	var errs []error
	record := func(field *board.Raw, value any) {
		text, err := board.Encode(value)
		*field = text
		errs = append(errs, err)
	}
	for _, p := range phases {
		i := slices.IndexFunc(r.Changes, func(c change) bool { return c.Type == p.changeType && c.cites(item.ID) })
		if i < 0 {
			continue
		}
		c := r.Changes[i]
		item.AppliedAs = board.Nullable(fmt.Sprintf(p.appliedAs, c.Index))
		switch p.tag {
		case board.TagOrder:
			record(&item.AppliedOrder, c.Requires)
		case board.TagAdd:
			record(&item.AppliedCard, c.Index)
			record(&item.AppliedOrder, c.Requires)
		case board.TagRemove:
			record(&item.AppliedCard, c.Index)
			record(&item.AppliedRemove, c)
		}
	}
	return errors.Join(errs...)
}

// cards brings cards.json into line with the new plan. A root without one gets none.
func (in *integration) cards() ([]board.Card, error) {
	cards, err := in.root.ReadCards()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for i, step := range in.after.Steps {
		if i >= len(cards) {
			cards = append(cards, board.Card{Title: step.Title})
		} else if i < len(in.before.Steps) && step.Instruction == in.before.Steps[i].Instruction {
			continue
		}
		cards[i].Instruction = step.Instruction
		cards[i].Summary = step.Summary
	}
	return cards, err
}
