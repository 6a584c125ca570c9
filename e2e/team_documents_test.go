package e2e

import (
	"fmt"
	"strings"
	"testing"

	"conduit/e2e/harness"
	"conduit/internal/api"
)

func TestWikiAndSharedFolderAreTheSameFromEveryWorktree(t *testing.T) {
	s := harness.New(t)
	alice := s.StandIn("alice")
	bob := s.StandIn("bob", "--worktree")
	callTool(alice, "write_wiki", `{"page":"auth","content":"# Auth\nTokens last an hour.\n"}`)
	if out := callTool(bob, "search_wiki", `{"query":"TOKENS"}`); !strings.Contains(out, "auth:2: Tokens last an hour.") {
		t.Errorf("the search gave %s", out)
	}
	bob.Run(`echo "A day." | conduit wiki write auth; echo schema > "$(conduit shared path)/db.sql"`)
	if got := alice.Run("conduit wiki read auth; conduit shared read db.sql").Stdout; got != "A day.\nschema\n" {
		t.Errorf("alice read %q", got)
	}
	if v := harness.JSON[[]api.Version](s, "wiki", "history", "auth"); len(v) != 2 || v[0].Author != "alice" || !strings.Contains(v[0].Text, "an hour") || v[1].Author != "bob" {
		t.Errorf("the versions are %+v", v)
	}
	s.Refuses("cannot name a wiki page", "wiki", "read", "../../state/projects")
	if out := s.Must("explain", "cp notes.md "+s.Must("shared", "path")); !strings.HasPrefix(out, "pass") {
		t.Errorf("writing to the shared folder: %s", out)
	}
}

func TestWikiTwoWritersLoseNothingAndEveryReadIsWhole(t *testing.T) {
	s := harness.New(t)
	s.Must("project", "add")
	const writes = 150
	var writers []func() harness.Result
	for _, name := range []string{"a", "b"} {
		script := fmt.Sprintf(`i=0; while [ $i -lt %d ]; do i=$((i+1)); echo "start %s$i end" | conduit wiki write log || exit; done`, writes, name)
		writers = append(writers, s.Start(s.Command("sh", "-c", script)))
	}
	var versions []api.Version
	for range 10 {
		before := len(versions)
		s.Until("more is written", func() bool {
			if r := s.Run("wiki", "read", "log"); r.Code == 0 && !harness.ContainsAll(r.Stdout, "start ", " end\n") {
				t.Fatalf("a read gave %q", r.Stdout)
			}
			versions = harness.JSON[[]api.Version](s, "wiki", "history", "log")
			return len(versions) >= min(before+writes/5, 2*writes)
		})
	}
	for _, wait := range writers {
		if r := wait(); r.Code != 0 {
			t.Fatal(r)
		}
	}
	distinct := map[string]bool{}
	for _, v := range versions {
		distinct[v.Text] = true
	}
	if events := harness.JSON[[]api.Activity](s, "activity", "--kind", "wiki"); len(distinct) != 2*writes || len(events) != 2*writes {
		t.Errorf("%d versions and %d events are kept", len(distinct), len(events))
	}
}
