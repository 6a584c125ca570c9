package board

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"slices"

	"conduit/store"
)

// Tx is one change to a root. What it is given is written when its function
// returns nil, and not before.
type Tx struct {
	root      Root
	status    *Status
	knowledge *Knowledge
	plan      *pendingPlan
	files     []stagedFile
	err       error
}

type stagedFile struct {
	path string
	text []byte
}

// Update runs change with the root locked, making the root if need be. Inside
// it, the root's readers see what is current. It must be brief (no model calls),
// and must not call Update or Change on the same folder. A plan that a crash left
// half applied is finished first.
func (r Root) Update(change func(*Tx) error) error {
	if err := os.MkdirAll(r.Dir, 0o777); err != nil {
		return err
	}
	tx := &Tx{root: r}
	if err := tx.run(change); err != nil || tx.status == nil {
		return err
	}
	// Files may be large, so they are copied with the lock released.
	return tx.status.foldFinished()
}

// Change is Update for the run alone.
func (r Root) Change(change func(*Status) error) error {
	if _, err := os.Stat(r.Dir); err != nil {
		_, err = r.ReadStatus()
		return err
	}
	return r.Update(func(tx *Tx) error {
		s, err := tx.Status()
		if err != nil {
			return err
		}
		return change(s)
	})
}

// Recover finishes applying a plan that a crash interrupted, if there is one.
func (r Root) Recover() error { return r.Update(func(*Tx) error { return nil }) }

func (tx *Tx) run(change func(*Tx) error) error {
	unlock, err := tx.root.lock()
	if err != nil {
		return err
	}
	defer unlock()
	if err := tx.root.replayPlan(); err != nil {
		return err
	}
	if err := change(tx); err != nil {
		return err
	}
	return tx.commit()
}

// Status returns the run. Changes to it are saved.
func (tx *Tx) Status() (s *Status, err error) {
	if tx.status == nil {
		tx.status, err = tx.root.ReadStatus()
	}
	return tx.status, err
}

// Knowledge returns the knowledge. Changes to it are saved.
func (tx *Tx) Knowledge() (k *Knowledge, err error) {
	if tx.knowledge == nil {
		tx.knowledge, err = tx.root.ReadKnowledge()
	}
	return tx.knowledge, err
}

// SetWorkflow replaces the workflow.
func (tx *Tx) SetWorkflow(w *Workflow) { stage(tx, tx.root.WorkflowPath, w) }

// SetCards replaces cards.json.
func (tx *Tx) SetCards(cards []Card) { stage(tx, tx.root.Path(cardsFile), cards) }

// Put replaces any other file with JSON. Its name is relative to the root.
func (tx *Tx) Put(name string, value any) { stage(tx, tx.root.Path(name), value) }

func stage[T any](tx *Tx, path string, value T) {
	text, err := Encode(value)
	tx.files, tx.err = append(tx.files, stagedFile{path, text}), errors.Join(tx.err, err)
}

// commit writes the status last, so that whoever sees it finds the rest.
func (tx *Tx) commit() error {
	if tx.status != nil && tx.status.ended && !tx.root.isProgress() {
		if err := tx.archive(); err != nil {
			return err
		}
	}
	if tx.knowledge != nil && len(tx.knowledge.Items) > 0 && tx.plan == nil {
		stage(tx, tx.root.Path(knowledgeFile), tx.knowledge)
	}
	if tx.status != nil {
		stage(tx, tx.root.StatusPath, tx.status)
	}
	if tx.err != nil {
		return tx.err
	}
	if tx.plan != nil {
		if err := tx.root.commitPlan(tx.plan, tx.knowledge); err != nil {
			return err
		}
	}
	for _, file := range tx.files {
		// A write that changes nothing would wake every watcher.
		if old, _ := os.ReadFile(file.path); !slices.Equal(old, file.text) {
			if err := replace(file.path, bytes.NewReader(file.text), false); err != nil {
				return err
			}
		}
	}
	return nil
}

// pendingPlan is pending-apply.json: the whole new content of three files.
type pendingPlan struct {
	RunID     Nullable   `json:"run_id"`
	Cards     []Card     `json:"cards"`
	Workflow  *Workflow  `json:"workflow"`
	Knowledge *Knowledge `json:"knowledge"`
}

// ApplyPlan replaces the cards and the workflow, and saves [Tx.Knowledge], all or
// nothing even if the power fails. Mark items as applied in that knowledge, not
// in an earlier copy, so that what was added meanwhile is kept.
func (tx *Tx) ApplyPlan(runID string, cards []Card, w *Workflow) error {
	if _, err := tx.Knowledge(); err != nil {
		return err
	}
	tx.plan = &pendingPlan{RunID: Nullable(runID), Cards: cards, Workflow: w}
	return nil
}

func (r Root) commitPlan(plan *pendingPlan, knowledge *Knowledge) error {
	plan.Knowledge = knowledge
	if err := writeDurably(r.Path(markerFile), plan); err != nil {
		return err
	}
	return r.replayPlan()
}

// replayPlan comes before every change, so that no change is later overwritten by it.
func (r Root) replayPlan() error {
	if r.isProgress() {
		return nil
	}
	marker := r.Path(markerFile)
	text, err := store.ReadText(marker)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	// A marker that is not whole was never acted on.
	if plan, broken := Decode[pendingPlan](marker, text); broken == nil && plan.Workflow != nil && plan.Knowledge != nil {
		err = errors.Join(writeDurably(r.WorkflowPath, plan.Workflow), writeDurably(r.Path(knowledgeFile), plan.Knowledge))
		if len(plan.Cards) > 0 {
			err = errors.Join(err, writeDurably(r.Path(cardsFile), plan.Cards))
		}
	}
	if err != nil {
		return err
	}
	return errors.Join(os.Remove(marker), syncDir(r.Dir))
}

func writeDurably[T any](path string, value T) error {
	text, err := Encode(value)
	if err != nil {
		return err
	}
	return replace(path, bytes.NewReader(text), true)
}
