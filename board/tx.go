package board

import (
	"bytes"
	"errors"
	"os"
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

func (tx *Tx) run(change func(*Tx) error) error {
	unlock, err := tx.root.lock()
	if err != nil {
		return err
	}
	defer unlock()
	if err := tx.root.replayPlan(true); err != nil {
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

// Put replaces any other file with JSON. Its name is relative to the root.
func (tx *Tx) Put(name string, value any) { stage(tx, tx.root.Path(name), value) }

func stage[T any](tx *Tx, path string, value T) {
	text, err := Encode(value)
	tx.files = append(tx.files, stagedFile{path, text})
	tx.err = errors.Join(tx.err, err)
}

// commit writes the status last, so that whoever sees it finds the rest.
func (tx *Tx) commit() error {
	if tx.status != nil && tx.status.ended && !tx.root.isProgress() {
		if err := tx.archive(); err != nil {
			return err
		}
	}
	if tx.knowledge != nil && len(tx.knowledge.Items) > 0 && tx.plan == nil {
		stage(tx, tx.root.KnowledgePath(), tx.knowledge)
	}
	if tx.status != nil {
		stage(tx, tx.root.StatusPath, tx.status.withLegacyKeys())
	}
	if tx.err != nil {
		return tx.err
	}
	if tx.plan != nil {
		if err := tx.root.commitPlan(tx.plan); err != nil {
			return err
		}
	}
	for _, file := range tx.files {
		// A write that changes nothing would wake every watcher.
		if old, _ := os.ReadFile(file.path); !bytes.Equal(old, file.text) {
			if err := replace(file.path, bytes.NewReader(file.text), false); err != nil {
				return err
			}
		}
	}
	return nil
}
