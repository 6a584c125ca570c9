package team

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"conduit/internal/api"
	"conduit/internal/broadcast"
	"conduit/store"
)

const shop = "shop"

// crew is a roster whose agents take every message at once.
type crew struct {
	got     map[string][]string
	flagged []string
}

func (*crew) Members(string) []api.Agent {
	return []api.Agent{member("alice"), member("bob"), member("carol")}
}

func member(name string) api.Agent {
	return api.Agent{ID: name, Name: name, ProjectID: shop, Guard: api.GuardHook}
}

func (c *crew) Post(agentID string, l Letter) (string, error) {
	c.got[agentID] = append(c.got[agentID], l.Text)
	return fmt.Sprint(agentID, len(c.got[agentID])), nil
}
func (*crew) Waiting(string, string) (string, bool) { return "", false }
func (c *crew) Flag(agentID, _ string)              { c.flagged = append(c.flagged, agentID) }

func newTeam(tb testing.TB) (*Team, *crew) {
	tb.Helper()
	c := &crew{got: map[string][]string{}}
	return New(store.Under(tb.TempDir()), c, new(broadcast.Signal)), c
}

var person = Author{Name: FromUser}

func as(name string) Author { return Author{Name: name, AgentID: name} }

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func TestAnEndlessExchangeIsPausedUntilThePersonSpeaks(t *testing.T) {
	team, c := newTeam(t)
	pair := []string{"alice", "bob"}
	tell := func(n int) error {
		_, err := team.Tell(member(pair[1-n%2]), Letter{From: as(pair[n%2]), Text: "thanks"})
		return err
	}
	for n := range maxExchange {
		must(t, tell(n))
	}
	for n := range 3 {
		if err := tell(n); err == nil || !strings.Contains(err.Error(), "paused") {
			t.Fatalf("got %v", err)
		}
	}
	if len(c.flagged) != 1 || len(c.got["alice"])+len(c.got["bob"]) != maxExchange {
		t.Errorf("flagged %v, delivered %v", c.flagged, c.got)
	}
	_, err := team.Tell(member("carol"), Letter{From: as("alice"), Text: "another pair is free"})
	must(t, err)
	_, err = team.Say(shop, Letter{From: person, Text: "@bob go on"})
	must(t, err)
	must(t, tell(0))
}

func TestADroppedMessageIsNotShownAsDelivered(t *testing.T) {
	team, _ := newTeam(t)
	sent, err := team.Say(shop, Letter{From: person, Text: "@alice, @bob: hello"})
	must(t, err)
	team.Dropped(shop, sent.Receipts[1].MessageID)
	chat, err := team.Chat(shop, 0)
	must(t, err)
	if m := chat[0]; len(chat) != 1 || m.Text != "hello" || m.To != "alice, bob" || !m.Receipts[0].Delivered || m.Receipts[1].Delivered || m.Receipts[1].Failed == "" {
		t.Errorf("got %+v", chat)
	}
}

func TestNoNameLeadsOut(t *testing.T) {
	team, _ := newTeam(t)
	outside := t.TempDir()
	must(t, os.WriteFile(filepath.Join(outside, "secret.md"), []byte("secret"), 0o600))
	for _, place := range []api.Place{api.Wiki, api.Shared} {
		must(t, team.Write(shop, place, person, "first", "x"))
		must(t, os.Symlink(outside, filepath.Join(team.Dir(shop, place), "link")))
		for _, name := range []string{"../secret.md", outside + "/secret.md", "a/../../secret.md", "link/secret.md", ".hidden", "", "a\nb"} {
			if document, err := team.Read(shop, place, name); err == nil {
				t.Errorf("%s %q read %+v", place, name, document)
			}
			if team.Write(shop, place, person, name, "overwritten") == nil {
				t.Errorf("%s %q was written", place, name)
			}
		}
	}
	if text, _ := os.ReadFile(filepath.Join(outside, "secret.md")); string(text) != "secret" {
		t.Errorf("the file outside is now %q", text)
	}
	must(t, syscall.Mkfifo(filepath.Join(team.Dir(shop, api.Shared), "pipe"), 0o600))
	if _, err := team.Read(shop, api.Shared, "pipe"); err == nil {
		t.Error("a named pipe was read")
	}
}

func TestAnOverwriteKeepsEachVersionAndItsAuthor(t *testing.T) {
	team, _ := newTeam(t)
	must(t, team.Write(shop, api.Wiki, as("alice"), "api/auth", "one"))
	must(t, os.WriteFile(filepath.Join(team.Dir(shop, api.Wiki), "api", "auth.md"), []byte("two"), 0o600))
	must(t, team.Write(shop, api.Wiki, person, "api/auth.md", "three"))
	versions, err := team.Versions(shop, api.Wiki, "api/auth")
	must(t, err)
	var got []string
	for _, v := range versions {
		got = append(got, v.Author+":"+v.Text)
	}
	if got, want := strings.Join(got, " "), "alice:one edited on disk:two user:three"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestActivityIsFilteredAndMarked(t *testing.T) {
	team, _ := newTeam(t)
	team.Record(shop, api.ActivityStart, "alice", "started")
	team.Record(shop, api.ActivityReply, "bob", `Fixed "Ärger" <now>`)
	team.Left(time.Now().Add(time.Nanosecond))
	team.Record(shop, api.ActivityGate, "bob", "alice said so")
	for want, q := range map[string]api.ActivityQuery{
		"start": {Agent: "alice"}, "reply": {Text: `"ärger" <`}, "gate": {Limit: 1}, "reply gate": {Agent: "bob", Within: time.Hour},
		"start reply": {Text: "ED", Within: time.Hour},
	} {
		log, err := team.Activity(t.Context(), shop, q)
		must(t, err)
		var kinds []string
		for _, event := range log.Events {
			kinds = append(kinds, string(event.Kind))
		}
		if got := strings.Join(kinds, " "); got != want {
			t.Errorf("%+v found %q, want %q", q, got, want)
		}
	}
	projects := []api.Project{{ID: shop}}
	if got := team.Digest(projects); got != "While you were away: 1 gate." {
		t.Errorf("the digest is %q", got)
	}
	if team.MarkRead(shop); team.Digest(projects) != "" {
		t.Error("what was read is in the digest")
	}
}

func TestRunningOutOfWatchesWarnsOnce(t *testing.T) {
	team, _ := newTeam(t)
	w := &watch{Checkout: Checkout{ProjectID: shop, Dir: t.TempDir()}, team: team}
	w.add, w.watched = func(string) error { return syscall.ENOSPC }, func() int { return 0 }
	w.descend([]string{"."})
	w.descend([]string{"."})
	log, err := team.Activity(t.Context(), shop, api.ActivityQuery{})
	must(t, err)
	if len(log.Events) != 1 || !strings.Contains(log.Events[0].Text, "max_user_watches") {
		t.Errorf("got %+v", log.Events)
	}
}

func BenchmarkActivityOf100000Events(b *testing.B) {
	team, _ := newTeam(b)
	for n := range 100_000 {
		team.Record(shop, api.ActivityFile, fmt.Sprint("agent", n%10), fmt.Sprintf("changed internal/checkout/cart_%d.go, internal/checkout/cart_test.go", n))
	}
	for name, q := range map[string]api.ActivityQuery{
		"latest": {Limit: 500}, "rare text": {Limit: 500, Text: "cart_7."},
		"rare text of today": {Limit: 500, Text: "cart_7.", Within: 24 * time.Hour},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if log, err := team.Activity(b.Context(), shop, q); err != nil || len(log.Events) == 0 {
					b.Fatal(len(log.Events), err)
				}
			}
		})
	}
}
