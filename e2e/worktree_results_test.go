package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"conduit/e2e/harness"
	"conduit/internal/api"
)

// trustCheck gives the project a check, and any further settings after it.
func trustCheck(s *harness.Sandbox, command string, more ...string) {
	s.Write(".conduit/project.toml", fmt.Sprintf("[check]\ncommand = %q\n%s", command, strings.Join(more, "\n")))
	s.Must("project", "trust", "--yes")
}

// inLoop starts an agent in a worktree that runs each message as a command.
func inLoop(s *harness.Sandbox, name string) {
	s.Exec(name, `while read -r _ line; do eval "$line"; echo "did it"; done`, "--worktree")
}

func waitResult(s *harness.Sandbox, name, what string, holds func(api.Agent) bool) {
	s.Until(name+" "+what, func() bool { return holds(s.Agent(name)) })
}

func TestResultsOfWorkThatPassesAloneAndFailsTogether(t *testing.T) {
	s := harness.New(t)
	trustCheck(s, `echo "saw $(ls | wc -l) files"; touch .litter; test $(ls | wc -l) -le 2`)
	s.Write(".git/info/exclude", ".litter\n")
	for _, name := range []string{"alice", "bob"} {
		inLoop(s, name)
		s.Must("send", name, "echo x >"+name)
	}
	for _, name := range []string{"alice", "bob"} {
		waitResult(s, name, "has passed its check", func(a api.Agent) bool { return a.Check == api.CheckPassed && a.Changes.Added == 1 })
	}
	s.Crash()
	if list := s.Must("ls"); !harness.ContainsAll(list, "1 file +1 -0, check passed", "did it") {
		t.Errorf("after a crash: %s", list)
	}

	merges := map[string]func() harness.Result{}
	for _, name := range []string{"alice", "bob"} {
		merges[name] = s.Start(s.Command("conduit", "merge", name, "--commit", "--squash"))
	}
	winner, loser := "alice", "bob"
	won, lost := merges[winner](), merges[loser]()
	if won.Code != 0 {
		winner, loser, won, lost = loser, winner, lost, won
	}
	if won.Code != 0 || lost.Code != 1 || !harness.ContainsAll(lost.Stderr, "main is untouched", "saw 3 files") || s.Exists(loser) {
		t.Fatalf("the merges gave %s and %s", won, lost)
	}
	if subject := shellIn(t, s, s.Project, "git log -1 --format=%B"); subject != "echo x >"+winner {
		t.Errorf("the commit says %q", subject)
	}
	if a, b := s.Agent(winner), s.Agent(loser); a.Landing != api.Landed || b.Landing != "" || b.Check != api.CheckFailed {
		t.Errorf("the results are %+v and %+v", a.Result, b.Result)
	}
	s.Must("check", loser)
	s.Must("merge", loser, "--no-check")
}

func TestResultsShowConflictsWhileAgentsWork(t *testing.T) {
	s := harness.New(t)
	for _, name := range []string{"alice", "bob"} {
		s.Exec(name, "echo "+name+" >README.md; while echo working; do sleep 0.2; done", "--worktree")
	}
	waitResult(s, "alice", "conflicts with bob", func(a api.Agent) bool { return slices.Equal(a.Conflicts, []string{"bob"}) && !a.TargetConflict })
	shellIn(t, s, s.Project, "echo mine >README.md; git commit -qam Mine")
	s.Until("ls names both", func() bool { return strings.Contains(s.Must("ls"), "conflicts with main and alice") })
	s.Must("worktree", "rm", "--discard", "alice")
	waitResult(s, "bob", "conflicts with main alone", func(a api.Agent) bool { return len(a.Conflicts) == 0 && a.TargetConflict })
	if list := s.Must("ls", "--json"); !harness.ContainsAll(list, `"check": null`, `"conflicts": []`, `"last_reply": ""`) {
		t.Errorf("the JSON is %s", list)
	}
}

