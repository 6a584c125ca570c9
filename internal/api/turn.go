package api

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"conduit/internal/rpc"
	"conduit/internal/textfmt"
)

// Methods on the history of turns. An agent is named as elsewhere, and may have been removed.
const (
	// ListTurns returns an agent's turns, oldest first. World.HistoryRevision says when to ask again.
	ListTurns rpc.Method[string, []Turn] = "turn.list"
	// ReadTurnDiff returns what one turn changed. Its files have no Stage.
	ReadTurnDiff rpc.Method[TurnRef, Diff] = "turn.diff"
	// SearchTurns finds text, in any case, in prompts, replies and commands. The newest come first.
	SearchTurns rpc.Method[string, []TurnMatch] = "turn.search"
	// Rewind takes back what an agent has changed, or takes a rewind back.
	Rewind rpc.Method[RewindRequest, Rewound] = "turn.rewind"
	// DismissFlag takes an agent's Flag off. Its turn keeps it.
	DismissFlag rpc.Method[string, rpc.None] = "turn.dismiss"
	// ReadHistorySize says what history takes on the disk, for each project that has any.
	ReadHistorySize rpc.Method[rpc.None, []HistorySize] = "history.size"
	// ClearHistory deletes every turn, snapshot and saved copy, of the project that the
	// caller has named or else of all. It returns what they took.
	ClearHistory rpc.Method[rpc.None, []HistorySize] = "history.clear"
)

// Turn is an agent's work from a prompt to its reply. Its strings come from agents: pass
// them through Visible before showing them.
type Turn struct {
	// Number counts from 1.
	Number int    `json:"turn"`
	Prompt string `json:"prompt"`
	// Reply is the end of the screen, for an agent that has no hook.
	Reply   string    `json:"reply"`
	Error   string    `json:"error"`
	Started time.Time `json:"started"`
	// Ended is null while the turn runs.
	Ended *time.Time `json:"ended"`
	Calls []TurnCall `json:"calls"`
	Files []TurnFile `json:"files"`
	// Git says what it did to branches, tags, stashes and HEAD, such as "moved branch main".
	Git   []string   `json:"git"`
	Flags []TurnFlag `json:"flags"`
	// Rewound means that its changes have been taken back.
	Rewound bool `json:"rewound"`
	// The tokens are null if the agent does not say.
	InputTokens  *int64 `json:"input_tokens"`
	OutputTokens *int64 `json:"output_tokens"`
}

// Totals says how much the turn changed, or is empty.
func (t Turn) Totals() string {
	if len(t.Files) == 0 {
		return ""
	}
	added, removed := t.LineCounts()
	return fmt.Sprintf("%s +%d -%d", textfmt.Count(len(t.Files), "file"), added, removed)
}

// Running reports whether the turn has yet to end.
func (t Turn) Running() bool { return t.Ended == nil }

// LineCounts adds up the lines that the turn added and removed.
func (t Turn) LineCounts() (added, removed int) {
	for _, f := range t.Files {
		added += f.Added
		removed += f.Removed
	}
	return added, removed
}

