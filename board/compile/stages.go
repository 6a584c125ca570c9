package compile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"conduit/board"
	"conduit/board/model"
	"conduit/board/shaping"
	"conduit/internal/textfmt"
)

// Decompose is a compile's first stage alone. It writes cards to out, rejected
// ones too, and its report beside them. With resume it goes on from that report.
func Decompose(ctx context.Context, s shaping.Stage, skill Skill, out string, resume bool) error {
	root := board.RootAt(filepath.Dir(out))
	var d decomposition
	if resume {
		var err error
		d, err = loadDecomposition(root, skill, out)
		if err != nil {
			return err
		}
	}
	if d.Passed {
		s.Log.Printf("The cards in %s have passed, so there is nothing to resume.", out)
		return nil
	}
	s.Title = decomposeTitle
	return s.Do(func() (string, error) {
		runErr := d.run(ctx, s, skill, nil)
		summary := fmt.Sprintf("%s in %s", textfmt.Count(len(d.Cards), "card"), out)
		if len(d.Attempts) == 0 {
			return "", runErr
		}
		return summary, errors.Join(runErr, root.Update(func(tx *board.Tx) error {
			tx.Put(decompositionFile, d)
			if len(d.Cards) == 0 {
				return nil
			}
			tx.Put(filepath.Base(out), d.Cards)
			return keepCopies(root, s.Log, out)
		}))
	})
}

// loadDecomposition reads an earlier decomposition. Its cards may have been edited since, and the edits stand.
func loadDecomposition(root board.Root, skill Skill, out string) (decomposition, error) {
	d, err := board.ReadJSON[decomposition](root.Path(decompositionFile))
	if err != nil {
		return d, fmt.Errorf("there is nothing to resume; leave out --resume: %w", err)
	}
	if d.SkillHash != "" && d.SkillHash != skill.hash() {
		return d, errors.New("the skill has changed since the last attempt; leave out --resume")
	}
	cards, err := board.ReadJSON[[]board.Card](out)
	if errors.Is(err, fs.ErrNotExist) {
		d.Passed = false // the cards have to be written again
		return d, nil
	}
	d.Cards = cards
	d.Judged = cards
	return d, err
}

// Order is a compile's second stage alone. It makes a workflow of a file of cards
// and writes it to out, a rejected one too, with its report beside it.
func Order(ctx context.Context, s shaping.Stage, cardsPath, out, name string) error {
	cards, err := board.ReadJSON[[]board.Card](cardsPath)
	if err != nil {
		return err
	}
	if err := board.ValidateCards(cards); err != nil {
		return fmt.Errorf("%s is not valid:\n%w", cardsPath, err)
	}
	root := board.RootAt(filepath.Dir(out))
	root.WorkflowPath = root.Path(filepath.Base(out))
	s.Title = orderTitle
	return s.Do(func() (string, error) {
		var o ordering
		runErr := o.run(ctx, s, cards)
		if len(o.Attempts) == 0 {
			return "", runErr
		}
		return "wrote " + out, errors.Join(runErr, root.Update(func(tx *board.Tx) error {
			tx.Put(orderingFile, o)
			if o.steps == nil {
				return nil
			}
			w := workflowWithSteps(root, o.steps)
			w.Name = Name(cmp.Or(name, w.Name), out)
			w.Description = cmp.Or(w.Description, w.Name)
			tx.SetWorkflow(w)
			return keepCopies(root, s.Log, out)
		}))
	})
}

// auditReport is order-audit.json.
type auditReport struct {
	OK    bool          `json:"ok"`
	Audit model.Verdict `json:"audit"`
}

// Audit is the last check of a compile's second stage alone. It writes its report in the
// root, and fails with the auditor's reasons.
func Audit(ctx context.Context, m model.Model, root board.Root) error {
	w, err := board.ValidateFile(root.WorkflowPath)
	if err != nil {
		return err
	}
	verdict, err := askAuditor(ctx, m, 1, w.Steps)
	if err != nil {
		return err
	}
	if err := board.WriteJSON(root.Path(auditFile), auditReport{OK: verdict.Passed(), Audit: verdict}); err != nil {
		return err
	}
	if !verdict.Passed() {
		return errors.New("the audit found: " + verdict.Reasons())
	}
	return nil
}