func TestCheckIsOfferedTrustedGuardedAndSent(t *testing.T) {
	s := harness.New(t)
	s.Write("Makefile", "test:\n\tsh t.sh\n")
	shellIn(t, s, s.Project, "git add .; git commit -qm Make")
	alice, dir := inWorktree(s, "alice")
	s.Refuses("a likely one is `make test`", "check", "alice")
	s.Write("precious/data", "mine\n")
	s.Write(dir+"/t.sh", "set -e; mkdir -p out; rm -rf out; echo cleaned; rm -rf "+s.Path("precious"))
	failed := s.Run("check", "alice", "--set", "sh t.sh")
	if failed.Code != 1 || !harness.ContainsAll(failed.Stdout, "cleaned", "A check may not run") || !s.Exists("precious/data") {
		t.Fatalf("the check gave %s", failed)
	}
	s.Must("check", "alice", "--send")
	alice.WaitReceived("`sh t.sh` failed (exit status", "A check may not run")

	s.Write(".conduit/project.toml", "[check]\ncommand = 'touch ran'\n")
	s.Refuses("not trusted", "check", "alice")
	if s.Exists(dir + "/ran") {
		t.Error("an untrusted check has run")
	}

	trustCheck(s, "sleep 601", `timeout = "1h"`)
	merging := s.Start(s.Command("conduit", "merge", "alice", "--commit"))
	s.Until("the check runs", func() bool { return len(s.Running("sleep 601")) > 0 })
	s.Crash()
	if result := merging(); result.Code == 0 || s.Exists("t.sh") {
		t.Errorf("the merge gave %s", result)
	}
	s.Must("worktree", "ls")
	s.Until("the check and its checkout are gone", func() bool {
		return len(s.Running("sleep 601")) == 0 && !strings.Contains(shellIn(t, s, s.Project, "git worktree list"), ".conduit-merge")
	})
}

// ghStandIn answers as gh's manual and its JSON export say. GitHub itself is not tried.
const ghStandIn = `#!/bin/sh
printf '%s\n' "$@" >>"$HOME/gh.log"
[ -e "$HOME/gh.login" ] || { echo 'You are not logged into any GitHub hosts. To log in, run: gh auth login' >&2; exit 1; }
case "$1 $2" in
"pr create")
	url=https://github.com/example/shop/pull/7
	[ -e "$HOME/gh.made" ] && { printf 'a pull request for branch "a" into branch "main" already exists:\n%s\n' $url >&2; exit 1; }
	touch "$HOME/gh.made"; echo $url ;;
"pr view") cat "$HOME/gh.view" ;;
esac
`

func TestPullRequestIsOpenedAndFollowed(t *testing.T) {
	s := harness.New(t)
	home := s.Getenv("HOME")
	_, dir := inWorktree(s, "alice")
	s.Must("task", "alice", "Fix --all $(the) things")
	s.Write(dir+"/fix", "fixed\n")
	s.Refuses("git remote add origin", "pr", "alice", "--commit")
	shellIn(t, s, s.Project, "git init -q --bare ../origin.git; git remote add origin $PWD/../origin.git")
	s.Refuses("cli.github.com", "pr", "alice", "--commit")
	s.Write(home+"/bin/gh", ghStandIn)
	shellIn(t, s, home, "chmod +x bin/gh")
	s.Setenv("PATH", home+"/bin:"+s.Getenv("PATH"))
	s.Refuses("gh auth login", "pr", "alice", "--commit")
	if pushed := shellIn(t, s, s.Project, "git ls-remote origin"); pushed != "" {
		t.Errorf("a refusal has pushed %s", pushed)
	}

	s.Write(home+"/gh.login", "")
	const view = `{"number": 7, "state": %q, "headRefOid": %q, "statusCheckRollup": [{"__typename": "CheckRun", "name": "test", "conclusion": %q}]}`
	s.Write(home+"/gh.view", fmt.Sprintf(view, "OPEN", "", ""))
	for range 2 {
		if url := s.Must("pr", "alice", "--commit"); url != "https://github.com/example/shop/pull/7" {
			t.Fatalf("pr printed %q", url)
		}
	}
	if log := s.Read(home + "/gh.log"); !harness.ContainsAll(log, "--title\nFix --all $(the) things\n", "--head\nconduit/alice\n--base\nmain\n") {
		t.Errorf("gh was given %s", log)
	}
	if list := s.Must("ls"); !strings.Contains(list, "PR #7, CI running") {
		t.Errorf("ls says %s", list)
	}
	s.Write(home+"/gh.view", fmt.Sprintf(view, "MERGED", shellIn(t, s, s.Project, "git -C ../origin.git rev-parse conduit/alice"), "SUCCESS"))
	waitResult(s, "alice", "has landed", func(a api.Agent) bool { return a.Landing == api.Landed && a.PullRequest.CI == api.CheckPassed })
}
