package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"conduit/e2e/harness"
	"conduit/internal/api"
	"conduit/store"
)

func TestActivityShowsWhatWasMissed(t *testing.T) {
	atBothWidths(t, func(t *testing.T, cols int) {
		s := harness.New(t)
		agents := startStandIns(s, "alice", "bob")
		term := s.Attach(cols, 36)
		term.WaitFor("I am alice")
		term.Keys("C-b", "d")
		term.WaitExit()
		s.Until("the leaving is noted", func() bool { return s.Exists(s.Paths().In("presence.json")) })

		agents[0].Run("conduit send bob 'the cart is mended'")
		agents[0].Run("echo notes | conduit wiki write cart")
		s.Must("stop", "bob")
		term = s.Attach(cols, 36)
		term.WaitFor("While you were away", "shows")
		term.Shoot(fmt.Sprint("digest-", cols))
		term.Keys("C-b", "a")
		screen := term.WaitFor("you left off here", "started", "alice wrote cart", "stopped", "wiki×1")
		if old, missed, _ := strings.Cut(screen, "you left off here"); !strings.Contains(old, "started") || !strings.Contains(missed, "the cart is") {
			t.Errorf("the mark is misplaced:\n%s", screen)
		}
		term.Shoot(fmt.Sprint("activity-", cols))

		term.Type("CART")
		term.WaitGone("stopped")
		term.WaitFor("the cart is", "wrote cart")
		term.Keys("C-u", "Tab", "Right", "Right")
		term.WaitFor("‹ bob ›", "stopped")
		term.WaitGone("wrote cart")
		term.Keys("Tab", "Right", "Right")
		term.WaitFor("‹ start ›", "started")
		term.WaitGone("stopped")

		before := s.Read(s.Paths().In("presence.json"))
		term.Keys("Escape")
		s.Until("the mark has moved", func() bool { return s.Read(s.Paths().In("presence.json")) != before })
		term.Keys("C-b", "a")
		term.WaitFor("Nothing new.")
		s.Must("stop", "alice")
		term.WaitFor("1 new: stop×1")
	})
}

// longHistory attaches to a project with that many events.
func longHistory(tb testing.TB, events int) *harness.Terminal {
	tb.Helper()
	s := harness.New(tb)
	s.StandIn("alice")
	log := store.Stream[api.Activity](s.Paths().In("projects", s.Agent("alice").ProjectID, "activity.jsonl"))
	for i := range events {
		s.Check(log.Append(api.Activity{Time: time.Now(), Kind: api.ActivityReply, Agent: "alice", Text: fmt.Sprint("event ", i, ".")}))
	}
	term := s.Attach(120, 40)
	term.WaitFor("alice")
	return term
}

func TestActivityFilterReachesTheOldestEntry(t *testing.T) {
	term := longHistory(t, 1000)
	term.Keys("C-b", "a")
	term.WaitFor("event 999.")
	term.Type("event 7.")
	term.WaitFor("alice        event 7.")
}

// The time includes tmux sending the keys and capturing the screen.
func BenchmarkOpeningActivity(b *testing.B) {
	term := longHistory(b, 100_000)
	for b.Loop() {
		term.Keys("C-b", "a")
		term.WaitFor("event 99999.")
		b.StopTimer()
		term.Keys("C-c")
		term.WaitGone("event 99999.")
		b.StartTimer()
	}
}
