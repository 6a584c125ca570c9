package team

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/store"
	"conduit/workspace/worktree"
)

// unsentLabel marks, in the chat, the comments of an agent that was removed before it got them.
const unsentLabel = "unsent review"

func (t *Team) review(projectID, agentID string) store.Doc[[]commentRecord] {
	return store.Doc[[]commentRecord](t.state(projectID, "reviews", agentID+".json"))
}

// Baseline is how an agent's changed files stood when it was last sent comments.
func (t *Team) Baseline(projectID, agentID string) store.Doc[worktree.Baseline] {
	return store.Doc[worktree.Baseline](t.state(projectID, "reviews", agentID+".baseline.json"))
}

// Comments returns the person's unsent comments on an agent's diff.
func (t *Team) Comments(agent api.Agent) ([]api.Comment, error) {
	stored, err := t.review(agent.ProjectID, agent.ID).Load()
	return store.Convert(stored, commentRecord.comment), err
}

// SaveComments stores each comment in place of any other at its place. One with no
// text deletes that.
func (t *Team) SaveComments(agent api.Agent, comments []api.Comment) error {
	return t.review(agent.ProjectID, agent.ID).Update(func(stored *[]commentRecord) error {
		all := store.Convert(*stored, commentRecord.comment)
		for _, comment := range comments {
			all = api.WithComment(all, comment)
		}
		*stored = store.Convert(all, commentRecordOf)
		return nil
	})
}

// ForgetComments stops storing comments that have been sent. The store reports a failed write.
func (t *Team) ForgetComments(agent api.Agent, comments []api.Comment) {
	_ = t.review(agent.ProjectID, agent.ID).Update(func(stored *[]commentRecord) error {
		*stored = slices.DeleteFunc(*stored, func(r commentRecord) bool { return slices.Contains(comments, r.comment()) })
		return nil
	})
}

// MoveReviewToChat puts the unsent comments of a removed agent where the person can
// still read them, and deletes its baseline. No agent gets them.
func (t *Team) MoveReviewToChat(projectID, agentID, agentName string) error {
	file := t.review(projectID, agentID)
	comments, err := file.Load()
	if err != nil {
		return err
	}
	if len(comments) > 0 {
		note := chatEntry{Time: time.Now(), From: "conduit", To: agentName, Label: unsentLabel, Text: ReviewText(store.Convert(comments, commentRecord.comment))}
		err = t.chat(projectID).Append(note)
		if err != nil {
			return err
		}
		t.Record(projectID, api.ActivityWarning, agentName, "was removed with "+textfmt.Count(len(comments), "unsent comment")+", which the chat now has")
	}
	return cmp.Or(file.Remove(), t.Baseline(projectID, agentID).Remove())
}

// ReviewText words comments as one message. It quotes the line of each, as the numbers
// may have moved on.
func ReviewText(comments []api.Comment) string {
	const quoted = 200
	inOrder := slices.SortedStableFunc(slices.Values(comments), func(a, b api.Comment) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), a.Number-b.Number)
	})
	parts := []string{"Comments on your changes:"}
	for _, c := range inOrder {
		part := textfmt.VisibleLine(c.Where()) + "\n"
		if c.Line != "" {
			part += "> " + textfmt.Shorten(textfmt.VisibleCode(strings.TrimSpace(c.Line[1:]), " "), quoted) + "\n"
		}
		parts = append(parts, part+c.Text)
	}
	return strings.Join(parts, "\n\n")
}
