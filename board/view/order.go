package view

import (
	"fmt"

	"conduit/board"
	"conduit/internal/api"
)

// ApplyCommand changes a run as the verb of the same name does.
func ApplyCommand(order api.BoardCommand) error {
	return rootFromAPI(order.Root).Change(func(s *board.Status) error {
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
