// Package gate stores open decisions and the audit log, and judges tool calls.
//
// An open gate is stored, so it keeps its ID through a restart of the server. The
// first answer wins. A decision counts from the moment it is in the append-only
// audit log, and an approval that cannot be written there is refused. A closed
// gate is kept until its decision has been carried out, which server/decision sees to.
package gate

import (
	"cmp"
	"fmt"

	"conduit/internal/api"
)

// Hold is what waits at a gate, and so how a decision reaches it.
type Hold string

// The kinds of hold.
const (
	// HookCall is a tool call, or a command of a script. Its hook or shim waits, and prints the ruling.
	HookCall Hold = "hook call"
	// HookQuestion is a question. Its hook waits, and prints the answer.
	HookQuestion Hold = "hook question"
	// PaneQuestion is a question on the screen, which is answered with keys.
	PaneQuestion Hold = "pane question"
	// MessageQuestion is asked by an agent that works on, and is answered with a message.
	MessageQuestion Hold = "message question"
	// Freeze is a stopped tree of processes.
	Freeze Hold = "freeze"
	// Proposed holds nothing: a model asks for something to be done.
	Proposed Hold = "proposal"
)

// AtHook reports whether a hook waits for the decision.
func (h Hold) AtHook() bool { return h == HookCall || h == HookQuestion }

// MessageQuestionRule is the rule of every MessageQuestion.
const MessageQuestionRule = "prompt.message"

// Gate is a decision that is open, or made and not yet carried out.
type Gate struct {
	api.Gate
	Hold      Hold
	ProjectID string
	// Request names the hook run that waits, for a hold that is AtHook.
	Request string
	// Proposal is set if Hold is Proposed.
	Proposal *Proposal
	// Outcome is empty while the gate is open.
	Outcome api.Outcome
	Words   string
	// Person is who decided, if they have a name.
	Person string
}

// IsOpen reports whether the gate still waits for an answer.
func (g Gate) IsOpen() bool { return g.Outcome == "" }

// Refusal is what an agent is told of a gate that did not let it through.
func (g Gate) Refusal() string {
	what := "that command"
	if g.Source == api.SourceSupervisor {
		what = "what you were doing"
	}
	switch {
	case g.Outcome == api.Denied:
		return fmt.Sprintf("The user's policy forbids this (rule %s). %s Do not try it another way.", g.Rule, g.Reason)
	case g.Outcome == api.Answered:
		return "The user did not allow " + what + ", and says: " + g.Words
	case g.Outcome == api.Withdrawn:
		return "The command was not run: " + cmp.Or(g.Words, "its gate was withdrawn") + "."
	case g.Words != "":
		return "The user rejected " + what + ". Stop, and do not try it another way. Their reason: " + g.Words
	}
	return fmt.Sprintf("The user rejected %s (rule %s). Stop, do not try it another way, and wait for their instructions.", what, g.Rule)
}
