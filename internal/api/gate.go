package api

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"conduit/internal/rpc"
)

// Methods on gates.
const (
	// ListGates returns the open gates in queue order: oldest first, routine last.
	ListGates rpc.Method[rpc.None, []Gate] = "gate.list"
	// Decide closes a gate. The first answer wins; later ones are refused.
	Decide rpc.Method[Decision, rpc.None] = "gate.decide"
	// ListAudit returns the decisions made since a time, oldest first.
	ListAudit rpc.Method[AuditQuery, []AuditEntry] = "gate.audit"
	// ReadAudit returns the page of the audit log at an offset. The first is at 0.
	ReadAudit rpc.Method[int64, AuditPage] = "gate.audit.page"
	// RunHook reports an agent's hook event, and blocks while a gate holds it.
	RunHook rpc.Method[Hook, HookReply] = "hook"
	// GuardCommand asks whether a program may run, and blocks while a gate holds it. It
	// returns why not, or "".
	GuardCommand rpc.Method[GuardedCommand, string] = "guard"
)

// Source is what raised a gate.
type Source string

// The sources of gates.
const (
	// SourceHook holds a tool call that has not run.
	SourceHook Source = "hook"
	// SourceCommand holds a program that a script is about to run.
	SourceCommand Source = "command"
	// SourceScreen freezes an agent that printed a command, which may have run.
	SourceScreen Source = "screen"
	// SourcePrompt is a question that the agent asks by itself.
	SourcePrompt Source = "prompt"
	// SourceSupervisor freezes an agent whose output a model called risky.
	SourceSupervisor Source = "supervisor"
	// SourceProposal holds nothing: a model asks to act, and Text is exactly what
	// would be sent or done. Agent is its target.
	SourceProposal Source = "proposal"
)

// Gate is an open decision. Its strings come from agents: pass them through
// Visible before showing them.
type Gate struct {
	ID      string `json:"id"`
	Agent   string `json:"agent"`
	AgentID string `json:"agent_id"`
	Project string `json:"project"`
	Source  Source `json:"source"`
	Rule    string `json:"rule"`
	// Proposer names who made a proposal, as the label of its message would.
	Proposer string `json:"proposer,omitempty"`
	// Reason says why the rule holds this, in a sentence.
	Reason string `json:"reason"`
	// Text is the exact command or question, and Part the piece that matched.
	Text string `json:"text"`
	Part string `json:"part,omitempty"`
	// Chain is the programs that started a command, such as "make teardown → sh → kubectl".
	Chain string `json:"chain,omitempty"`
	Dir   string `json:"dir"`
	Task  string `json:"task"`
	// Preview says what would be lost. It may arrive after the gate opens.
	Preview string `json:"preview"`
	// Undo says whether `conduit undo` could bring it back, and arrives likewise.
	Undo string `json:"undo"`
	// Command is the shell command that the gate is about, if it is about one.
	Command string `json:"command,omitempty"`
	// A question with Options is answered with one of them, by its text or its
	// number from 1, or with several if it is Multiple. One that WantsText takes any words.
	Options   []string `json:"options,omitempty"`
	Multiple  bool     `json:"multiple,omitempty"`
	WantsText bool     `json:"wants_text,omitempty"`
	// HasYes marks a menu in which one of the Options is a plain yes.
	HasYes bool `json:"has_yes,omitempty"`
	// Routine marks a hook-guarded agent's own dialog that matches no rule. It
	// gets a banner, and a modal only on request, since all its options are in the pane.
	Routine bool      `json:"routine,omitempty"`
	Opened  time.Time `json:"opened"`
}

// HoldsCall reports whether the gate is about a command or a tool call that has not run.
func (g Gate) HoldsCall() bool { return g.Source == SourceHook || g.Source == SourceCommand }

// CanApprove reports whether a plain yes answers the gate.
func (g Gate) CanApprove() bool { return g.HasYes || len(g.Options) == 0 && !g.WantsText }

// Line is the gate for a place that has one row. Of a prompt it is the command or the
// question, without the menu and the screen above it.
func (g Gate) Line() string {
	switch {
	case g.Source != SourcePrompt:
		return g.Text
	case g.Command == "":
		return strings.Join(g.questionLines(), " ")
	case g.Routine:
		return strings.ReplaceAll(g.Command, "\n", " ") // the pane may have wrapped it
	}
	return g.Command
}

