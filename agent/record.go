package agent

import (
	"cmp"
	"time"

	"conduit/internal/api"
	"conduit/store"
)

// record is what is stored of an agent. Its environment never is.
type record struct {
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	ProjectID string    `json:"project_id"`
	Kind      string    `json:"kind"`
	Dir       string    `json:"dir"`
	Args      []string  `json:"args,omitempty"`
	Size      api.Size  `json:"size"`
	Created   time.Time `json:"created"`
	Base      string    `json:"base,omitempty"`
	// Credentials names variables that the first launch had, so that a resume
	// can say which it lacks.
	Credentials []string `json:"credentials,omitempty"`

	Task string `json:"task,omitempty"`
	// Conversation is the agent's own ID for what a restart resumes.
	Conversation string    `json:"conversation,omitempty"`
	Mark         api.Mark  `json:"mark,omitempty"`
	Inbox        []message `json:"inbox,omitempty"`
	// Unread are the messages that the agent has been given, and its model has not.
	Unread []message `json:"unread,omitempty"`
	// Prompted means that a prompt among the Args has been taken, if there is one.
	Prompted bool `json:"prompted,omitempty"`
	// Error is why the latest turn failed.
	Error      string    `json:"error,omitempty"`
	Transcript string    `json:"transcript,omitempty"`
	Used       api.Usage `json:"used,omitzero"`
	// Served are the last gates and requests for which a message was queued, so that none is twice.
	Served []string `json:"served,omitempty"`

	Run runRecord `json:"run"`
}

// runRecord is what is stored of the latest launch.
type runRecord struct {
	PID      int    `json:"pid"`
	Identity string `json:"identity"`
	Hooked   bool   `json:"hooked,omitempty"`
	// Reported is the state that the agent last gave, if it gives any.
	Reported activity `json:"reported,omitempty"`
	// Drafting stands in for the draft, which might be a password.
	Drafting bool `json:"drafting,omitempty"`
	Exited   bool `json:"exited,omitempty"`
	ExitCode *int `json:"exit_code,omitempty"`
	// Suspended means that it ended because Conduit did.
	Suspended bool   `json:"suspended,omitempty"`
	Need      string `json:"need,omitempty"`
	Guest     guest  `json:"guest,omitzero"`
	// Halted refuses every call from a rejection until the next prompt.
	Halted string `json:"halted,omitempty"`
	// AwaitsTurn means that it has been given a prompt, and has not started to work.
	AwaitsTurn bool `json:"awaits_turn,omitempty"`
	// Replaying means that it has resumed a conversation and been given no prompt, so
	// that any command on its screen is an old one.
	Replaying bool `json:"replaying,omitempty"`
	// NoMCP means that it could not be given the team's tools.
	NoMCP bool `json:"no_mcp,omitempty"`
	// Answer is what is still to be typed of a decision.
	Answer *answer `json:"answer,omitempty"`
}

// save stores the record. If it fails, the agent shows that and it is tried again.
func (a *Agent) save() error {
	err := a.file.Save(a.record)
	a.unsaved, a.saveFault = err != nil, ""
	if err != nil {
		a.saveFault = "its state cannot be saved: " + err.Error()
		a.reviewAt(time.Now().Add(store.RetryAfter))
	}
	return err
}

// reviewDisk stores what is not stored yet.
func (a *Agent) reviewDisk() {
	if a.unsaved {
		_ = a.save() // reported, and tried again
	}
	if a.elapsed(a.screenRefused, store.RetryAfter) && a.pane.Flush() != nil {
		a.screenRefused = time.Now()
		a.reviewAt(a.screenRefused.Add(store.RetryAfter))
	}
}

// saveAhead stores a step that is about to be taken, for a server that follows this
// one. A full disk does not hold the step up.
func (a *Agent) saveAhead() { _ = a.save() }

// Flush saves what the disk has refused. If it fails, the next server would lack that.
func (f *Fleet) Flush() (err error) {
	for _, a := range f.All() {
		a.mu.Lock()
		if err == nil && a.unsaved && !a.removed {
			err = a.save()
		}
		err = cmp.Or(err, a.pane.Flush())
		a.mu.Unlock()
	}
	return err
}
