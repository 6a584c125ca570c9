package board

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"conduit/store"
)

// pendingPlan is pending-apply.json: the whole new content of three files.
type pendingPlan struct {
	RunID     Nullable   `json:"run_id"`
	Cards     []Card     `json:"cards"`
	Workflow  *Workflow  `json:"workflow"`
	Knowledge *Knowledge `json:"knowledge"`
	// PlanPath is as in [Status]. Whoever replays the marker may have named another file.
	PlanPath string `json:"workflow_path,omitzero"`
}

// ApplyPlan replaces the cards and the workflow, and saves [Tx.Knowledge], all or
// nothing even if the power fails. Mark items as applied in that knowledge, not
// in an earlier copy, so that what was added meanwhile is kept.
func (tx *Tx) ApplyPlan(runID string, cards []Card, w *Workflow) error {
	k, err := tx.Knowledge()
	if err == nil {
		tx.plan = &pendingPlan{RunID: Nullable(runID), Cards: cards, Workflow: w, Knowledge: k, PlanPath: tx.root.planPath()}
	}
	return err
}

// Recover finishes applying a plan that a crash interrupted, if there is one.
func (r Root) Recover() error { return r.Update(func(*Tx) error { return nil }) }

func (r Root) commitPlan(plan *pendingPlan) error {
	if err := writeDurably(r.Path(markerFile), plan); err != nil {
		return err
	}
	return r.replayPlan(false)
}

// replayPlan comes before every change, so that no change is later overwritten by it.
// After a crash the files may have been edited since, so copies of them are kept.
func (r Root) replayPlan(afterCrash bool) error {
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
	if plan, decodeErr := Decode[pendingPlan](marker, text); decodeErr == nil && plan.Workflow != nil && plan.Knowledge != nil {
		if err := plan.write(r, afterCrash); err != nil {
			return err
		}
	}
	return errors.Join(os.Remove(marker), syncDir(r.Dir))
}

func (p *pendingPlan) write(r Root, keepCopies bool) error {
	name := cmp.Or(p.PlanPath, workflowFile)
	// A marker may come from a cloned repository, so a path outside the root is accepted only
	// if the caller named it too.
	if !filepath.IsLocal(name) && r.Path(name) != r.WorkflowPath {
		return fmt.Errorf("%s holds a new plan for %s; finish it with `conduit board integrate --dir %s --workflow %[2]s`, or delete it",
			r.Path(markerFile), r.Path(name), r.Dir)
	}
	r.WorkflowPath = r.Path(name)
	if keepCopies {
		_, err := r.KeepCopies(r.WorkflowPath, r.KnowledgePath(), r.CardsPath())
		if err != nil {
			return err
		}
	}
	p.mergeNewKnowledge(r)
	err := errors.Join(writeDurably(r.WorkflowPath, p.Workflow), writeDurably(r.KnowledgePath(), p.Knowledge))
	if len(p.Cards) > 0 {
		err = errors.Join(err, writeDurably(r.CardsPath(), p.Cards))
	}
	return err
}

// mergeNewKnowledge adds what conductor-board has learned since the crash, as its commands
// ignore the marker. An unreadable file is skipped.
func (p *pendingPlan) mergeNewKnowledge(r Root) {
	if k, err := r.ReadKnowledge(); err == nil {
		p.Knowledge.Items = append(p.Knowledge.Items, slices.DeleteFunc(k.Items, func(item Item) bool {
			return slices.ContainsFunc(p.Knowledge.Items, func(known Item) bool { return known.ID == item.ID && known.Created == item.Created })
		})...)
	}
	if w, err := r.ReadWorkflow(); err == nil && len(w.Knowledge) > len(p.Workflow.Knowledge) {
		p.Workflow.Knowledge = append(p.Workflow.Knowledge, w.Knowledge[len(p.Workflow.Knowledge):]...)
	}
}
