package board

import "errors"

// Phase is work on the plan itself, which has a small board of its own.
type Phase string

// The phases before a run.
const (
	Compiling   Phase = "compile"
	Integrating Phase = "integration"
)

// Progress returns the board of a phase. It is read and changed like any root,
// but needs no receipts and leaves no history.
func (r Root) Progress(phase Phase) Root {
	return Root{Dir: r.Dir, StatusPath: r.Path(string(phase) + "." + statusFile), WorkflowPath: r.Path(string(phase) + "." + workflowFile)}
}

func (r Root) isProgress() bool {
	return r.StatusPath == r.Progress(Compiling).StatusPath || r.StatusPath == r.Progress(Integrating).StatusPath
}

// Begin writes a workflow and starts a fresh run of it.
func (r Root) Begin(w *Workflow) error {
	return r.Update(func(tx *Tx) error {
		tx.SetWorkflow(w)
		_, err := tx.NewRun(w, "", "")
		return err
	})
}

// Pass finishes a card of a progress board, with a line on what came of it.
// Start, BeginCheck, Log, Judge (for a failed attempt) and Fail do the rest.
func (s *Status) Pass(id ID, summary string) error {
	if !s.root.isProgress() {
		return errors.New("a card of a run passes only by a verdict on its receipt")
	}
	e, err := s.findOpen(id)
	if err != nil {
		return err
	}
	v := Verdict{Passed: true, Summary: summary, Independent: true}
	v.fill(e.Card)
	e.setVerdict(v)
	s.log(e, LogPassed+e.title())
	s.finish(e, Done, "")
	return nil
}
