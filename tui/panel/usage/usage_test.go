package usage

import (
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"conduit/internal/api"
	"conduit/tui/draw"
)

func words(lines []string) string {
	return strings.Join(strings.Fields(ansi.Strip(strings.Join(lines, " "))), " ")
}

func TestTotalWithUnknownPartsIsALowerBound(t *testing.T) {
	theme := draw.PlainTheme()
	got := words(spending(&theme, []api.AgentUsage{
		{Agent: "a", Usage: api.Usage{InputTokens: new(int64(999_960)), OutputTokens: new(int64(12))}},
		{Agent: "b", Usage: api.Usage{InputTokens: new(int64(0))}},
	}, 40))
	for _, want := range []string{"a 1.0M 12 unknown", "b 0 unknown unknown", "Total 1.0M ≥12 unknown"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in %q", want, got)
		}
	}
}

func TestAccountShowsItsFreshestReport(t *testing.T) {
	theme := draw.PlainTheme()
	now := time.Date(2026, time.March, 2, 12, 0, 0, 0, time.UTC)
	report := func(window string, used float64, resetsIn time.Duration) api.AgentUsage {
		limit := api.Limit{Window: window, UsedPercent: used, Resets: now.Add(resetsIn)}
		return api.AgentUsage{Kind: "claude", Usage: api.Usage{Limits: []api.Limit{limit}}}
	}
	agents := []api.AgentUsage{
		report("5h", 100, -time.Hour), report("5h", 40, time.Hour), report("5h", 30, time.Hour+time.Second),
		report("weekly", 99.9, 72*time.Hour), report("daily", 100, -time.Hour),
		{Kind: "pi"},
	}
	for _, width := range []int{34, 72} {
		lines := limits(&theme, agents, now, width)
		for _, want := range []string{"40% used resets 13:00", "99% used resets Thu 5 Mar 12:00", "daily unknown since its reset", "Unknown for pi"} {
			if got := words(lines); !strings.Contains(got, want) {
				t.Errorf("no %q in %q", want, got)
			}
		}
		for _, line := range lines {
			if draw.Width(line) > width {
				t.Errorf("%q is wider than %d", line, width)
			}
		}
	}
}

func TestTotalCountsRemovedAgents(t *testing.T) {
	theme := draw.PlainTheme()
	for _, width := range []int{34, 72} {
		got := words(spending(&theme, []api.AgentUsage{
			{Agent: "alice", Usage: api.Usage{CostUSD: new(1.0)}},
			{Agent: "bob", Usage: api.Usage{CostUSD: new(2.0)}, Removed: true},
		}, width))
		if strings.Count(got, "(removed)") != 1 || !strings.HasSuffix(got, "$3.00") {
			t.Errorf("at width %d the table is %q", width, got)
		}
	}
}
