package board

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"
)

// NoteStatus is what has become of a note or of an item of knowledge.
type NoteStatus string

// Only a note is Deferred or Removed, and only knowledge Dismissed.
const (
	Open      NoteStatus = "open"
	Applied   NoteStatus = "applied"
	Deferred  NoteStatus = "deferred"
	Removed   NoteStatus = "removed"
	Dismissed NoteStatus = "dismissed"
)

// Note is a person's comment on a card. One still open when the run ends becomes knowledge.
type Note struct {
	ID          string       `json:"id"`
	At          Time         `json:"at,omitzero"`
	UpdatedAt   Time         `json:"updated_at,omitzero"`
	Step        ID           `json:"step"`
	Card        ID           `json:"card"`
	CardTitle   string       `json:"card_title,omitzero"`
	Text        string       `json:"text"`
	Directive   bool         `json:"directive"`
	Scope       string       `json:"scope,omitzero"`
	Status      NoteStatus   `json:"status"`
	History     []NoteChange `json:"history,omitzero"`
	Resolution  string       `json:"resolution,omitzero"`
	ResolvedAt  Time         `json:"resolved_at,omitzero"`
	ResolvedRun string       `json:"resolved_run,omitzero"`
	Unknown     Raw          `json:",embed"`
}

// NoteChange is a line of a note's history.
type NoteChange struct {
	At      Time   `json:"at"`
	Action  string `json:"action"`
	From    string `json:"from,omitzero"`
	To      string `json:"to,omitzero"`
	Unknown Raw    `json:",embed"`
}

// Comment adds a note, of which Step and Text are needed, and returns its id.
func (s *Status) Comment(note Note) (string, error) {
	e, err := s.Find(note.Step)
	if err != nil {
		return "", err
	}
	if blank(note.Text) {
		return "", errors.New("the comment is empty")
	}
	note.Step = e.ID
	note.Card = cmp.Or(note.Card, e.ID)
	note.CardTitle = cmp.Or(note.CardTitle, e.Card.Label())
	at := time.Now()
	for ms := at.UnixMilli(); note.ID == "" || s.note(note.ID) != nil; ms++ {
		note.ID = fmt.Sprintf("%s:%d", note.Card, ms)
	}
	note.At = At(at)
	note.UpdatedAt = At(at)
	note.Status = Open
	note.History = []NoteChange{{At: note.At, Action: "created", To: note.Text}}
	s.Notes = append(s.Notes, note)
	// A comment on a finished run would otherwise never become knowledge.
	s.ended = s.State.Finished()
	return note.ID, nil
}

// Resolve closes a note as Applied or Deferred.
func (s *Status) Resolve(id string, as NoteStatus, resolution string) error {
	note := s.note(id)
	if note == nil {
		return fmt.Errorf("there is no note %q; `directives` lists them", id)
	}
	at := now()
	note.History = append(note.History, NoteChange{At: at, Action: string(as), To: resolution})
	note.Status = as
	note.Resolution = resolution
	note.ResolvedAt = at
	note.UpdatedAt = at
	note.ResolvedRun = s.RunID
	return nil
}

func (s *Status) note(id string) *Note {
	if i := slices.IndexFunc(s.Notes, func(n Note) bool { return n.ID == id }); i >= 0 {
		return &s.Notes[i]
	}
	return nil
}
