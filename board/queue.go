package board

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"conduit/internal/textfmt"
)

const (
	// MaxTask is the most bytes in the text of a task.
	MaxTask = 64 << 10

	queueName     = "queue"
	queueAttempts = 3
)

// Queue returns the root in a [Home] folder for tasks that belong to no workflow.
func Queue(home string) Root { return RootAt(filepath.Join(home, queueName)) }

// TaskRoot is Root for a new task. Its default is the flat workflow, else the queue. It
// is never a skill's workflow, which would repeat the task in every run.
func (l Location) TaskRoot() Root {
	if l == (Location{}) && !exists(RootAt(Home).WorkflowPath) {
		return Queue(Home)
	}
	return l.Root()
}

// EnsureRun is [Tx.Status], but starts a run if the workflow has none. That run's timer
// waits for the first card.
func (tx *Tx) EnsureRun() (*Status, error) {
	s, err := tx.Status()
	if !errors.Is(err, fs.ErrNotExist) {
		return s, err
	}
	w, err := tx.root.ReadWorkflow()
	if err != nil {
		return nil, err
	}
	return tx.newWaitingRun(w)
}

func (tx *Tx) newWaitingRun(w *Workflow) (*Status, error) {
	s, err := tx.NewRun(w, "", "")
	if err == nil {
		s.RunningSince = ""
	}
	return s, err
}

// AddTask appends a card that waits for the given ones, and opens the run again if it
// has ended. In an empty root it starts a queue.
func (tx *Tx) AddTask(text string, after ...ID) (ID, error) {
	text, err := cleanTask(text)
	if err != nil {
		return "", err
	}
	s, err := tx.EnsureRun()
	if errors.Is(err, fs.ErrNotExist) {
		s, err = tx.newWaitingRun(&Workflow{
			Conductor: FormatVersion, Name: queueName, Description: "Separate tasks, one on each card.",
			MaxAttempts: new(queueAttempts), Queue: true, Steps: []Card{},
		})
	} else if err == nil && !exists(s.root.WorkflowPath) {
		err = fmt.Errorf("the run in %s has no workflow: %s is missing", s.root.StatusPath, s.root.WorkflowPath)
	}
	if err != nil {
		return "", err
	}
	card := Card{Title: taskTitle(text), Instruction: text, Requires: Refs()}
	for _, id := range after {
		i, err := s.planned(id)
		if err != nil {
			return "", err
		}
		card.Requires = append(card.Requires, Ref{Index: i})
	}
	id := Index(len(s.Plan.Steps))
	s.Plan.Steps = append(s.Plan.Steps, card)
	delete(s.Steps, id) // it may be left from a card that was deleted by hand
	s.attach(s.root, s.Plan)
	s.Reopen()
	return id, tx.saveCard(s, len(s.Plan.Steps)-1)
}

// EditCard replaces the instruction of a card that no worker has. A dropped card is taken up again.
func (tx *Tx) EditCard(id ID, text string) error {
	text, err := cleanTask(text)
	if err != nil {
		return err
	}
	return tx.changeCard(id, func(_ *Status, card *Card) error {
		if card.Title == taskTitle(card.Instruction) {
			card.Title = taskTitle(text)
		}
		card.Instruction = text
		card.Summary = "" // it told of the old instruction
		card.Retired = false
		card.RetiredBy = nil
		return nil
	})
}

// DropCard retires a card that no worker has. It keeps its index and its instruction,
// and will pass with no work.
func (tx *Tx) DropCard(id ID) error {
	return tx.changeCard(id, func(s *Status, card *Card) error {
		card.Retired = true
		if e, _ := s.Find(id); e.Column() == ColumnFailed { // changeCard has found it
			return s.Retry(id)
		}
		return nil
	})
}

func (tx *Tx) changeCard(id ID, change func(*Status, *Card) error) error {
	s, err := tx.EnsureRun()
	if err != nil {
		return err
	}
	i, err := s.planned(id)
	if err != nil {
		return err
	}
	card := &s.Plan.Steps[i]
	name := describe("card ", s.Plan.Steps, i)
	switch step := s.Steps[Index(i)]; {
	case step.State == Running:
		return fmt.Errorf("%s is being worked on; a comment on it reaches its worker", name)
	case step.State == Done && s.Plan.Queue:
		return fmt.Errorf("%s is done already; add another", name)
	}
	if err := change(s, card); err != nil {
		return err
	}
	return tx.saveCard(s, i)
}

// planned returns the index of a card in the plan.
func (s *Status) planned(id ID) (int, error) {
	i, ok := id.in(s.Plan.Steps)
	if !ok {
		return 0, fmt.Errorf("there is no card %q; the workflow has %d, counted from 0", id, len(s.Plan.Steps))
	}
	return i, nil
}

// saveCard saves a plan in which one card is new or changed, and keeps any cards.json in step.
func (tx *Tx) saveCard(s *Status, i int) error {
	cards, err := s.root.ReadCards()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err == nil && i == len(cards) {
		cards = append(cards, Card{})
	}
	if step := s.Plan.Steps[i]; i < len(cards) {
		cards[i].Title = step.Label()
		cards[i].Instruction = step.Instruction
		cards[i].Summary = step.Summary
	}
	tx.root = s.root // the run may name another file as its plan
	return tx.ApplyPlan(s.RunID, cards, s.Plan)
}

func cleanTask(text string) (string, error) {
	text = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
	switch {
	case text == "":
		return "", errors.New("the task is empty")
	case len(text) > MaxTask:
		return "", fmt.Errorf("the task is over %d KiB; put the bulk in a file, and name that in it", MaxTask>>10)
	case !utf8.ValidString(text) || strings.ContainsRune(text, 0):
		return "", errors.New("the task is not UTF-8 text")
	}
	return text, nil
}

// taskTitle is as many words of a task's first line as fit a title.
func taskTitle(text string) string {
	first, _, _ := strings.Cut(text, "\n")
	title := strings.Join(strings.Fields(first), " ")
	if utf8.RuneCountInString(title) <= MaxTitle {
		return title
	}
	if space := strings.LastIndex(string([]rune(title)[:MaxTitle]), " "); space > MaxTitle/2 {
		return title[:space] + "…"
	}
	return textfmt.Shorten(title, MaxTitle-1)
}
