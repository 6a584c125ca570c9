package keeper

import (
	"context"
	"fmt"
	"strconv"

	"conduit/internal/api"
	"conduit/internal/evidence"
	"conduit/internal/llm"
)

const (
	maxListedTurns = 20
	maxHeadline    = 1 << 10
)

type (
	turnRange struct {
		agentRef
		From int `json:"from,omitempty" jsonschema:"the number of the first turn to list; by default the latest 20 are listed"`
	}
	turnRef struct {
		agentRef
		Turn int `json:"turn,omitempty" jsonschema:"the turn's number; by default the latest"`
	}
)

func (d ToolContext) listTurns(ctx context.Context, in turnRange) (string, error) {
	turns, err := d.turns(ctx, in.agentRef, in.From, maxListedTurns)
	return section("Turns, oldest first", turns, turnLine), err
}

func (d ToolContext) readTurn(ctx context.Context, in turnRef) (string, error) {
	turns, err := d.turns(ctx, in.agentRef, in.Turn, 1)
	switch {
	case err != nil:
		return "", err
	case len(turns) == 0 && in.Turn == 0:
		return "It has had no turn yet.", nil
	case len(turns) == 0, in.Turn != 0 && turns[0].Number != in.Turn:
		return "", fmt.Errorf("%s has no turn %d; list_turns shows those that are kept", in.Agent, in.Turn)
	}
	return fmt.Sprintf("Turn %d:\n%s", turns[0].Number, quote(llm.Redact(turns[0].Render(maxDocument)))), nil
}

func (d ToolContext) turns(ctx context.Context, ref agentRef, first, count int) ([]evidence.Turn, error) {
	a, err := d.agent(ref)
	switch {
	case err != nil:
		return nil, err
	case a.Guard == api.GuardNone:
		return nil, fmt.Errorf("%s is the person's own shell, so nothing of it is shown", a.Name)
	case first < 0:
		return nil, fmt.Errorf("there is no turn %d: they count from 1", first)
	}
	return d.Live.ReadTurns(ctx, a.ID, first, count)
}

func (d ToolContext) agentSection(ctx context.Context, agents []api.Agent) string {
	return section("Agents", agents, func(a api.Agent) string { return d.agentSummary(ctx, a) })
}

// agentSummary is an agent's state and its latest turn, on one line.
func (d ToolContext) agentSummary(ctx context.Context, a api.Agent) string {
	line := agentLine(a)
	if a.Guard == api.GuardNone {
		return line
	}
	turns, err := d.Live.ReadTurns(ctx, a.ID, 0, 1)
	switch {
	case err != nil:
		line += "; its turns cannot be read: " + quoteField(err.Error())
	case len(turns) > 0:
		line += "; latest turn " + turnLine(turns[0])
	}
	return line
}

func turnLine(t evidence.Turn) string {
	return strconv.Quote(llm.Clip(llm.Redact(t.Headline()), maxHeadline))
}
