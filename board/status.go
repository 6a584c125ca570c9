package board

import (
	"cmp"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// State is how far a run or a card has come.
type State string

// Only a run is Paused, and only a card Pending or Blocked.
const (
	Pending State = "pending"
	Running State = "running"
	Paused  State = "paused"
	Done    State = "done"
	Failed  State = "failed"
	Blocked State = "blocked"
)

// Finished reports whether nothing more will happen by itself.
func (s State) Finished() bool { return s == Done || s == Failed || s == Blocked }

// Gate is how far a card's check has come.
type Gate string

// The states of a gate.
const (
	GatePending  Gate = "pending"
	GateChecking Gate = "checking"
	GatePassed   Gate = "passed"
	GateFailed   Gate = "failed"
)

// Status is status.json: one run of a workflow. Its methods change it in memory;
// inside [Root.Change] those changes are saved.
type Status struct {
	Workflow        string `json:"workflow"`
	RunID           string `json:"run_id"`
	RunName         string `json:"run_name,omitzero"`
	AutoImprove     bool   `json:"auto_improve"`
	State           State  `json:"status"`
	Goal            string `json:"goal"`
	CurrentStep     ID     `json:"current_step"`
	StartedAt       Time   `json:"started_at"`
	ElapsedMS       int64  `json:"elapsed_ms"`
	RunningSince    Time   `json:"running_since"`
	Steps           Steps  `json:"steps"`
	RunDir          string `json:"run_dir,omitzero"`
	BeatSeq         int    `json:"beat_seq,omitzero"`
	CurrentStepGoal string `json:"current_step_goal,omitzero"`
	PausedAt        Time   `json:"paused_at,omitzero"`
	Notes           []Note `json:"developer_notes,omitzero"`
	EndedAt         Time   `json:"endedAt,omitzero"`
	FailedStep      ID     `json:"failed_step,omitzero"`
	FailedReason    string `json:"failed_reason,omitzero"`

	// PlanPath leads from the root to the workflow, if that is not workflow.json.
	PlanPath string `json:"workflow_path,omitzero"`
	// Input is what the person gave the run to work on, and SkillDir the folder of its skill.
	Input    string `json:"input,omitzero"`
	SkillDir string `json:"skill_dir,omitzero"`
	// PausedForCap means that the dispatcher paused the run, and will resume it when the
	// daily cap on model use allows.
	PausedForCap bool `json:"paused_for_cap,omitzero"`
	// Leftovers has the time of change of each file that was in artifacts/ before the run.
	Leftovers map[string]string `json:"leftover_artifacts,omitempty"`

	Unknown Raw `json:",embed"`

	// Plan is the workflow, and is never nil. Steps has an entry for each of its cards.
	Plan *Workflow `json:"-"`

	root Root
	// What the present change did, for its commit to follow up.
	ended  bool
	passed []ID
}

// Steps holds the state of each card, or of each sub-card for one item of a loop.
type Steps map[ID]*Step

// Step is a card's state in a run.
type Step struct {
	State State `json:"status"`
	Gate  Gate  `json:"gate,omitzero"`
	// Attempt counts from 1, and grows with each failed check.
	Attempt int `json:"attempt,omitzero"`
	// Loop is nil for a plain card.
	Loop      *Loop  `json:",embed"`
	StartedAt Time   `json:"started_at,omitzero"`
	Beats     []Beat `json:"heartbeat,omitzero"`
	// Artifacts, Artifact and Receipt are relative to artifacts/.
	Artifacts []string `json:"artifacts,omitzero"`
	// Verdicts holds only the latest; see [Step.Verdict].
	Verdicts            []Verdict `json:"gate_detail,omitzero"`
	LastFeedback        string    `json:"last_feedback,omitzero"`
	LastFailedAttempt   int       `json:"last_failed_attempt,omitzero"`
	LastFailedAt        Time      `json:"last_failed_at,omitzero"`
	LastConsumedCheckID string    `json:"last_consumed_check_id,omitzero"`
	Artifact            string    `json:"artifact,omitzero"`
	Receipt             string    `json:"receipt,omitzero"`
	CompletedAt         Time      `json:"completed_at,omitzero"`
	DispatchNote        string    `json:"dispatch_note,omitzero"`

	// HandedOverAt is set while the card waits for the independent checker.
	HandedOverAt Time `json:"handed_over_at,omitzero"`
	// OwnVerdict is what the worker said of itself to a dispatcher with a checker.
	OwnVerdict *Verdict `json:"worker_verdict,omitzero"`
	// Worker names the pane that works on the card, if there is one.
	Worker string `json:"worker,omitzero"`
	// CopyOf is set only in the file, on the twin of a step under its card's legacy id. It
	// is the digest that both had when Conduit wrote them.
	CopyOf string `json:"copy_of,omitzero"`

	Unknown Raw `json:",embed"`
}

// Column is where a card stands on the board.
type Column int

// The columns, from left to right.
const (
	ColumnPending Column = iota
	ColumnRunning
	ColumnChecking
	ColumnDone
	ColumnFailed
)

// Column places the card. A failed check with attempts left is still Running.
func (s *Step) Column() Column {
	switch {
	case s.State == Done:
		return ColumnDone
	case s.State.Finished():
		return ColumnFailed
	case s.Gate == GateChecking || s.Gate == GatePassed:
		return ColumnChecking
	case s.State == Running:
		return ColumnRunning
	}
	return ColumnPending
}

// IDs returns the keys, indexes in their order.
func (s Steps) IDs() []ID {
	return slices.SortedFunc(maps.Keys(s), func(a, b ID) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) })
}

// Count returns how many cards are in a state.
func (s Steps) Count(state State) (n int) {
	for _, step := range s {
		if step.State == state {
			n++
		}
	}
	return n
}

// MarshalJSONTo writes 2 before 10.
func (s Steps) MarshalJSONTo(out *jsontext.Encoder) error {
	ids := s.IDs()
	return writeObject(out, len(ids), func(i int) (string, *Step) { return string(ids[i]), s[ids[i]] })
}

// attach joins a status to its plan, and gives every card a state.
func (s *Status) attach(root Root, plan *Workflow) {
	s.root = root
	s.Plan = plan
	s.Steps = s.Steps.withDefaults(plan.Steps)
}

// withDefaults gives every card a step, and moves steps stored under a legacy id to their
// index.
func (s Steps) withDefaults(cards []Card) Steps {
	if s == nil {
		s = Steps{}
	}
	maps.DeleteFunc(s, func(_ ID, step *Step) bool { return step == nil })
	for i, card := range cards {
		id := Index(i)
		if legacy := ID(card.Name); s[legacy] != nil {
			if _, isIndex := legacy.Index(); !isIndex {
				s[id] = laterOf(s[id], s[legacy])
				delete(s, legacy)
			}
		}
		if s[id] == nil {
			s[id] = &Step{State: Pending}
			if !card.IsLoop() {
				s[id].Gate = GatePending
				s[id].Attempt = 1
			}
		}
		if card.IsLoop() {
			s[id].Loop = cmp.Or(s[id].Loop, &Loop{Type: typeLoop})
			for j, iteration := range s[id].Loop.Iterations {
				s[id].Loop.Iterations[j].Steps = iteration.Steps.withDefaults(card.Steps)
			}
		}
	}
	return s
}
