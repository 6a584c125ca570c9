package compile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"conduit/board"
	"conduit/wire"
)

// install replaces the plan.
func (c *compilation) install(cached bool) (summary string, err error) {
	// An unfinished run of the old plan goes into history. There may be none, or a broken one.
	_ = c.root.Change(func(s *board.Status) error {
		s.Abort("the skill was compiled again")
		return nil
	})
	summary = "saved " + c.root.WorkflowPath
	err = c.root.Update(func(tx *board.Tx) error {
		w := replanned(c.root, c.plan.Steps)
		w.Name, w.Description = c.name, cmp.Or(c.skill.description(), c.name)
		k, err := tx.Knowledge()
		if err = cmp.Or(err, w.Validate()); err != nil {
			return err
		}
		if n := reopen(k); n > 0 {
			summary += fmt.Sprintf("; reopened %s that the old plan held", wire.Count(n, "insight"))
		}
		// The status goes first: its indexes would mark the wrong cards as done.
		if err := os.Remove(c.root.StatusPath); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		tx.Put(decompositionFile, c.plan.Decomposition)
		tx.Put(orderingFile, c.plan.Ordering)
		tx.Put(metaFile, meta{c.skill.Path, c.skill.hash(), c.key(), cached, c.Model.String(), board.At(time.Now())})
		return tx.ApplyPlan("", c.plan.Decomposition.Cards, w)
	})
	return summary, err
}

// replanned is the root's workflow with other steps, so that its settings and
// unknown fields survive, or else a new one.
func replanned(root board.Root, steps []board.Card) *board.Workflow {
	w, err := root.ReadWorkflow()
	if err != nil {
		w = &board.Workflow{}
	}
	w.Conductor, w.MaxAttempts, w.Steps = board.FormatVersion, new(w.Attempts()), steps
	return w
}

// reopen marks the applied insights as open again, and counts them.
func reopen(k *board.Knowledge) (n int) {
	for i := range k.Items {
		if item := &k.Items[i]; item.Status == board.Applied {
			item.Status, item.AppliedIn, item.AppliedAs = board.Open, "", ""
			item.AppliedOrder, item.AppliedCard, item.AppliedRemove = nil, nil, nil
			n++
		}
	}
	return n
}
