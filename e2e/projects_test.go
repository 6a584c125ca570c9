package e2e

import (
	"testing"

	"conduit/e2e/harness"
	"conduit/internal/api"
)

func TestProjectsAreAddedRenamedAndRemoved(t *testing.T) {
	s := harness.New(t)
	blog := s.Repository("blog")
	s.Must("project", "add", blog)
	s.Must("project", "rename", "blog", "journal")
	if got := harness.JSON[[]api.Project](s, "project", "ls"); len(got) != 1 || got[0].Name != "journal" || got[0].Dir != blog {
		t.Fatalf("projects: %+v", got)
	}

	s.Exec("alice", "cat README.md; exec cat", "--project", "journal")
	s.WaitScreen("alice", "# blog")
	s.Refuses("", "project", "rm", "journal")
	s.Must("stop", "alice")
	s.Must("project", "rm", "journal")

	if got := harness.JSON[[]api.Project](s, "project", "ls"); len(got) != 0 {
		t.Errorf("projects after rm: %+v", got)
	}
	if !s.Exists(blog+"/.git") || s.Read(blog+"/README.md") != "# blog\n" {
		t.Error("removing the project touched its repository")
	}
}

func TestProjectDistinguishesAgentsWithOneName(t *testing.T) {
	s := harness.New(t)
	s.Exec("alice", "cat README.md")
	s.Exec("alice", "cat README.md", "--dir", s.Repository("blog"))
	s.WaitScreen("shop/alice", "# shop")
	s.WaitScreen("blog/alice", "# blog")
	if all := s.Agents(); len(all) != 2 {
		t.Errorf("ls is not whole: %+v", all)
	}

	elsewhere := s.Command("conduit", "capture", "alice")
	elsewhere.Dir = s.Home
	if result := s.Finish(elsewhere); result.Code != 1 || !harness.ContainsAll(result.Stderr, "shop/alice", "blog/alice") {
		t.Errorf("an ambiguous name: %s", result)
	}
}

func TestProjectIncludesItsRepositorysWorktrees(t *testing.T) {
	s := harness.New(t)
	if result := s.Finish(s.Command("git", "worktree", "add", "-b", "fix", "../shop-fix")); result.Code != 0 {
		t.Fatal(result)
	}
	s.Exec("alice", "exec cat", "--dir", "../shop-fix")
	if a := s.WaitState("alice", api.Idle); a.Project != "shop" || a.Branch != "fix" {
		t.Errorf("project %q, branch %q", a.Project, a.Branch)
	}
}
