// Package turn stores what each agent did, turn by turn.
//
// An agent has a [Folder]. In it each turn has two append-only logs: one of what was said
// and called, and one of what changed on the disk. The second is far larger, and goes first.
package turn

import (
	"cmp"
	"slices"
	"time"

	"conduit/internal/api"
)

// Entry is a line of a turn's log. One of its parts is set.
type Entry struct {
	Time  time.Time `json:"time"`
	Start *Start    `json:"start,omitempty"`
	// Call adds a call, or more of one that has the same Key.
	Call *Call `json:"call,omitempty"`
	Flag *Flag `json:"flag,omitempty"`
	// Inspection replaces the flags of the last one.
	Inspection *Inspection `json:"inspection,omitempty"`
	// End may come again, with what the last one lacked.
	End *End `json:"end,omitempty"`
	// Reopened means that the agent works on after an End.
	Reopened bool `json:"reopened,omitempty"`
}

// Start is how a turn began.
type Start struct {
	Prompt string `json:"prompt"`
	From   string `json:"from,omitempty"`
	// Root is the top of the checkout.
	Root string `json:"root"`
	// Unhooked means that no hook reports the turn, which then runs from input to quiet.
	Unhooked bool `json:"unhooked,omitempty"`
	// Notice means that the prompt is a message of Conduit's own.
	Notice bool `json:"notice,omitempty"`
	// Used is what the agent had used before it.
	Used Usage `json:"used,omitzero"`
}

// Usage is what an agent has reported using so far. Nil is unknown.
type Usage struct {
	InputTokens  *int64   `json:"input_tokens,omitempty"`
	OutputTokens *int64   `json:"output_tokens,omitempty"`
	CostUSD      *float64 `json:"cost_usd,omitempty"`
}

// Call is a tool call.
type Call struct {
	// Key names the run of the hook that announced it, and ID is the agent's own name for it.
	Key  string `json:"key"`
	ID   string `json:"id,omitempty"`
	Tool string `json:"tool,omitempty"`
	Text string `json:"text,omitempty"`
	// Shell means that Text is a command.
	Shell bool `json:"shell,omitempty"`

	Finished bool   `json:"finished,omitempty"`
	Failed   bool   `json:"failed,omitempty"`
	Result   string `json:"result,omitempty"`
	UndoID   string `json:"undo_id,omitempty"`
}

// Flag is the stored form of an [api.TurnFlag].
type Flag struct {
	Kind    api.FlagKind `json:"kind"`
	Text    string       `json:"text"`
	Call    int          `json:"call,omitempty"`
	Path    string       `json:"path,omitempty"`
	Message string       `json:"message,omitempty"`
}

// Inspection has every flag that is drawn from the turn's evidence, which all are but not-saved.
type Inspection struct {
	Flags []Flag `json:"flags"`
}

// End is how a turn ended.
type End struct {
	Reply string `json:"reply,omitempty"`
	Error string `json:"error,omitempty"`
	Summary
}

// Summary is what a turn changed, in a form that outlasts the content.
type Summary struct {
	Files []File   `json:"files,omitempty"`
	Git   []string `json:"git,omitempty"`
}

// File is the stored form of an [api.TurnFile].
type File struct {
	Path    string     `json:"path"`
	Change  api.Change `json:"change"`
	Added   int        `json:"added,omitempty"`
	Removed int        `json:"removed,omitempty"`
	Unsure  bool       `json:"unsure,omitempty"`
}

// Turn is what a log's entries add up to.
type Turn struct {
	// Number counts from 1. The zero Turn is none.
	Number int
	Start
	End
	// Ended is zero while it runs.
	Started, Ended time.Time
	// Updated is the time of its last entry.
	Updated time.Time
	Calls   []Call
	Flags   []Flag
}

// Running is false for the zero Turn.
func (t *Turn) Running() bool { return t.Number > 0 && t.Ended.IsZero() }

// Apply takes in the next entry.
func (t *Turn) Apply(e Entry) {
	t.Updated = e.Time
	switch {
	case e.Start != nil:
		t.Start = *e.Start
		t.End = End{}
		t.Started = cmp.Or(t.Started, e.Time)
		t.Ended = time.Time{}
	case e.Call != nil:
		t.applyCall(*e.Call)
	case e.Flag != nil && !slices.Contains(t.Flags, *e.Flag):
		t.Flags = append(t.Flags, *e.Flag)
	case e.Inspection != nil:
		t.Flags = slices.Concat(e.Inspection.Flags, slices.DeleteFunc(slices.Clone(t.Flags), isInspected))
	case e.End != nil:
		t.End = End{Reply: cmp.Or(e.End.Reply, t.Reply), Error: cmp.Or(e.End.Error, t.Error), Summary: e.End.Summary}
		t.Ended = cmp.Or(t.Ended, e.Time)
	case e.Reopened:
		t.Ended = time.Time{}
	}
}

func isInspected(f Flag) bool { return f.Kind != api.FlagNotSaved }

// Inspected returns the flags of the last Inspection.
func (t *Turn) Inspected() []Flag {
	return slices.DeleteFunc(slices.Clone(t.Flags), func(f Flag) bool { return !isInspected(f) })
}

func (t *Turn) applyCall(news Call) {
	i := slices.IndexFunc(t.Calls, func(c Call) bool { return c.Key == news.Key })
	if i < 0 {
		t.Calls = append(t.Calls, news)
		return
	}
	c := &t.Calls[i]
	c.UndoID = cmp.Or(news.UndoID, c.UndoID)
	if news.Finished {
		c.Finished = true
		c.Failed = news.Failed
		c.Result = news.Result
	}
}

// Unfinished returns the oldest call that a result is for. Text tells calls with no ID apart.
func (t *Turn) Unfinished(id, text string) (Call, bool) {
	for _, c := range t.Calls {
		if !c.Finished && c.ID == id && (id != "" || c.Text == text) {
			return c, true
		}
	}
	return Call{}, false
}