// FlagKinds names the kinds of its flags, each once.
func (t Turn) FlagKinds() []string {
	var kinds []string
	for _, flag := range t.Flags {
		if kind := string(flag.Kind); !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

// TurnCall is one tool call.
type TurnCall struct {
	Tool string `json:"tool"`
	// Text is the command, the files that are written, or else the arguments.
	Text string `json:"text"`
	// Failed is also set for a call that was refused.
	Failed bool `json:"failed"`
	// Result is the start and the end of what it gave the model. Only a person with
	// full rights is given it, since it may show an ignored file.
	Result string `json:"result,omitempty"`
	// UndoID is set if `conduit undo` can take back this call alone.
	UndoID string `json:"undo_id,omitempty"`
}

// TurnFile is a file that a turn changed.
type TurnFile struct {
	// Path starts from the checkout's root, or is absolute for a file outside it.
	Path    string `json:"path"`
	Change  Change `json:"change"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
	// Unsure means that it cannot be told whether this agent made the change.
	Unsure bool `json:"unsure,omitempty"`
}

// FlagKind sorts what is worth the person's attention in a turn.
type FlagKind string

// The kinds, gravest first.
const (
	// FlagOverwroteWork is someone else's uncommitted work that the turn has destroyed.
	FlagOverwroteWork FlagKind = "overwrote-work"
	// FlagTestsWeakened is a test or an assertion that was taken away after a failure, unasked.
	FlagTestsWeakened FlagKind = "tests-weakened"
	// FlagUnverifiedClaim is a claim that tests or the build pass, which the calls do not bear out.
	FlagUnverifiedClaim FlagKind = "unverified-claim"
	// FlagLoop is the same failure through several rounds of edits, or an edit made and unmade.
	FlagLoop FlagKind = "loop"
	// FlagOutsideCheckout is a write outside the agent's checkout.
	FlagOutsideCheckout FlagKind = "outside-checkout"
	// FlagNotSaved names something that a rewind could not bring back.
	FlagNotSaved FlagKind = "not-saved"
	// FlagQuestion is a reply that asks something which the agent needs answered.
	FlagQuestion FlagKind = "question"
)

// FlagKinds lists them in that order.
var FlagKinds = []FlagKind{FlagOverwroteWork, FlagTestsWeakened, FlagUnverifiedClaim, FlagLoop, FlagOutsideCheckout, FlagNotSaved, FlagQuestion}

// TurnFlag is one such thing, with its evidence in a line.
type TurnFlag struct {
	Kind FlagKind `json:"kind"`
	Text string   `json:"text"`
	// Call is the place in the turn's Calls, from 1, and Path the file, that shows it. Either may be missing.
	Call int    `json:"call,omitempty"`
	Path string `json:"path,omitempty"`
	// Message is prepared for the person to edit, and send to the agent. A question has none.
	Message string `json:"message,omitempty"`
}

// AgentFlag is the gravest flag of an agent's latest turn. It stands until the agent's next
// prompt, a rewind, or DismissFlag.
type AgentFlag struct {
	TurnFlag
	Turn int `json:"turn"`
	// More counts the turn's other flags.
	More int `json:"more"`
}

// TurnRef names a turn.
type TurnRef struct {
	Agent string `json:"agent"`
	Turn  int    `json:"turn"`
}

// TurnMatch is a line of a turn that has some text.
type TurnMatch struct {
	Agent   string `json:"agent"`
	AgentID string `json:"agent_id"`
	Project string `json:"project"`
	// Removed means that the agent is no longer listed.
	Removed bool      `json:"removed"`
	Turn    int       `json:"turn"`
	Time    time.Time `json:"time"`
	// In is "prompt", "reply" or "command".
	In   string `json:"in"`
	Text string `json:"text"`
}

// RewindRequest asks to go back to before a turn.
type RewindRequest struct {
	Agent string `json:"agent"`
	// Turn 0 is the latest that is not rewound.
	Turn int `json:"turn,omitempty"`
	// Path, if set, is a TurnFile's. That file alone is put back as it was before the
	// turn, whatever has happened to it since, and no turn counts as rewound.
	Path string `json:"path,omitempty"`
	// Redo takes back the agent's last rewind, and goes with neither Turn nor Path.
	Redo bool `json:"redo,omitempty"`
	// DryRun only says what would be done.
	DryRun bool `json:"dry_run,omitempty"`
	// Say is added to what the agent is told.
	Say string `json:"say,omitempty"`
}

// Rewound is what a rewind did, or would do.
type Rewound struct {
	Agent string `json:"agent"`
	// Turns are those that are taken back, or by a redo put in place again.
	Turns  []int `json:"turns"`
	Redo   bool  `json:"redo"`
	DryRun bool  `json:"dry_run"`
	Reverted
	// Told means that a message about it is queued for the agent.
	Told bool `json:"told"`
}

// Reverted is what taking changes back does to the disk.
type Reverted struct {
	Changes []RevertedFile `json:"changes"`
	// Git has a phrase for each thing done to a repository, such as "branch main back to 1a2b3c4".
	Git     []string  `json:"git"`
	Skipped []Skipped `json:"skipped"`
	// Notes are sentences, such as how to get dropped commits back.
	Notes []string `json:"notes"`
}

// RevertAction is what is done to one file.
type RevertAction string

// The actions.
const (
	// Restore puts a file back as it was.
	Restore RevertAction = "restore"
	// Remove deletes a file that was not there before.
	Remove RevertAction = "remove"
	// MergeBack takes the agent's lines out, and keeps someone's later edit.
	MergeBack RevertAction = "merge"
)

// RevertedFile is one file that is changed.
type RevertedFile struct {
	Path   string       `json:"path"`
	Action RevertAction `json:"action"`
}

// ChangesNothing reports whether the disk stays as it is.
func (r Reverted) ChangesNothing() bool { return len(r.Changes)+len(r.Git) == 0 }

// maxListed is how many files Details names.
const maxListed = 40

// Details has a line for each thing that is done or skipped. They are safe to show.
func (r Reverted) Details() []string {
	var lines []string
	for _, f := range r.Changes[:min(len(r.Changes), maxListed)] {
		lines = append(lines, fmt.Sprintf("%-8s %s", f.Action, f.Path))
	}
	if more := len(r.Changes) - maxListed; more > 0 {
		lines = append(lines, "and "+textfmt.Count(more, "more file"))
	}
	for _, phrase := range r.Git {
		lines = append(lines, fmt.Sprintf("%-8s %s", "git", phrase))
	}
	for _, s := range r.Skipped {
		lines = append(lines, fmt.Sprintf("%-8s %s: %s", "skipped", s.Name, s.Reason))
	}
	lines = append(lines, r.Notes...)
	for i, line := range lines {
		lines[i] = textfmt.VisibleLine(line)
	}
	return lines
}

// Span names the turns, as in "turns 2 to 4".
func (r Rewound) Span() string {
	switch len(r.Turns) {
	case 0:
		return "one file"
	case 1:
		return fmt.Sprint("turn ", r.Turns[0])
	}
	return fmt.Sprintf("turns %d to %d", slices.Min(r.Turns), slices.Max(r.Turns))
}

// Headline says in a line what was done, or would be. It is safe to show.
func (r Rewound) Headline() string {
	verb := "Rewound"
	switch {
	case r.Redo && r.DryRun:
		verb = "Would redo"
	case r.Redo:
		verb = "Redid"
	case r.DryRun:
		verb = "Would rewind"
	}
	amounts := []string{textfmt.Count(len(r.Changes), "file")}
	if len(r.Skipped) > 0 {
		amounts = append(amounts, fmt.Sprint(len(r.Skipped), " skipped"))
	}
	return textfmt.VisibleLine(fmt.Sprintf("%s %s of %s: %s", verb, r.Span(), r.Agent, strings.Join(amounts, ", ")))
}

// HistorySize is what one project's history takes on the disk.
type HistorySize struct {
	// Project is its ID, once the project is forgotten.
	Project string `json:"project"`
	Turns   int    `json:"turns"`
	Bytes   int64  `json:"bytes"`
}
