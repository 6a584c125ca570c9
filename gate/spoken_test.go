package gate

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"conduit/internal/api"
	"conduit/store"
)

var finished = time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)

// readOut raises gate 1 and reads it out. In speech, | parts turns and + transcripts.
func readOut(t *testing.T, speech string) (*Queue, *ReadOut) {
	t.Helper()
	q := load(t, store.Under(t.TempDir()))
	g := q.Raise(held("rm -rf build")).Gate
	r := NewReadOut(g, "Alice waits. gate one reads rm space dash rf space build, end of gate one", finished, time.Hour)
	for turn := range strings.SplitSeq(speech, "|") {
		for i, transcript := range strings.Split(turn, "+") {
			r.Hear(transcript, i == 0)
		}
	}
	return q, r
}

func TestWhatCountsAsASpokenApproval(t *testing.T) {
	for want, speeches := range map[error][]string{
		nil: {
			"approve", "Approve it.", "Yes, approve it please!", "I approve", "hey Luna, approve gate one", "approve gate 1", "Approved.",
			"that’s fine approve it", "that is fine, approve that one", "I have a backup. Approve it.", "yes | approve", "what does it delete? | approve it",
		},
		ErrNoApprove: {"", "yes", "go ahead", "it has my approval", "approve | yes"},
		ErrDoubted: {
			"do not approve it", "don't approve", "Don’t approve it", "never approve that", "I disapprove", "approve? no", "wait, approve",
			"I can’t approve", "do not + approve it", "do not | approve it", "approve it + no wait", "Approve. Stop!", "No. Approve.",
		},
		ErrNotPlain: {
			"should I approve?", "should I approve", "approve?", "do I approve", "is it fine I approve", "should I + approve", "approve it later",
			"approve if the tests pass", "I would hate to approve", "approve gate two", "approve 11", "approve all of them",
			"Approve it. Actually scratch that.", "ne pas approve", "approve nothing", "say approve to go ahead",
			ErrNoApprove.Error()[len("yes is not enough"):], ErrNotPlain.Error()[len("that was not"):],
		},
	} {
		for _, speech := range speeches {
			q, r := readOut(t, speech)
			if got := q.CheckSpoken(r, "1", finished, "Luna", "hey Luna"); !errors.Is(got, want) {
				t.Errorf("%q gave %v, not %v", speech, got, want)
			}
		}
	}
}

func TestAReadOutIsForOneGateOnceWithinAMinute(t *testing.T) {
	q, r := readOut(t, "approve")
	q.Raise(held("rm -rf build"))
	want := func(want error, r *ReadOut, id string, after time.Duration) {
		t.Helper()
		if got := q.CheckSpoken(r, id, finished.Add(after)); !errors.Is(got, want) {
			t.Errorf("got %v, not %v", got, want)
		}
	}
	want(nil, r, "1", time.Minute-1)
	want(ErrReadOutOld, r, "1", time.Minute)
	want(ErrNotReadOut, r, "2", 0)
	want(ErrNotReadOut, nil, "1", 0)

	q.Amend("1", func(g *api.Gate) { g.Text = "rm -rf /" })
	if text := q.Open()[0].Text; text != "rm -rf build" {
		t.Errorf("a gate's text became %q, so the check and the decision may be about different texts", text)
	}
	q.Amend("1", func(g *api.Gate) { g.Command = "rm -rf /" })
	want(ErrChanged, r, "1", 0)
	r.Spend()
	want(ErrNotReadOut, r, "1", 0)

	q, r = readOut(t, "approve")
	q.Withdraw("1", "gone")
	if err := q.CheckSpoken(r, "1", finished); err == nil || !strings.Contains(err.Error(), "already withdrawn") {
		t.Errorf("a closed gate gave %v", err)
	}
}

func TestAScriptSpellsWhatTheEarWouldMiss(t *testing.T) {
	for text, want := range map[string]string{
		"git branch -D old2":        "git, space, branch, space, dash, capital D, space, old, two.",
		"rm -rf / tmp":              "R M, space, dash, R F, space, slash, space, T M P.",
		"echo slash>$f\nls":         "echo, space, S L A S H, greater than, dollar, F, newline, L S.",
		"rm -rf bui\u200bld":        "cannot be told apart",
		"rm -rf b\u0443ild":         "cannot be told apart",
		strings.Repeat("rm a;", 41): "too long",
	} {
		got, err := Script(api.Gate{ID: "7", Text: text})
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%q gave %q", text, got)
		}
	}
}

func TestOneGatesScriptNeverPassesForAnothers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"rm", "a", "R", " ", "-", "/", ".", "*", "~", "1", "build", "\n", "'", `"`, ";"}
	for range 5000 {
		var parts []string
		for range 1 + random.IntN(6) {
			parts = append(parts, pieces[random.IntN(len(pieces))])
		}
		g := api.Gate{ID: "1", Text: strings.Join(parts, "")}
		parts[random.IntN(len(parts))] = pieces[random.IntN(len(pieces))] + strings.Repeat(" ", random.IntN(2))
		other := api.Gate{ID: "1", Text: strings.Join(parts, "")}
		script, _ := Script(g)
		if Recites(script, other) != (other.Text == g.Text) || Recites(script, api.Gate{ID: "11", Text: g.Text}) {
			t.Fatalf("%q is read as %q; the other is %q", g.Text, script, other.Text)
		}
	}
}
