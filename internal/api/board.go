package api

import (
	"time"

	"conduit/internal/rpc"
)

// The workflow board.
const (
	// WatchBoard returns once the board's revision differs from BoardQuery.Seen. The
	// files are watched only during the call.
	WatchBoard rpc.Method[BoardQuery, Board] = "board.watch"
	// LeaveBoard ends the connection's watches whose BoardQuery.Turn is lower than the
	// one given.
	LeaveBoard rpc.Method[int64, rpc.None]        = "board.leave"
	SteerBoard rpc.Method[BoardCommand, rpc.None] = "board.steer"
	// ChangeCard returns the card's ID.
	ChangeCard rpc.Method[CardChange, string] = "board.card"
	// StartBoard returns once a dispatcher has taken the run, or has failed to.
	StartBoard rpc.Method[BoardStart, rpc.None] = "board.start"
	// ListWorkers returns the kinds that can work on the caller's cards, the default first.
	ListWorkers rpc.Method[rpc.None, []string] = "board.workers"
)

// BoardRoot names the files of one workflow, by absolute paths.
type BoardRoot struct {
	Dir      string `json:"dir"`
	Status   string `json:"status"`
	Workflow string `json:"workflow"`
}

// BoardQuery says what a client is looking at.
type BoardQuery struct {
	// Dir is a project, whose latest workflow is shown if there is no Root.
	Dir  string    `json:"dir,omitempty"`
	Root BoardRoot `json:"root,omitzero"`
	// Run is a past run, in place of the present one.
	Run string `json:"run,omitempty"`

	// These ask for Board's Detail, Runs, Workflows and Log.
	Card      CardKey   `json:"card,omitzero"`
	Runs      bool      `json:"runs,omitempty"`
	Workflows bool      `json:"workflows,omitempty"`
	Since     time.Time `json:"since,omitzero"`

	// Seen is the Revision that the client has. With none the answer comes at once.
	Seen uint64 `json:"seen,omitempty"`
	// Turn orders a connection's watches: a later one ends an earlier.
	Turn int64 `json:"turn,omitempty"`
}

// BoardCommand is a change to the present run.
type BoardCommand struct {
	Root BoardRoot `json:"root"`
	Do   BoardVerb `json:"do"`
	// Card and Text are those of a comment.
	Card string `json:"card,omitempty"`
	Text string `json:"text,omitempty"`
}

// BoardVerb is what a BoardOrder does.
type BoardVerb string

// The verbs that the board view has keys for.
const (
	PauseRun  BoardVerb = "pause"
	ResumeRun BoardVerb = "resume"
	CommentOn BoardVerb = "comment"
)

// CardChange is a change to one card, which may lead a dispatcher to start a worker.
type CardChange struct {
	Root BoardRoot `json:"root"`
	Do   CardVerb  `json:"do"`
	Card string    `json:"card,omitempty"`
	// Text is the instruction, and After the cards that a new one waits for.
	Text  string   `json:"text,omitempty"`
	After []string `json:"after,omitempty"`
}

// CardVerb is what a CardChange does.
type CardVerb string

// The changes to a card.
const (
	AddCard   CardVerb = "add"
	EditCard  CardVerb = "edit"
	RetryCard CardVerb = "retry"
	DropCard  CardVerb = "drop"
)

// BoardStart gives a workflow's cards to workers of one kind, Cap at a time.
type BoardStart struct {
	Root   BoardRoot `json:"root"`
	Worker string    `json:"worker"`
	Cap    int       `json:"cap"`
}

// Board is one run of a workflow, with the compile and integration that led to it.
type Board struct {
	Revision uint64    `json:"revision"`
	Root     BoardRoot `json:"root"`
	Name     string    `json:"name"`
	Goal     string    `json:"goal"`
	RunID    string    `json:"run_id"`
	// Stages are in their order, and there are none without a workflow.
	Stages []BoardStage `json:"stages"`
	// Active is the stage that the run has come to.
	Active BoardStage `json:"active"`
	Cards  []Card     `json:"cards"`
	Latest CardUpdate `json:"latest,omitzero"`
	// Dispatched means that a dispatcher gives out the cards. Cap is the workflow's own limit, if any.
	Dispatched bool `json:"dispatched,omitempty"`
	Cap        int  `json:"cap,omitempty"`
	// Queue is where the project's plain tasks go.
	Queue BoardRoot `json:"queue"`
	// Others counts the project's other workflows.
	Others int `json:"others,omitempty"`
	// Error names a file that cannot be read. What it last held is still shown.
	Error string `json:"fault,omitempty"`

	Detail    *CardDetail  `json:"detail,omitempty"`
	Runs      []RunSummary `json:"runs,omitempty"`
	Workflows []RunSummary `json:"workflows,omitempty"`
	Log       []CardUpdate `json:"log,omitempty"`
}

// Phase names a stage.
type Phase string

