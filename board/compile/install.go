package compile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"conduit/board"
	"conduit/board/shaping"
	"conduit/internal/textfmt"
)

// install replaces the plan.
func (c *compilation) install(cached bool) (summary string, err error) {
	steps, notes, err := c.withEdits()
	if err != nil {
		return "", err
	}
	// An unfinished run of the old plan goes into history. There may be none, or a broken one.
	_ = c.root.Change(func(s *board.Status) error {
		s.Abort("the skill was compiled again")
		return nil
	})
	summary = "saved " + c.root.WorkflowPath
	err = c.root.Update(func(tx *board.Tx) error {
		w := workflowWithSteps(c.root, steps)
		w.Name = c.name
		w.Description = cmp.Or(c.skill.description(), c.name)
		k, err := tx.Knowledge()
		err = cmp.Or(err, w.Validate())
		if err != nil {
			return err
		}
		err = keepCopies(c.root, c.say, c.root.WorkflowPath, c.root.CardsPath(), c.root.StatusPath)
		if err != nil {
			return err
		}
		for _, note := range notes {
			c.say.Printf("%s", note)
		}
		if n := reopen(k); n > 0 {
			summary += fmt.Sprintf("; reopened %s that the old plan held", textfmt.Count(n, "insight"))
		}
		// The status goes first: its indexes would mark the wrong cards as done.
		if err := os.Remove(c.root.StatusPath); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		tx.Put(decompositionFile, c.plan.Decomposition)
		tx.Put(orderingFile, c.plan.Ordering)
		tx.Put(metaFile, meta{c.skill.Path, c.skill.hash(), c.key(), cached, c.Model.String(), board.At(time.Now()), c.plan.Steps})
		return tx.ApplyPlan("", withoutRequires(steps), w)
	})
	return summary, err
}

// compiledCards returns the cards that the last compile made. If its record lacks them it
// uses the cache, and then cards.json, which has no dependencies.
func (c *compilation) compiledCards(last meta) []board.Card {
	if last.Steps != nil {
		return last.Steps
	}
	cached, err := board.ReadJSON[plan](c.cacheEntry(last.Key))
	if err == nil {
		return cached.Steps
	}
	cards, _ := c.root.ReadCards() // a workflow written by hand has none
	return cards
}

// findEdits finds none in a workflow that was never compiled, or cannot be read.
func (c *compilation) findEdits() (edits, error) {
	w, _ := c.root.ReadWorkflow()
	if w == nil || c.previous == nil || c.DiscardEdits {
		return edits{}, nil
	}
	return findEdits(c.previous, w.Steps, readInsightChanges(c.root))
}

// titlesToKeep returns the earlier titles if there are edits, which are matched by them.
func (c *compilation) titlesToKeep() []string {
	e, err := c.findEdits()
	if err != nil || e.isEmpty() {
		return nil // withEdits reports the error
	}
	return titles(c.previous)
}

// withEdits returns the new cards with the person's edits in them, and a note on each.
func (c *compilation) withEdits() (steps []board.Card, notes []string, err error) {
	e, err := c.findEdits()
	if err != nil || e.isEmpty() {
		return c.plan.Steps, nil, err
	}
	steps, notes, err = mergeEdits(e, c.plan.Steps)
	if err != nil {
		return nil, nil, fmt.Errorf("your edits do not fit the new cards, so the plan is left as it was:\n%w\n"+
			"The new titles are %q. Give your card the one that fits in %s, or use `conduit board compile --discard-edits`",
			err, titles(c.plan.Steps), c.root.WorkflowPath)
	}
	return steps, notes, nil
}

func titles(cards []board.Card) []string {
	var all []string
	for _, card := range cards {
		all = append(all, card.Title)
	}
	return all
}

// withoutRequires returns a workflow's cards as cards.json holds them.
func withoutRequires(steps []board.Card) []board.Card {
	var cards []board.Card
	for _, s := range steps {
		cards = append(cards, board.Card{Title: s.Label(), Instruction: s.Instruction, Summary: s.Summary, Kind: s.Kind, Rationale: s.Rationale})
	}
	return cards
}

// keepCopies copies files that are about to be replaced, and says where to.
func keepCopies(root board.Root, say shaping.Logger, paths ...string) error {
	dir, err := root.KeepCopies(paths...)
	if dir != "" {
		say.Printf("What this replaces is kept in %s", dir)
	}
	return err
}

// workflowWithSteps is the root's workflow with other steps, so that its settings and
// unknown fields survive, or else a new one.
func workflowWithSteps(root board.Root, steps []board.Card) *board.Workflow {
	w, err := root.ReadWorkflow()
	if err != nil {
		w = &board.Workflow{}
	}
	w.Conductor = board.FormatVersion
	w.MaxAttempts = new(w.Attempts())
	w.Steps = steps
	return w
}

// reopen marks the applied insights as open again, and counts them.
func reopen(k *board.Knowledge) (n int) {
	for i := range k.Items {
		if item := &k.Items[i]; item.Status == board.Applied {
			item.Status = board.Open
			item.AppliedIn = ""
			item.AppliedAs = ""
			item.AppliedOrder = nil
			item.AppliedCard = nil
			item.AppliedRemove = nil
			n++
		}
	}
	return n
}
