package shaping

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"conduit/board"
	"conduit/board/model"
)

// Loop drafts a T until a draft passes its review.
type Loop[T model.Answer] struct {
	Composer model.Role
	// Prompt asks for a draft. The last one and its feedback are added to it.
	Prompt func() string
	// Review may amend the draft. It returns what is wrong with it, or "" to pass it.
	Review func(attempt int, draft *T) (objection string, err error)

	// Draft is the latest that could be read, and Log has every attempt. Set them to resume.
	Draft *T
	Log   []Attempt
}

// Attempt is one round of a Loop.
type Attempt struct {
	Attempt  int    `json:"attempt"`
	Passed   bool   `json:"passed"`
	Feedback string `json:"feedback,omitzero"`
	// Unusable is set if the composer's reply was no draft at all.
	Unusable bool `json:"unusable,omitzero"`
}

// Rejected is the error of a loop whose attempts ran out.
type Rejected struct{ Last Attempt }

func (e *Rejected) Error() string {
	return fmt.Sprintf("still rejected at attempt %d: %s", e.Last.Attempt, e.Last.Feedback)
}

// Run makes up to the stage's number of attempts. A model that cannot be asked
// ends it at once.
func (l *Loop[T]) Run(ctx context.Context, s Stage) error {
	if s.Model == nil {
		return model.ErrNone
	}
	s.Log.Printf("%s: asking %s", s.Title, s.Model)
	for last := len(l.Log) + s.Attempts; ; {
		a := Attempt{Attempt: len(l.Log) + 1}
		draft, err := model.Ask[T](ctx, s.Model, model.Question{Role: l.Composer, Attempt: a.Attempt, Prompt: l.prompt()})
		if bad, ok := errors.AsType[*model.BadReply](err); ok {
			a.Feedback = bad.Error()
			a.Unusable = true
			err = nil
		} else if err == nil {
			s.updateBoard(func(run *board.Status) error { return run.BeginCheck(s.card) })
			l.Draft = &draft
			a.Feedback, err = l.Review(a.Attempt, l.Draft)
		}
		if err != nil {
			return err
		}
		a.Passed = a.Feedback == ""
		l.Log = append(l.Log, a)
		if a.Passed {
			return nil
		} else if a.Attempt >= last {
			return &Rejected{a}
		}
		s.Log.Printf("%s: attempt %d of %d was rejected: %.300s", s.Title, a.Attempt, last, a.Feedback)
		s.updateBoard(func(run *board.Status) error {
			_, err := run.Judge(s.card, board.Verdict{Evidence: a.Feedback, Summary: "Rejected, and being repaired."})
			return errors.Join(err, run.SetGate(s.card, board.GatePending))
		})
	}
}

func (l *Loop[T]) prompt() string {
	// An unusable reply changed nothing, so the feedback on the draft before it still applies.
	var feedback []string
	for _, a := range l.Log {
		if !a.Unusable {
			feedback = nil
		}
		feedback = append(feedback, a.Feedback)
	}
	prompt := l.Prompt()
	if l.Draft != nil {
		prompt += Data("rejected_draft", l.Draft)
	}
	return prompt + Text("feedback", strings.Join(feedback, "\n"))
}

// Text is a named part of a prompt, or nothing if the text is empty.
func Text(name, text string) string {
	text = strings.TrimSpace(text)
	if text == "" {
		return ""
	}
	// The text must not be able to close its own part.
	end := "</" + name + ">"
	return fmt.Sprintf("\n<%s>\n%s\n%s\n", name, strings.ReplaceAll(text, end, `<\/`+name+">"), end)
}

// Data is a named part of a prompt, as JSON.
func Data[T any](name string, value T) string {
	text, _ := board.Encode(value) // it was read as JSON, or is plain data
	return Text(name, string(text))
}

// Numbered is a card as a model is shown it.
type Numbered struct {
	Card        int    `json:"card"`
	Title       string `json:"title"`
	Instruction string `json:"instruction"`
	Summary     string `json:"summary,omitzero"`
	Requires    []int  `json:"requires,omitzero"`
	Retired     bool   `json:"retired,omitzero"`
}

// Number gives each card its index, since a model miscounts a long list.
func Number(cards []board.Card) (numbered []Numbered) {
	w := board.Workflow{Steps: cards}
	for i, card := range cards {
		n := Numbered{Card: i, Title: card.Label(), Instruction: card.Instruction, Summary: card.Summary, Retired: card.Retired}
		if card.Requires != nil {
			n.Requires = append([]int{}, w.Requires(i)...)
		}
		numbered = append(numbered, n)
	}
	return numbered
}
