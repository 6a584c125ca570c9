package keeper

import (
	"cmp"
	"fmt"
	"slices"

	"conduit/gate"
	"conduit/internal/api"
	"conduit/internal/llm"
)

const (
	maxAwaited = 100
	maxRecent  = 64
)

// Turn is a step of an agent's conversation.
type Turn struct {
	Step    Step
	AgentID string
	Agent   string
	// MessageID goes with Delivered and Dropped.
	MessageID string
	// Text is the reply, where the agent's hook tells.
	Text string
}

// Step is a kind of Turn.
type Step int

// The steps.
const (
	Delivered Step = iota
	Dropped
	Replied
	Ended
)

// awaitedReply is an approved message whose reply has yet to come.
type awaitedReply struct {
	Proposal  string `json:"proposal"`
	AgentID   string `json:"agent_id"`
	MessageID string `json:"message_id"`
	Delivered bool   `json:"delivered,omitempty"`
	// ForClient means that an MCP client proposed the message, and not she.
	ForClient bool `json:"for_client,omitempty"`
}

// OnProposalSettled notes what became of a proposal: in her conversation, or for the MCP
// client that made it.
func (k *Keeper) OnProposalSettled(s gate.Settled) {
	text := k.outcome(s)
	forClient := s.By == gate.ByClient
	k.mu.Lock()
	if forClient {
		k.trackProposal(s.ID).Recipients = len(s.Posted)
		k.noteForClient(s.ID, text)
	} else {
		k.add(api.KeeperEntry{Role: api.KeeperNoted, Text: text})
	}
	for agentID, messageID := range s.Posted {
		k.state.Awaited = append(k.state.Awaited, awaitedReply{Proposal: s.ID, AgentID: agentID, MessageID: messageID, ForClient: forClient})
		// The message was queued before this call, and may be delivered already.
		if i := slices.IndexFunc(k.recent, func(t Turn) bool { return t.MessageID == messageID }); i >= 0 {
			for _, t := range k.recent[i:] {
				k.advance(t, messageID)
			}
		}
	}
	k.state.Awaited = k.state.Awaited[max(0, len(k.state.Awaited)-maxAwaited):]
	k.mu.Unlock()
	k.trySave()
}

func (k *Keeper) outcome(s gate.Settled) string {
	text := fmt.Sprintf("Proposal %s was %s", s.ID, s.Outcome)
	switch {
	case s.Err != nil:
		text += ", but failed: " + s.Err.Error()
	case s.Outcome == api.Rejected:
		text += ". The reason: " + cmp.Or(s.Words, "none given")
	case s.Outcome == api.Answered:
		text = fmt.Sprintf("Proposal %s was not carried out. The answer instead: %s", s.ID, s.Words)
	case s.Outcome == api.Withdrawn:
		text += ": " + s.Words
	}
	what := s.Text
	if s.Action == gate.MessageAgent || s.Action == gate.Broadcast {
		recipients := filter(k.deps.Live.Agents(), func(a api.Agent) bool { return slices.Contains(s.Recipients, a.ID) })
		what = "To " + cmp.Or(fullNames(recipients), "an agent that is gone") + ": " + what
	}
	return llm.Clip(text, maxScreen) + "\n" + quote(llm.Clip(what, maxField))
}

// OnAgentTurn takes a step of an agent's conversation, so that its reply to one of her messages
// can be noted. It is quick and calls no agent, so an agent's lock may be held.
func (k *Keeper) OnAgentTurn(t Turn) {
	t.Text = llm.Clip(t.Text, maxScreen)
	k.mu.Lock()
	defer k.mu.Unlock()
	k.recent = append(k.recent[max(0, len(k.recent)+1-maxRecent):], t)
	for _, a := range slices.Clone(k.state.Awaited) {
		k.advance(t, a.MessageID)
	}
}

// advance applies a turn to the message that is awaited. The lock is held.
func (k *Keeper) advance(t Turn, messageID string) {
	i := slices.IndexFunc(k.state.Awaited, func(a awaitedReply) bool { return a.MessageID == messageID && a.AgentID == t.AgentID })
	if i < 0 {
		return
	}
	switch a := k.state.Awaited[i]; {
	case t.Step == Delivered && t.MessageID == messageID:
		k.state.Awaited[i].Delivered = true
		go k.trySave()
	case t.Step == Dropped && t.MessageID == messageID, a.Delivered && (t.Step == Replied || t.Step == Ended):
		k.state.Awaited = slices.Delete(k.state.Awaited, i, i+1)
		go k.noteReply(a, t)
	}
}

func (k *Keeper) noteReply(a awaitedReply, t Turn) {
	text := k.describeReply(a.Proposal, t)
	k.mu.Lock()
	if a.ForClient {
		k.noteForClient(a.Proposal, text)
	} else {
		k.add(api.KeeperEntry{Role: api.KeeperNoted, Text: text})
	}
	if !a.ForClient && t.Step == Replied {
		k.unreported = append(k.unreported, fmt.Sprintf("%s, to proposal %s", t.Agent, a.Proposal))
		k.startReport()
	}
	k.mu.Unlock()
	k.trySave()
}

func (k *Keeper) describeReply(proposal string, t Turn) string {
	switch {
	case t.Step == Dropped:
		return fmt.Sprintf("%s never got the message of proposal %s.", t.Agent, proposal)
	case t.Text != "":
		return fmt.Sprintf("%s replied to proposal %s:\n%s", t.Agent, proposal, quote(t.Text))
	}
	did := "paused"
	if t.Step == Ended {
		did = "exited"
	}
	if slices.ContainsFunc(k.deps.Live.Agents(), func(a api.Agent) bool { return a.ID == t.AgentID && a.Guard == api.GuardHook }) {
		return fmt.Sprintf("%s %s after proposal %s, with no reply. Its latest turn shows what it did.", t.Agent, did, proposal)
	}
	return fmt.Sprintf("%s %s after proposal %s, with this on its screen:\n%s", t.Agent, did, proposal, quote(screenText(k.deps.Live.Screen(t.AgentID))))
}
