package view

import (
	"errors"
	"fmt"
	"os"

	"conduit/board"
	"conduit/internal/api"
)

// ApplyCommand changes a run as the verb of the same name does.
func ApplyCommand(order api.BoardCommand) error {
	return RootFromAPI(order.Root).Change(func(s *board.Status) error {
		switch order.Do {
		case api.PauseRun:
			return s.Pause()
		case api.ResumeRun:
			return s.Resume()
		case api.CommentOn:
			_, err := s.Comment(board.Note{Step: board.ID(order.Card), Text: order.Text})
			return err
		}
		return fmt.Errorf("the board cannot %q; it can pause, resume and comment", order.Do)
	})
}

// ChangeCard makes a change, and returns the card's ID.
func ChangeCard(change api.CardChange) (string, error) {
	root := RootFromAPI(change.Root)
	id := board.ID(change.Card)
	if _, err := os.Stat(root.Dir); err != nil && change.Do != api.AddCard {
		return "", errors.New("there are no cards in " + root.Dir)
	}
	err := root.Update(func(tx *board.Tx) (err error) {
		switch change.Do {
		case api.AddCard:
			var after []board.ID
			for _, card := range change.After {
				after = append(after, board.ID(card))
			}
			id, err = tx.AddTask(change.Text, after...)
			return err
		case api.EditCard:
			return tx.EditCard(id, change.Text)
		case api.DropCard:
			return tx.DropCard(id)
		case api.RetryCard:
			s, err := tx.Status()
			if err != nil {
				return err
			}
			return s.Retry(id)
		}
		return fmt.Errorf("a card can be added, edited, retried or dropped, and %q is none of those", change.Do)
	})
	return string(id), err
}
