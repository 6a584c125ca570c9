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
func (in *integration) recordOutcome(item *board.Item) (err error) {
	r := in.result
	if i := slices.IndexFunc(r.Dismissed, func(d dismissal) bool { return d.ID == item.ID }); i >= 0 {
		item.Status = board.Dismissed
		item.DismissedIn = r.RunID
		item.DismissedReason = r.Dismissed[i].Reason
		return nil
	}
	c := r.Changes[slices.IndexFunc(r.Changes, func(c change) bool { return slices.Contains(c.KnowledgeIDs, item.ID) })]
	p := phases[phaseOf(*item)]
	item.Status = board.Applied
	item.AppliedIn = board.Nullable(r.RunID)
	item.AppliedAs = board.Nullable(fmt.Sprintf(p.appliedAs, c.Index))
	details := map[string]*board.Raw{"order": &item.AppliedOrder, "add": &item.AppliedCard, "remove": &item.AppliedRemove}
	if detail := details[p.tag]; detail != nil {
		*detail, err = board.Encode(c)
	}
	return err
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
