package board

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"strings"
	"time"
)

const runIDLayout = "2006-01-02T15-04-05"

// StartRun is [Tx.NewRun] for the root's own workflow. The run that it replaces is kept.
func (r Root) StartRun(id, name string) (s *Status, err error) {
	if _, err := os.Stat(r.WorkflowPath); err != nil {
		return nil, fmt.Errorf("there is no workflow (`conduit board init` writes one): %w", err)
	}
	err = r.Update(func(tx *Tx) error {
		w, err := r.ReadWorkflow()
		if err != nil {
			return err
		}
		s, err = tx.NewRun(w, id, name)
		if err != nil {
			return err
		}
		_, err = r.KeepCopies(r.replacedBy(s.RunID)...)
		return err
	})
	return s, err
}

// replacedBy lists what a new run would overwrite and history does not have: a run that
// has not ended, and the record of an earlier run with the same id.
func (r Root) replacedBy(runID string) (paths []string) {
	old, err := r.ReadStatus()
	if err != nil || !old.State.Finished() || !exists(r.Path(RunDir(old.RunID), statusFile)) {
		paths = append(paths, r.StatusPath)
	}
	if !exists(r.Path(RunDir(runID), statusFile)) {
		return paths
	}
	paths = append(paths, r.Path(RunDir(runID)))
	records, _ := os.ReadDir(r.Path(historyDir)) // no folder, no past
	for _, record := range records {
		if strings.HasPrefix(record.Name(), recordPrefix(runID)) {
			paths = append(paths, r.Path(historyDir, record.Name()))
		}
	}
	return paths
}

// NewRun replaces the status with a fresh run of w, every card pending. An empty
// id or name is made up.
func (tx *Tx) NewRun(w *Workflow, id, name string) (*Status, error) {
	if err := w.CheckOrder(); err != nil {
		return nil, fmt.Errorf("%s cannot run:\n%w", tx.root.WorkflowPath, err)
	}
	short := id
	if id == "" {
		id = tx.root.UnusedRunID()
		short = id[:strings.LastIndex(id, "-")]
	}
	if !plainName(id) {
		return nil, fmt.Errorf("%q cannot be a run's id, which names a folder", id)
	}
	past, _ := os.ReadDir(tx.root.Path(historyDir)) // no folder, no past
	started := now()
	s := &Status{
		Workflow: w.Name, RunID: id, RunName: cmp.Or(name, fmt.Sprintf("%s-run-%d-%s", Slug(w.Name), len(past)+1, short)),
		AutoImprove: w.AutoImprove != nil && *w.AutoImprove, State: Running, Goal: strings.TrimSpace(w.Description),
		StartedAt: started, RunningSince: started, RunDir: path.Join(runsDir, id),
	}
	if !tx.root.isProgress() {
		if err := os.MkdirAll(tx.root.Path(artifactsDir), 0o777); err != nil {
			return nil, err
		}
		s.Leftovers = tx.root.leftovers()
		s.PlanPath = tx.root.planPath()
	}
	s.attach(tx.root, w)
	tx.status = s
	return s, nil
}

// UnusedRunID is the time, or a little later if a run in the same second took it.
func (r Root) UnusedRunID() string {
	for t := time.Now().UTC(); ; t = t.Add(time.Second) {
		if id := t.Format(runIDLayout); !exists(r.Path(runsDir, id)) {
			return id
		}
	}
}

// Root returns the root that the run was read from.
func (s *Status) Root() Root { return s.root }

// WorkTime is how long the run has been running at a moment, less its pauses.
func (s *Status) WorkTime(at time.Time) time.Duration {
	worked := time.Duration(s.ElapsedMS) * time.Millisecond
	if since := s.RunningSince.Time(); !since.IsZero() {
		worked += max(at.Sub(since), 0)
	}
	return worked
}

// StopTimer stops the work timer at a moment, until StartTimer or a change of state.
func (s *Status) StopTimer(at time.Time) {
	s.ElapsedMS = s.WorkTime(at).Milliseconds()
	s.RunningSince = ""
}

// StartTimer undoes StopTimer, if the run is Running.
func (s *Status) StartTimer() {
	if s.State == Running && s.RunningSince == "" {
		s.RunningSince = now()
	}
}

