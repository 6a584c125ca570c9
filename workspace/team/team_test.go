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

func newTeam(tb testing.TB) *Team {
	tb.Helper()
	backlog := new(store.Backlog)
	team := New(store.Under(tb.TempDir()), backlog, new(broadcast.Signal))
	tb.Cleanup(backlog.Drain)
	return team
}

var person = Author{Name: FromUser}

func as(name string) Author { return Author{Name: name, AgentID: name} }

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func TestDocumentNamesCannotLeadOut(t *testing.T) {
	team := newTeam(t)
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

func TestDocumentKeepsEachVersionAndItsAuthor(t *testing.T) {
	team := newTeam(t)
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
	team := newTeam(t)
	team.Record(shop, api.ActivityStart, "alice", "started")
	team.Record(shop, api.ActivityReply, "bob", `Fixed "Ärger" <now>`)
	team.Left("", time.Now().Add(time.Nanosecond))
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
	if got := team.Digest("", projects); got != "While you were away: 1 gate." {
		t.Errorf("the digest is %q", got)
	}
	team.MarkRead("rita", shop)
	if team.Digest("", projects) == "" || team.Digest("rita", projects) != "" {
		t.Error("two people share a digest")
	}
	team.MarkRead("", shop)
	if team.Digest("", projects) != "" {
		t.Error("what was read is in the digest")
	}
}

func TestWatchWarnsOnceWhenItRunsOut(t *testing.T) {
	team := newTeam(t)
	w := &watch{Checkout: Checkout{ProjectID: shop, Dir: t.TempDir()}, team: team}
	w.add = func(string) error { return syscall.ENOSPC }
	w.watched = func() int { return 0 }
	w.descend([]string{"."})
	w.descend([]string{"."})
	log, err := team.Activity(t.Context(), shop, api.ActivityQuery{})
	must(t, err)
	if len(log.Events) != 1 || !strings.Contains(log.Events[0].Text, "max_user_watches") {
		t.Errorf("got %+v", log.Events)
	}
}

func BenchmarkActivityOf100000Events(b *testing.B) {
	team := newTeam(b)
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
