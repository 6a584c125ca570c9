//go:build agents

package agents

import (
	"slices"
	"testing"
	"time"

	"conduit/e2e/fakemodel"
	"conduit/e2e/harness"
	"conduit/internal/api"
)

// withLimits starts alice as an agent whose account has limits.
func withLimits(t *testing.T, c cli, limits ...fakemodel.Limit) testEnv {
	t.Helper()
	s := newTestEnv(t, sayHello, fakemodel.On("once more", fakemodel.Say("Hello again.")))
	s.model.SetLimits(limits...)
	args := c.setUp(s, promptsOff)
	// Claude Code reports no limits for an API key.
	s.Setenv("ANTHROPIC_API_KEY", "")
	s.Setenv("CLAUDE_CODE_OAUTH_TOKEN", dummyKey)
	s.start(c.kind, "alice", args...)
	return s
}

func (s testEnv) usage() api.AgentUsage {
	s.t.Helper()
	all := harness.JSON[[]api.AgentUsage](s.Sandbox, "usage")
	if len(all) != 1 {
		s.t.Fatalf("usage lists %+v", all)
	}
	return all[0]
}

// waitUsage waits for usage to show the tokens of a turn and exactly these limits.
func (s testEnv) waitUsage(limits ...api.Limit) (usage api.AgentUsage) {
	s.t.Helper()
	s.Until("usage has tokens and the limits", func() bool {
		usage = s.usage()
		return usage.InputTokens != nil && *usage.InputTokens > 0 && slices.EqualFunc(usage.Limits, limits, func(a, b api.Limit) bool {
			return a.Window == b.Window && a.UsedPercent == b.UsedPercent && a.Resets.Equal(b.Resets)
		})
	})
	return usage
}

func in(span time.Duration) time.Time { return time.Now().Add(span).Truncate(time.Second) }

func TestUsageShowsTokensAndLimitsAndMarksAnAgentAtItsLimit(t *testing.T) {
	forEachCLI(t, []cli{claude, codex}, func(t *testing.T, c cli) {
		short := fakemodel.Limit{Window: fakemodel.FiveHours, Percent: 25, Resets: in(2 * time.Hour)}
		long := fakemodel.Limit{Window: fakemodel.Week, Percent: 50, Resets: in(72 * time.Hour)}
		weekly := api.Limit{Window: "weekly", UsedPercent: 50, Resets: long.Resets}
		s := withLimits(t, c, short, long)
		if before := s.usage(); len(before.Limits) != 0 || before.Limited {
			t.Errorf("before any reply, usage is %+v", before)
		}

		s.runGreetingTurn()
		usage := s.waitUsage(api.Limit{Window: "5h", UsedPercent: 25, Resets: short.Resets}, weekly)
		if *usage.InputTokens != fakemodel.InputTokens || *usage.OutputTokens != fakemodel.OutputTokens || usage.Limited {
			t.Errorf("after one reply, usage is %s", s.Must("usage", "--json"))
		}
		if priced := c.kind == claude.kind; (usage.CostUSD != nil) != priced {
			t.Errorf("only Claude Code reports a cost, and usage is %s", s.Must("usage", "--json"))
		}

		short.Percent = 100
		s.model.SetLimits(short, long)
		s.Must("send", "alice", "once more")
		usage = s.waitUsage(api.Limit{Window: "5h", UsedPercent: 100, Resets: short.Resets}, weekly)
		if !usage.Limited || !s.Agent("alice").Limited {
			t.Errorf("alice is not marked: %+v", usage)
		}
		s.Until("the tokens of both replies are counted", func() bool { return *s.usage().InputTokens == 2*fakemodel.InputTokens })
	})
}

func TestUsageLoneWeeklyWindowIsCalledWeekly(t *testing.T) {
	forEachCLI(t, []cli{claude, codex}, func(t *testing.T, c cli) {
		resets := in(72 * time.Hour)
		s := withLimits(t, c, fakemodel.Limit{Window: fakemodel.Week, Percent: 50, Resets: resets})
		s.runGreetingTurn()
		s.waitUsage(api.Limit{Window: "weekly", UsedPercent: 50, Resets: resets})
	})
}

func TestUsagePersonsOwnStatusLineStillShows(t *testing.T) {
	s := newTestEnv(t, sayHello)
	s.Write(s.Home+claude.settings, `{"statusLine": {"type": "command", "command": "grep -q session_id && echo my own line"}}`)
	s.claude("alice")
	s.runGreetingTurn()
	s.WaitScreen("alice", "my own line")
	s.waitUsage()
}
