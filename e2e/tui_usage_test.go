package e2e

import (
	"fmt"
	"testing"
	"time"

	"conduit/e2e/harness"
)

func TestUsagePanelFollowsWhatAgentsReport(t *testing.T) {
	atBothWidths(t, func(t *testing.T, cols int) {
		e := readyElyra(t)
		// This stand-in for Claude Code only runs its status line.
		install(e.Sandbox, "claude", "#!/bin/sh\n[ \"$1\" != --version ] || exit 1\nuntil test -e status; do sleep 0.05; done\n"+
			"conduit hook claude --socket "+harness.Quote(e.Paths().Socket())+" <status\nexec cat\n")
		e.Must("new", "claude", "--name", "alice")
		term := e.Attach(cols, 30)
		term.WaitFor("alice")
		term.Keys("C-b", "u")
		term.WaitFor("Total", "unknown", "Unknown for claude, elyra")

		e.beginTurn("hello")
		e.endTurn()
		term.WaitFor("9200", "340", "≥$0.25")

		week := time.Now().Add(72 * time.Hour)
		e.Write("next", fmt.Sprintf(`{"cost":{"total_cost_usd":1.5},"rate_limits":{
			"five_hour":{"used_percentage":100,"resets_at":%d},"seven_day":{"used_percentage":42,"resets_at":%d}}}`,
			time.Now().Add(time.Hour).Unix(), week.Unix()))
		e.Finish(e.Command("mv", "next", "status"))
		term.WaitFor("$1.75", "100% used", "weekly", "42% used", "resets ", "Unknown for elyra")
		term.Shoot(fmt.Sprint("usage-", cols))

		term.Keys("Escape")
		term.WaitGone("Total")
		term.Keys("C-b", "2")
		term.WaitFor("limit reached")
		term.Shoot(fmt.Sprint("limited-", cols))
	})
}
