// Package shaping is what compiling and integrating share: the loop in which one
// model call drafts and others judge, and the progress board that shows it.
//
// One process at a time shapes a root, and never under another's run.
package shaping

import (
	"fmt"
	"os"
	"strings"

	"github.com/gofrs/flock"

	"conduit/board"
	"conduit/board/model"
	"conduit/internal/textfmt"
)

// Logger is given each line of progress, with no control characters in it.
type Logger func(line string)

// Printf says one line, and nothing if say is nil.
func (say Logger) Printf(format string, args ...any) {
	if say != nil {
		say(textfmt.VisibleLine(strings.Join(strings.Fields(fmt.Sprintf(format, args...)), " ")))
	}
}

// LockPlan takes the sole right to change a root's plan, until it is released or the
// process dies, and finishes any change that a crash interrupted.
func LockPlan(root board.Root) (release func(), err error) {
	if d := root.Dispatcher(); d != nil && d.PID != os.Getpid() {
		return nil, fmt.Errorf("process %d is running this workflow; its plan can change once that has ended", d.PID)
	}
	if err := root.Recover(); err != nil {
		return nil, err
	}
	lock := flock.New(root.Path("shaping.lock"))
	held, err := lock.TryLock()
	if err != nil {
		return nil, err
	}
	if !held {
		return nil, fmt.Errorf("another process is compiling or integrating in %s; wait for it to end", root.Dir)
	}
	return func() { lock.Close() }, nil
}

// ClearUnfinished removes the board that a failed or killed phase left, once that
// phase has nothing to do.
func ClearUnfinished(root board.Root, phase board.Phase) {
	progress := root.Progress(phase)
	if s, err := progress.ReadStatus(); err == nil && s.State != board.Done {
		os.Remove(progress.StatusPath)
		os.Remove(progress.WorkflowPath)
	}
}

// Stage is one piece of shaping. One that Begin made is also a card on a progress board.
type Stage struct {
	Title    string
	Model    model.Model
	Attempts int
	Log      Logger

	progress *board.Root
	card     board.ID
}

// Begin starts a progress board of cards that run in turn, and returns a stage
// like this one for each.
func (s Stage) Begin(progress board.Root, name, goal string, cards ...board.Card) ([]Stage, error) {
	w := &board.Workflow{Conductor: board.FormatVersion, Name: name, Description: goal, MaxAttempts: &s.Attempts}
	var stages []Stage
	after := board.Refs()
	for i, card := range cards {
		card.Kind = board.KindShaping
		card.Summary = card.Instruction
		card.Requires = after
		after = board.Refs(i)
		s.Title = card.Title
		s.progress = &progress
		s.card = board.Index(i)
		w.Steps = append(w.Steps, card)
		stages = append(stages, s)
	}
	return stages, progress.Begin(w)
}

// Do shows the stage running, and then done with work's summary or failed with its error.
func (s Stage) Do(work func() (summary string, err error)) error {
	s.updateBoard(func(run *board.Status) error { return run.Start(s.card, "") })
	summary, err := work()
	if err != nil {
		s.updateBoard(func(run *board.Status) error { return run.Fail(s.card, err.Error()) })
		return fmt.Errorf("%s: %w", strings.ToLower(s.Title), err)
	}
	s.Log.Printf("%s: %s", s.Title, summary)
	s.updateBoard(func(run *board.Status) error { return run.Pass(s.card, summary) })
	return nil
}

// updateBoard changes the progress board. It only reports an error, which must not fail
// the work.
func (s Stage) updateBoard(change func(*board.Status) error) {
	if s.progress == nil {
		return
	}
	if err := s.progress.Change(change); err != nil {
		s.Log.Printf("The board cannot show progress: %v", err)
	}
}
