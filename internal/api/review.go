package api

import (
	"fmt"

	"conduit/internal/rpc"
)

// Methods on the comments that a person has written on an agent's diff and not yet
// sent. The server stores them, so that they outlive the terminal.
const (
	// ListComments takes the agent's name or ID.
	ListComments rpc.Method[string, []Comment] = "review.list"
	// SaveComments stores each in place of any other at its place. One with no text deletes that.
	SaveComments rpc.Method[Review, rpc.None] = "review.save"
	// SendReview sends comments to the agent as one message, and stores them no longer.
	SendReview rpc.Method[Review, Delivery] = "review.send"
)

// Review is comments for one agent.
type Review struct {
	Agent    string    `json:"agent"`
	Comments []Comment `json:"comments"`
}

// Comment is a remark on a place in a diff.
type Comment struct {
	DiffPlace
	Text string `json:"text"`
}

// DiffPlace is a line of a diff, or with no Line a whole file.
type DiffPlace struct {
	Path string `json:"path"`
	// Number counts in the old file for a removed line, and else in the new one.
	Number int `json:"number,omitempty"`
	// Line starts with its sign.
	Line string `json:"line,omitempty"`
}

// Where names the place, as in "cart.go:6".
func (at DiffPlace) Where() string {
	switch {
	case at.Line == "":
		return at.Path
	case at.Line[0] == '-':
		return fmt.Sprintf("%s, removed line %d", at.Path, at.Number)
	}
	return fmt.Sprintf("%s:%d", at.Path, at.Number)
}

// WithComment returns the list with a comment in place of any other at its place, or
// with neither if it has no text.
func WithComment(list []Comment, comment Comment) []Comment {
	var kept []Comment
	for _, c := range list {
		if c.DiffPlace != comment.DiffPlace {
			kept = append(kept, c)
		}
	}
	if comment.Text == "" {
		return kept
	}
	return append(kept, comment)
}
