package api

import (
	"fmt"

	"conduit/internal/rpc"
)

// Methods on the files that an agent has changed.
const (
	// ReadDiff returns what has changed in an agent's checkout since its base.
	ReadDiff rpc.Method[DiffQuery, Diff] = "review.diff"
	// RevertFile takes back all that the diff shows of a file, for Undo to bring back, and
	// tells the agent.
	RevertFile rpc.Method[FileRevert, FileReverted] = "review.revert"
	// OpenFile returns a file's bytes, for an editor on another machine.
	OpenFile rpc.Method[FileRef, []byte] = "review.open"
	// WriteFile stores what that editor has made of them.
	WriteFile rpc.Method[FileEdit, rpc.None] = "review.write"
)

// Amounts of context, which is the unchanged lines on each side of a change.
const (
	UsualContext = 3
	// WholeFile is the most. No file whose lines are shown has more.
	WholeFile = 1 << 20
)

// DiffQuery asks for an agent's diff.
type DiffQuery struct {
	Agent string `json:"agent"`
	// Context defaults to UsualContext.
	Context *int `json:"context,omitempty"`
	// SinceComments asks only for what has changed since the latest SendReview.
	SinceComments bool `json:"since_comments,omitempty"`
}

// FileRef names a file in an agent's checkout.
type FileRef struct {
	Agent string `json:"agent"`
	// Path starts at the checkout's root.
	Path string `json:"path"`
}

// FileEdit is refused unless the file still holds Was.
type FileEdit struct {
	FileRef
	Was  []byte `json:"was"`
	Data []byte `json:"data"`
}

// FileRevert names a renamed file by either of its paths.
type FileRevert struct {
	FileRef
	// DryRun only says what would be done.
	DryRun bool `json:"dry_run,omitempty"`
}

// FileReverted is what a revert did, or would do.
type FileReverted struct {
	// File is the change that is taken back, without its hunks.
	File FileDiff `json:"file"`
	// Caveat is set if some of that change may not be the agent's. It is safe to show.
	Caveat string `json:"caveat,omitempty"`
	// UndoID is empty in a dry run.
	UndoID string `json:"undo_id,omitempty"`
	// Told means that a message about it is queued for the agent.
	Told bool `json:"told"`
}

// Plan says what a revert would do, in lines that are safe to show.
func (r FileReverted) Plan() []string {
	effect := "This takes back all of its changes"
	switch r.File.Change {
	case FileAdded:
		effect = "It is new, so this deletes it"
	case FileDeleted:
		effect = "It was deleted, so this puts it back"
	case FileRenamed:
		effect = "This gives it its old name, and takes back all of its changes"
	}
	lines := []string{
		fmt.Sprintf("%s  +%d -%d", r.File.Title(), r.File.Added, r.File.Removed),
		effect + ". What it removes is saved first, for `conduit undo`.",
	}
	if r.Caveat != "" {
		lines = append(lines, r.Caveat)
	}
	return lines
}

// Outcome says what a revert did, and is safe to show.
func (r FileReverted) Outcome() string {
	told := ""
	if r.Told {
		told = ", and told the agent"
	}
	return fmt.Sprintf("Reverted %s%s. `conduit undo %s` takes that back.", r.File.Title(), told, r.UndoID)
}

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
