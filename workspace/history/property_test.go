package history_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"conduit/internal/api"
	"conduit/workspace/history/historytest"
)

var seeds = flag.Int("seeds", 6, "how many random histories to try")

// randomOperation changes something under a folder of one actor's own, or else in git. It may fail.
func randomOperation(random *rand.Rand, actor string, commits bool) string {
	path := func() string {
		names := []string{"a", "b", "d", "d/a", "d/e/b", "x.env", "'s p'"}
		return actor + "/" + names[random.IntN(len(names))]
	}
	p := path()
	operations := []string{
		fmt.Sprintf(`mkdir -p "$(dirname %s)"; printf '%d\r\n\0' >%[1]s`, p, random.Int()),
		fmt.Sprintf("echo %d >>%s", random.Int(), p),
		"rm -rf " + p,
		"mkdir -p " + p,
		"mv " + p + " " + path(),
		fmt.Sprintf("[ -L %s ] || chmod %o %[1]s", p, 0o700+random.IntN(0o100)),
		"ln -sn nowhere/at/all " + p,
		"git add " + actor,
		"git reset -q -- " + p,
		"git checkout -q -- " + actor,
		"git clean -qfdx " + actor + "/",
		fmt.Sprintf("git branch -f %s-%d main-start", actor, random.IntN(2)),
		fmt.Sprintf("git branch -D %s-%d", actor, random.IntN(2)),
	}
	if commits {
		operations = append(operations, "git add "+actor+"; git commit -qm Work -- "+actor)
	}
	return "(" + operations[random.IntN(len(operations))] + ") 2>/dev/null || true"
}

// After alice is rewound, the checkout is byte for byte what it would be had she never
// taken those turns. A twin checkout, in which she does not, says what that is.
func TestRewindPropertyLeavesTheWorkOfAllOthers(t *testing.T) {
	for seed := range uint64(*seeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 0))
			const setUp = `export GIT_AUTHOR_DATE=2020-01-01T00:00Z GIT_COMMITTER_DATE=2020-01-01T00:00Z
				for who in alice bob person; do mkdir -p $who/d; echo a >$who/a; echo d >$who/d/a; done; echo '*.env' >.gitignore
				git checkout -q --orphan work; git add .; git commit -qm Base; git branch -qD main; git branch main-start`
			c, twin := checkout{historytest.NewCheckout(t, setUp)}, historytest.NewCheckout(t, setUp)
			var log []string
			turns, from := 0, 1+random.IntN(2)
			for step := 0; step < 14 || turns < from; step++ {
				actor := []string{"alice", "alice", "bob", "person"}[random.IntN(4)]
				if actor == "alice" {
					turns++
				}
				rewound := actor == "alice" && turns >= from
				commands := []string{randomOperation(random, actor, rewound), randomOperation(random, actor, rewound)}
				script := strings.Join(commands, "\n")
				log = append(log, actor+": "+script)
				if !rewound {
					twin.Run(script)
				}
				if actor == "person" {
					c.Run(script)
				} else {
					c.Turn(actor, commands...)
				}
				if random.IntN(8) == 0 {
					c.Restart()
				}
			}
			after := c.State()
			c.wantSkipped(c.Rewind("alice", api.RewindRequest{Turn: from}))
			c.wantState(twin.State())
			c.wantSkipped(c.Rewind("alice", redo))
			c.wantState(after)
			if t.Failed() {
				t.Logf("from turn %d of:\n%s", from, strings.Join(log, "\n"))
			}
		})
	}
}
