package keeper

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"conduit/gate"
)

const (
	maxClientName      = 32
	maxClientProposals = 100
	// maxProposalWait is under the minute after which ServeMCP gives up on a call.
	maxProposalWait = 50 * time.Second
)

// clientProposal is what an MCP client can learn of a proposal that it made.
type clientProposal struct {
	ID string `json:"id"`
	// Notes are the outcome, and then one for each recipient. There are none while it is open.
	Notes      []string `json:"notes,omitempty"`
	Recipients int      `json:"recipients,omitempty"`
}

func (p clientProposal) finished() bool { return len(p.Notes) > p.Recipients }

func (p clientProposal) String() string {
	if len(p.Notes) == 0 {
		return fmt.Sprintf("Proposal %s waits for the person.", p.ID)
	}
	text := strings.Join(p.Notes, "\n")
	if !p.finished() {
		text += "\nA reply is still to come."
	}
	return text
}

// ClientContext returns the context for the tool calls of an MCP client that gives itself this name.
func (k *Keeper) ClientContext(home, name string) ToolContext {
	return ToolContext{
		Live: k.deps.Live, Hosts: k.deps.Hosts, Propose: k.proposeForClient, By: gate.ByClient, Label: clientLabel(name), Home: home,
		followProposal: k.followProposal,
	}
}

// clientLabel always starts with "MCP client", so that no name passes for another sender.
func clientLabel(name string) string {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._"
	words := strings.FieldsFunc(name, func(r rune) bool { return !strings.ContainsRune(allowed, r) })
	return strings.TrimSpace(fmt.Sprintf("MCP client %.*s", maxClientName, strings.Join(words, "-")))
}

func (k *Keeper) proposeForClient(p gate.Proposal) (string, error) {
	id, err := k.deps.Propose(p)
	if err != nil {
		return "", err
	}
	k.mu.Lock()
	k.trackProposal(id)
	k.mu.Unlock()
	k.trySave()
	return id, nil
}

// trackProposal returns the record of a client's proposal, and adds one if there is none. The
// lock is held.
func (k *Keeper) trackProposal(id string) *clientProposal {
	all := k.state.ClientProposals
	if i := slices.IndexFunc(all, func(p clientProposal) bool { return p.ID == id }); i >= 0 {
		return &all[i]
	}
	all = append(all[max(0, len(all)+1-maxClientProposals):], clientProposal{ID: id})
	k.state.ClientProposals = all
	return &all[len(all)-1]
}

// noteForClient adds a note to a client's proposal, and wakes whoever follows it. The lock is held.
func (k *Keeper) noteForClient(id, text string) {
	p := k.trackProposal(id)
	p.Notes = append(p.Notes, text)
	k.revised.Raise()
}

func (k *Keeper) findProposal(id string) (clientProposal, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, p := range k.state.ClientProposals {
		if p.ID == id {
			return p, nil
		}
	}
	return clientProposal{}, fmt.Errorf("%q is none of the last %d proposals of MCP clients", id, maxClientProposals)
}

// followProposal says how a proposal stands, after waiting for its next note if one is to come.
func (k *Keeper) followProposal(ctx context.Context, id string, wait time.Duration) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	before, _ := k.findProposal(id) // the loop reports one that is unknown
	for {
		revised := k.revised.Next()
		p, err := k.findProposal(id)
		if err != nil {
			return "", err
		}
		if p.finished() || len(p.Notes) > len(before.Notes) || ctx.Err() != nil {
			return p.String(), nil
		}
		select {
		case <-revised:
		case <-ctx.Done():
		}
	}
}

type proposalRef struct {
	ID          string `json:"id" jsonschema:"the proposal's ID"`
	WaitSeconds int    `json:"wait_seconds,omitempty" jsonschema:"wait up to this long, at most 50, for the decision or the next reply"`
}

func (d ToolContext) getProposal(ctx context.Context, in proposalRef) (string, error) {
	if d.followProposal == nil || d.Confined {
		return "", errors.New("an agent may not make proposals, nor read them")
	}
	seconds := min(max(in.WaitSeconds, 0), int(maxProposalWait.Seconds()))
	return d.followProposal(ctx, in.ID, time.Duration(seconds)*time.Second)
}