// setState changes the run's state, and runs the timer only if that is Running.
func (s *Status) setState(state State) {
	at := time.Now()
	s.StopTimer(at)
	s.State = state
	s.PausedAt = ""
	s.PausedForCap = false
	switch state {
	case Running:
		s.RunningSince = At(at)
		s.EndedAt = ""
		s.FailedStep = ""
		s.FailedReason = ""
	case Paused:
		s.PausedAt = At(at)
	case Done:
		s.EndedAt = At(at)
		s.CurrentStep = ""
		s.CurrentStepGoal = ""
		s.FailedStep = ""
		s.FailedReason = ""
	}
	s.ended = state.Finished()
}

// Pause stops new cards from starting; those under way finish. With none left to
// start it only says so.
func (s *Status) Pause() error {
	switch {
	case s.State.Finished():
		return fmt.Errorf("the run is %s, so there is nothing to pause", s.State)
	case s.State == Paused:
		s.PausedForCap = false // the pause is now the person's to end
	case s.Steps.Count(Pending) == 0:
		s.logRunEvent("Nothing to pause: the last cards are running.")
	default:
		s.setState(Paused)
		s.logRunEvent("Pausing before the next card.")
	}
	return nil
}

// PauseForCap pauses a running run because the daily cap on model use is spent.
func (s *Status) PauseForCap() {
	if s.State == Running {
		s.setState(Paused)
		s.PausedForCap = true
		s.logRunEvent("Paused until the daily cap on model use allows a check.")
	}
}

// Resume ends a pause.
func (s *Status) Resume() error {
	if s.State.Finished() {
		return fmt.Errorf("the run is %s, so there is nothing to resume", s.State)
	}
	if s.State == Paused {
		s.setState(Running)
		s.logRunEvent("Resuming.")
	}
	return nil
}

// Restart resumes a run that is not done: failed and running cards return to pending, in
// loops too, keeping attempt and feedback, and the timer runs.
func (s *Status) Restart() {
	for _, step := range s.Steps.All() {
		if step.State == Failed || step.State == Running {
			step.reset()
		}
	}
	s.setState(Running)
	s.Settle()
}

// Abort fails the run as a whole, unless it has ended.
func (s *Status) Abort(reason string) { s.failAt("", reason) }

func (s *Status) failAt(id ID, reason string) {
	if !s.State.Finished() {
		s.setState(Failed)
		s.FailedStep = id
		s.FailedReason = reason
	}
}

// Settle ends the run if its cards say so: done when all are, failed when one is. A
// queue fails only once no other card can go on.
// The other methods call it; a dispatcher does too, for what other programs wrote.
func (s *Status) Settle() {
	if s.Steps.Count(Done) == len(s.Steps) {
		if s.State != Done {
			s.setState(Done)
		}
		return
	}
	if s.Plan.Queue && s.canGoOn() {
		return
	}
	for _, id := range s.Steps.IDs() {
		if step := s.Steps[id]; step.Column() == ColumnFailed {
			s.failAt(id, cmp.Or(step.LastFeedback, step.DispatchNote, fmt.Sprintf("card %s is %s", id, step.State)))
			return
		}
	}
}

// canGoOn reports whether a card is running, or could start.
func (s *Status) canGoOn() bool {
	for i := range s.Plan.Steps {
		if s.Steps[Index(i)].State == Running || s.canStart(i) {
			return true
		}
	}
	return false
}

func (s *Status) canStart(i int) bool {
	return s.Steps[Index(i)].State == Pending && len(unmet(s.Plan.Steps, s.Steps, i)) == 0
}

// Ready returns the pending cards whose dependencies are done, lowest first. There
// are none unless the run is Running.
func (s *Status) Ready() (ready []int) {
	for i := range s.Plan.Steps {
		if s.State == Running && s.canStart(i) {
			ready = append(ready, i)
		}
	}
	return ready
}

// unmet returns the dependencies of a card that are not done, or do not exist.
func unmet(siblings []Card, steps Steps, i int) (names []string) {
	for _, ref := range siblings[i].Requires {
		if j, ok := ref.In(siblings); !ok {
			names = append(names, fmt.Sprintf("card %s, which does not exist", ref))
		} else if steps[Index(j)].State != Done {
			names = append(names, describe("card ", siblings, j))
		}
	}
	return names
}
