package cli

import (
	"slices"
	"testing"
	"time"

	"conduit/internal/api"
)

func TestFlagsShowInListings(t *testing.T) {
	for _, c := range []struct {
		kind                   api.FlagKind
		suffix, line, turnWord string
	}{
		{api.FlagLoop, ", flagged", "! loop: why (turn 2, +1 more)", "flagged"},
		{api.FlagQuestion, ", asks you", "! question: why (turn 2, +1 more)", "asked"},
	} {
		flag := api.TurnFlag{Kind: c.kind, Text: "why"}
		lines := agentFlagLines(api.Agent{Flag: api.AgentFlag{TurnFlag: flag, Turn: 2, More: 1}})
		state := turnState(api.Turn{Ended: new(time.Now()), Flags: []api.TurnFlag{flag}})
		if flagSuffix(c.kind) != c.suffix || !slices.Equal(lines, []string{c.line}) || state != c.turnWord {
			t.Errorf("a %s flag shows as %q, %q and %q", c.kind, flagSuffix(c.kind), lines, state)
		}
	}
}
