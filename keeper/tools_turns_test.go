package keeper

import (
	"context"
	"strings"
	"testing"

	"conduit/internal/api"
	"conduit/internal/evidence"
)

// withTurns has a hooked agent, one with no hook, a shell, and an agent of another project.
// Each has kept its turns 2 and 3.
type withTurns struct{ twoProjects }

func (withTurns) Agents() []api.Agent {
	flag := api.AgentFlag{TurnFlag: api.TurnFlag{Text: "its last run failed"}, Turn: 3}
	return []api.Agent{
		{ID: "a", Name: "alice", ProjectID: "1", Guard: api.GuardHook, Flag: flag},
		{ID: "b", Name: "bob", ProjectID: "1", Guard: api.GuardScreen},
		{ID: "s", Name: "sh", ProjectID: "1", Guard: api.GuardNone},
		{ID: "c", Name: "carol", ProjectID: "2", Guard: api.GuardHook},
	}
}

func (withTurns) Gates() []api.Gate { return nil }

func (withTurns) Activity(context.Context, string, api.ActivityQuery) (api.ActivityLog, error) {
	return api.ActivityLog{}, nil
}

func (withTurns) ReadTurns(_ context.Context, id string, first, count int) ([]evidence.Turn, error) {
	turns := []evidence.Turn{{Number: 2, Prompt: "older of " + id}, {Number: 3, Prompt: "newer of " + id}}
	if first == 0 {
		return turns[max(0, len(turns)-count):], nil
	}
	turns = filter(turns, func(t evidence.Turn) bool { return t.Number >= first })
	return turns[:min(count, len(turns))], nil
}

func TestToolsAnswerFromTurnsAndFlags(t *testing.T) {
	toolContext := ToolContext{Live: withTurns{}, Home: "1", Confined: true}
	for _, c := range []struct{ tool, input, want, not string }{
		{"list_agents", `{}`, "newer of a", "of s"},
		{"list_agents", `{}`, "its last run failed", "of c"},
		{"get_agent_status", `{"agent":"alice"}`, "newer of a", "on screen"},
		{"get_agent_status", `{"agent":"bob"}`, "on screen", "older of"},
		{"list_turns", `{"agent":"alice"}`, "older of a", "of b"},
		{"list_turns", `{"agent":"alice","from":3}`, "newer of a", "older of"},
		{"read_turn", `{"agent":"alice"}`, "newer of a", "older of"},
		{"read_turn", `{"agent":"alice","turn":2}`, "older of a", "newer of"},
		{"read_turn", `{"agent":"alice","turn":1}`, "no turn 1", "older of"},
		{"read_turn", `{"agent":"alice","turn":-1}`, "no turn -1", "older of"},
		{"read_turn", `{"agent":"sh"}`, "own shell", "newer of"},
		{"read_turn", `{"agent":"c"}`, "no agent is named", "newer of"},
		{"list_turns", `{"agent":"carol","project":"blog"}`, "no project is named", "newer of"},
	} {
		got, err := toolContext.Use(t.Context(), api.KeeperToolCall{Name: c.tool, Input: []byte(c.input)})
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) || strings.Contains(got, c.not) {
			t.Errorf("%+v gave %s", c, got)
		}
	}
}