// questionLines returns the lines of a prompt that say what it asks.
func (g Gate) questionLines() []string {
	lines := strings.Split(g.Text, "\n")
	menu := lastIndex(lines, g.isFirstOption)
	if menu > 0 {
		lines = lines[:menu]
	}
	end := lastIndex(lines, func(line string) bool { return strings.Contains(line, "?") })
	switch {
	case end < 0 && len(g.Options) == 0:
		return lines[len(lines)-1:]
	case end < 0, menu > 0 && g.Rule == "prompt.proceed": // its subject is above it
		return lines
	}
	// A narrow pane wraps the question.
	start := lastIndex(lines[:end+1], func(line string) bool {
		return strings.HasPrefix(line, "Do you ") || strings.HasPrefix(line, "Would you ")
	})
	if start < 0 {
		start = end
	}
	if menu <= 0 {
		return lines[start : end+1]
	}
	// Codex names the files of an edit below its question, after a fixed description.
	return slices.DeleteFunc(lines[start:], func(line string) bool { return strings.HasPrefix(line, "Description: ") })
}

// isFirstOption recognises that row of a numbered menu, or of a hook's list of descriptions.
func (g Gate) isFirstOption(line string) bool {
	return len(g.Options) > 0 && (strings.Contains(line, "1. "+g.Options[0]) || strings.HasPrefix(line, g.Options[0]+": "))
}

func lastIndex(lines []string, match func(string) bool) int {
	for i, line := range slices.Backward(lines) {
		if match(line) {
			return i
		}
	}
	return -1
}

// ByKeeper reports whether the Keeper proposed it, and not the Supervisor. A
// proposal's Rule is "proposer.action".
func (g Gate) ByKeeper() bool {
	return g.Source == SourceProposal && strings.HasPrefix(g.Rule, "keeper.")
}

// Outcome is how a gate closed.
type Outcome string

// The outcomes. Only Approved lets a command run.
const (
	Approved Outcome = "approved"
	// Rejected refuses, and ends the agent's turn.
	Rejected Outcome = "rejected"
	// Answered refuses, and the agent goes on with the person's words.
	Answered Outcome = "answered"
	// Denied is a call that a policy refused, with no gate.
	Denied Outcome = "denied"
	// LetThrough is a call that a rule matched, and that was saved and run with no gate.
	LetThrough Outcome = "saved"
	// Withdrawn is a gate whose question went away.
	Withdrawn Outcome = "withdrawn"
)

// Decision is a person's answer to a gate.
type Decision struct {
	ID      string  `json:"id"`
	Outcome Outcome `json:"outcome"`
	// Words is the reason for a rejection, or the answer.
	Words string `json:"words,omitempty"`
	// Always, with Approved, also allows the gate's exact Command in its project
	// from now on.
	Always bool `json:"always,omitempty"`
	// AlwaysPart, with Always, allows the gate's Part in place of its exact Command.
	AlwaysPart bool `json:"always_part,omitempty"`
}

// Decider is who closed a gate, as the server found out.
type Decider struct {
	// By is a user's name, or "conduit" for a withdrawal.
	By string `json:"by"`
	// From is the kind of client, and where it connected from.
	From string `json:"from,omitempty"`
	// Person is By again, if that is a name given to an ssh key.
	Person string `json:"person,omitempty"`
}

// AuditEntry is one decision, with the exact text that it was about.
type AuditEntry struct {
	Time    time.Time `json:"time"`
	ID      string    `json:"id"`
	Agent   string    `json:"agent"`
	Project string    `json:"project"`
	Source  Source    `json:"source"`
	Rule    string    `json:"rule"`
	Text    string    `json:"text"`
	Dir     string    `json:"dir"`
	Outcome Outcome   `json:"outcome"`
	Words   string    `json:"words,omitempty"`
	Decider
	// ProjectID finds the project again after it has been renamed.
	ProjectID string `json:"project_id,omitempty"`
}

// AuditQuery selects the latest decisions.
type AuditQuery struct {
	Since time.Time `json:"since"`
}

// AuditPage is a part of the audit log, oldest first. It may be empty and not the last.
type AuditPage struct {
	Entries []AuditEntry `json:"entries"`
	// Next is the offset of the next page, or 0 after the last.
	Next int64 `json:"next"`
}

// Hook is one run of an agent's hook.
type Hook struct {
	// Request stays the same when the hook dials again.
	Request string `json:"request"`
	// Kind says whose format Payload is in.
	Kind    string          `json:"kind"`
	Payload json.RawMessage `json:"payload"`
}

// GuardedCommand is a program that a shim is about to run. Its names need not be UTF-8.
type GuardedCommand struct {
	// Request stays the same when the shim dials again.
	Request string   `json:"request"`
	Args    [][]byte `json:"args"`
	Dir     []byte   `json:"dir"`
	// Env has the variables that say where it acts.
	Env Env `json:"env,omitempty"`
}

// HookReply is what the hook prints for its agent.
type HookReply struct {
	Output string `json:"output,omitempty"`
}