// The phases, as they are shown.
const (
	PhaseCompile   Phase = "Compile"
	PhaseIntegrate Phase = "Integrate"
	PhaseWork      Phase = "Work"
)

// RunState is the state of a stage.
type RunState string

// All but the first are the states of status.json.
const (
	RunUnstarted RunState = "not started"
	RunRunning   RunState = "running"
	RunPaused    RunState = "paused"
	RunDone      RunState = "done"
	RunFailed    RunState = "failed"
)

// Finished reports whether the stage has ended, well or badly.
func (s RunState) Finished() bool { return s == RunDone || s == RunFailed }

// BoardStage is the progress of one phase.
type BoardStage struct {
	Phase   Phase    `json:"phase"`
	State   RunState `json:"state"`
	Reason  string   `json:"reason,omitempty"`
	Done    int      `json:"done"`
	Total   int      `json:"total"`
	Updates int      `json:"updates"`
	// Began and Last are its start and the latest start or end of anything in it.
	Began time.Time `json:"began,omitzero"`
	Last  time.Time `json:"last,omitzero"`
	// Worked is the work time up to Since. Since is zero while the timer is stopped.
	Worked time.Duration `json:"worked"`
	Since  time.Time     `json:"since,omitzero"`
}

// WorkTime is how long the stage has run, less its pauses.
func (s BoardStage) WorkTime(now time.Time) time.Duration {
	if s.Since.IsZero() {
		return s.Worked
	}
	return s.Worked + max(now.Sub(s.Since), 0)
}

// Column is where a card stands.
type Column int

// The columns, from left to right.
const (
	CardPending Column = iota
	CardRunning
	CardChecking
	CardDone
	CardFailed
	// Columns is how many there are.
	Columns
)

// CardKey names a card of a Board.
type CardKey struct {
	Phase Phase  `json:"phase"`
	ID    string `json:"id"`
}

// Card is what shows of a card without opening it.
type Card struct {
	CardKey
	Title  string `json:"title"`
	Column Column `json:"column"`
	// Line is its status in one line: what it waits for, its latest update or the
	// checker's summary.
	Line        string `json:"line,omitempty"`
	Attempt     int    `json:"attempt,omitempty"`
	MaxAttempts int    `json:"max_attempts,omitempty"`
	SelfChecked bool   `json:"self_checked,omitempty"`
	// Tag is "retired", or a loop's progress.
	Tag      string    `json:"tag,omitempty"`
	Comments int       `json:"comments,omitempty"`
	Began    time.Time `json:"began,omitzero"`
	Ended    time.Time `json:"ended,omitzero"`
	// FailedChecks are the times of its failed checks.
	FailedChecks []time.Time `json:"setbacks,omitempty"`
	Worker       Worker      `json:"worker,omitzero"`
}

// Worker is the pane that works on a card.
type Worker struct {
	AgentID string `json:"agent_id"`
	Name    string `json:"name"`
	// GateID and Question are set while it waits at a gate.
	GateID   string `json:"gate_id,omitempty"`
	Question string `json:"question,omitempty"`
}

// CardUpdate is a line that was logged on a card.
type CardUpdate struct {
	Card  CardKey   `json:"card"`
	Title string    `json:"title"`
	At    time.Time `json:"at"`
	Note  string    `json:"note"`
	// Seq orders the updates of one millisecond.
	Seq int `json:"seq,omitempty"`
	// System marks a line that no worker wrote.
	System bool `json:"system,omitempty"`
}

// CardDetail is what an opened card shows.
type CardDetail struct {
	Instruction string       `json:"instruction"`
	Requires    []string     `json:"requires,omitempty"`
	Items       []string     `json:"items,omitempty"`
	Updates     []CardUpdate `json:"updates,omitempty"`
	Check       *CardCheck   `json:"check,omitempty"`
	// Feedback is why the last attempt failed, if Check does not say so.
	Feedback string        `json:"feedback,omitempty"`
	Comments []CardComment `json:"comments,omitempty"`
	// Receipt is the text of the file at ReceiptPath, or its start if that is long.
	Receipt     string   `json:"receipt,omitempty"`
	ReceiptPath string   `json:"receipt_path,omitempty"`
	ReceiptCut  bool     `json:"receipt_cut,omitempty"`
	Artifacts   []string `json:"artifacts,omitempty"`
}

// CardCheck is the latest verdict on a card.
type CardCheck struct {
	Passed   bool   `json:"passed"`
	Summary  string `json:"summary,omitempty"`
	Made     string `json:"made,omitempty"`
	Checked  string `json:"checked,omitempty"`
	Evidence string `json:"evidence,omitempty"`
}

// CardComment is a person's note on a card.
type CardComment struct {
	Text       string `json:"text"`
	Status     string `json:"standing"`
	Resolution string `json:"resolution,omitempty"`
}

// RunSummary is a row of a list of runs or of workflows.
type RunSummary struct {
	BoardStage
	Root  BoardRoot `json:"root"`
	Name  string    `json:"name"`
	RunID string    `json:"run_id"`
}
