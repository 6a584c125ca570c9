package gate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"conduit/internal/api"
	"conduit/internal/textfmt"
)

// Proposer is a model that may ask to act.
type Proposer string

// The proposers.
const (
	BySupervisor Proposer = "supervisor"
	ByKeeper     Proposer = "keeper"
	// ByClient is an outside MCP client that uses the Keeper's tools.
	ByClient Proposer = "client"
)

// Action is what a proposal would do.
type Action string

// The actions. The comment names the fields of Proposal that each reads.
const (
	MessageAgent  Action = "message"        // AgentID, Message
	Broadcast     Action = "broadcast"      // ProjectID, Message
	CreateProject Action = "create-project" // Dir; Name if given
	CreateAgent   Action = "create-agent"   // ProjectID, Kind; Name, Worktree and Message if given
	StartAgent    Action = "start-agent"    // AgentID, of one that has exited
	StopAgent     Action = "stop-agent"     // AgentID
	RewindAgent   Action = "rewind"         // AgentID, Turn, Message
)

const (
	// maxProposals is how many of one proposer's may be open.
	maxProposals = 20
	maxRefusals  = 500
	// keeperRefusal is how long a refusal binds the Keeper or a client. They propose what
	// the person asks for, who may change their mind.
	keeperRefusal = 10 * time.Minute
)

// Proposal is something that a model wants done. It has no effect until a person
// approves it.
type Proposal struct {
	By Proposer `json:"by"`
	// Label is the proposer's name, which its messages start with.
	Label     string `json:"label"`
	Reasoning string `json:"reasoning"`

	Action    Action `json:"action"`
	AgentID   string `json:"agent_id,omitempty"`
	ProjectID string `json:"project_id,omitempty"`
	Message   string `json:"message,omitempty"`
	Name      string `json:"name,omitempty"`
	Kind      string `json:"kind,omitempty"`
	// Dir is absolute.
	Dir      string `json:"dir,omitempty"`
	Worktree bool   `json:"worktree,omitempty"`
	// Turn is the first to take back.
	Turn int `json:"turn,omitempty"`

	// Recipients are the IDs of the agents that the person is told would get the
	// message. The server fills them in.
	Recipients []string `json:"recipients,omitempty"`
	// Rewinds are the turns that the person is told would be taken back.
	Rewinds []int `json:"rewinds,omitempty"`
}

// Settled is what became of a proposal.
type Settled struct {
	ID string
	// Proposal has the AgentID or ProjectID of what it created.
	Proposal
	// Text is what the person was shown.
	Text    string
	Outcome api.Outcome
	// Words are the person's, or why it was withdrawn.
	Words string
	// Posted maps each recipient's ID to the ID of the message queued for it.
	Posted map[string]string
	// Err is why an approved one was not carried out in full.
	Err error
}

// refusal is a proposal that a person turned down.
type refusal struct {
	Proposal Proposal  `json:"proposal"`
	Words    string    `json:"words,omitempty"`
	At       time.Time `json:"at"`
}

// Tidy returns the proposal with its message as an agent would get it. It refuses
// one that could not be shown exactly.
func (p Proposal) Tidy() (Proposal, error) {
	p.Message = strings.TrimSpace(strings.NewReplacer("\r\n", "\n", "\t", "    ").Replace(p.Message))
	switch {
	case p.Message == "" && (p.Action == MessageAgent || p.Action == Broadcast || p.Action == RewindAgent):
		return p, errors.New("the message is empty")
	case len(p.Message)+len(p.Reasoning) > api.MaxText:
		return p, fmt.Errorf("the proposal is over the limit of %d KB", api.MaxText>>10)
	case textfmt.Visible(p.Message) != p.Message:
		return p, errors.New("the message has control or invisible characters; use plain text")
	}
	return p, nil
}

// repeats reports whether both ask for the same, whatever their case and spacing.
func (p Proposal) repeats(o Proposal) bool {
	return p.By == o.By && p.Action == o.Action && p.AgentID == o.AgentID && p.ProjectID == o.ProjectID &&
		p.Name == o.Name && p.Kind == o.Kind && p.Dir == o.Dir && p.Worktree == o.Worktree && p.Turn == o.Turn &&
		slices.EqualFunc(strings.Fields(p.Message), strings.Fields(o.Message), strings.EqualFold)
}

// Propose opens a gate for a proposal, whose target and text are in shown. It
// refuses a repeat of one that is open or was turned down.
func (q *Queue) Propose(p Proposal, shown api.Gate) (Gate, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	open := 0
	for _, g := range q.gates {
		if g.Proposal == nil || g.Proposal.By != p.By {
			continue
		}
		open++
		if p.repeats(*g.Proposal) {
			return Gate{}, fmt.Errorf("that is proposal %s already, which waits for the person", g.ID)
		}
	}
	if open >= maxProposals {
		return Gate{}, fmt.Errorf("%d proposals wait for the person already, which is the limit", open)
	}
	for _, r := range q.refusals {
		if p.repeats(r.Proposal) && (p.By == BySupervisor || time.Since(r.At) < keeperRefusal) {
			return Gate{}, fmt.Errorf("the person rejected that already (their reason: %s)", cmp.Or(r.Words, "none given"))
		}
	}
	shown.Source = api.SourceProposal
	shown.Rule = string(p.By) + "." + string(p.Action)
	shown.Proposer = p.Label
	shown.Reason = p.Reasoning
	return q.raise(Gate{Gate: shown, Hold: Proposed, ProjectID: p.ProjectID, Proposal: &p}), nil
}

// noteRefusal remembers a proposal that was turned down.
func (q *Queue) noteRefusal(g Gate) {
	if g.Proposal != nil && (g.Outcome == api.Rejected || g.Outcome == api.Answered) {
		q.refusals = append(q.refusals[max(0, len(q.refusals)+1-maxRefusals):], refusal{*g.Proposal, g.Words, time.Now()})
	}
}
