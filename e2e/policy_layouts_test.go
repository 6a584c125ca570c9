package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"conduit/e2e/harness"
	"conduit/internal/api"
	"conduit/workspace/project"
)

const denyDeploy = "[[rule]]\nid = 'no-deploy'\ncommand = 'make deploy'\naction = 'deny'\n"

func TestPolicyCountsInEveryLayout(t *testing.T) {
	const bare = "git clone -q --bare shop p/.bare; git -C p/.bare worktree add -q ../main main; "
	const submodule = "git init -q super; git -C super -c protocol.file.allow=always submodule add -q ../shop p; "
	for name, layout := range map[string]struct{ script, dir string }{
		"bare":                      {bare, "p/main"},
		"bare with a .git file":     {bare + "echo 'gitdir: ./.bare' >p/.git", "p/main"},
		"bare, on another branch":   {bare + "git -C p/main switch -qc other", "p/main"},
		"bare, in an older branch":  {bare + "git -C p/.bare worktree add -qb old ../a-old main~", "p/a-old"},
		"bare in .git":              {"git clone -q --bare shop p/.git; git -C p worktree add -q trunk main", "p/trunk"},
		"bare beside its worktrees": {"git clone -q --bare shop p.git; git -C p.git worktree add -q ../trunk main", "trunk"},
		"a submodule's worktree":    {submodule + "git -C super/p worktree add -q ../../side", "side"},
	} {
		t.Run(name, func(t *testing.T) {
			s := harness.New(t)
			s.Write(projectPolicy, denyDeploy)
			s.Write(".conduit/project.toml", "[worktree]\ncopy = ['.env']\n")
			shellIn(t, s, s.Project, "echo .env >.gitignore; git add .; git commit -qm Policy")
			shellIn(t, s, s.Root, layout.script)
			shellIn(t, s, s.Root, "for main in p/main p/trunk trunk super/p; do [ ! -d $main ] || echo KEY >$main/.env; done")
			s.Project = s.Root + "/" + layout.dir

			if got := harness.JSON[explanation](s, "explain", "make deploy"); got.Verdict != "deny" {
				t.Errorf("the verdict is %+v", got)
			}
			s.Must("policy", "check")
			s.Must("project", "trust", "--yes")
			alice, dir := inWorktree(s, "alice")
			if got := s.Agent("alice").Project; got != "p" || s.Read(dir+"/.env") != "KEY\n" {
				t.Fatalf("the project is %q, and .env holds %q", got, s.Read(dir+"/.env"))
			}
			alice.Print("Running: make deploy\r\n")
			if gate := s.WaitGate(); gate.Rule != "no-deploy" {
				t.Errorf("the gate is %+v", gate)
			}
			s.Write(dir+"/new", "work\n")
			s.Must("merge", "alice", "--commit", "--remove")
			if !s.Exists("new") || s.Exists(dir) {
				t.Error("the work was not merged, or its worktree is left")
			}
		})
	}
}

func TestPolicyCountsInAProjectStoredByItsGitDirectory(t *testing.T) {
	s := harness.New(t)
	s.Write(projectPolicy, denyDeploy)
	shellIn(t, s, s.Project, "git add .; git commit -qm Policy; git clone -q --bare . ../p/.bare; git -C ../p/.bare worktree add -q ../main main")
	stored := s.Root + "/p/.bare"
	s.Write(s.Paths().In("projects.json"), fmt.Sprintf(`{"version":1,"data":[{"id":%q,"name":"bare","dir":%q}]}`, project.IDOf(stored), stored))
	s.Project = s.Root + "/p/main"
	s.StandIn("alice").Print("Running: make deploy\r\n")
	s.WaitGate()
	if all := harness.JSON[[]api.Project](s, "project", "ls"); len(all) != 1 || all[0].ID != project.IDOf(stored) {
		t.Errorf("the projects are %+v", all)
	}
}

func TestPolicyThatIsNotInForceSaysSo(t *testing.T) {
	for name, test := range map[string]struct{ script, dir, said string }{
		"a dead link":             {"ln -s ../gone.toml .conduit/policy.toml", "", "gone.toml, which does not exist"},
		"a dead link to a folder": {"rmdir .conduit; ln -s gone .conduit", "", "gone, which does not exist"},
		"dead settings":           {`mkdir -p "$CONDUIT_HOME"; ln -s gone.toml "$CONDUIT_HOME/config.toml"`, "", "gone.toml, which does not exist"},
		"beside the settings":     {`mkdir -p "$CONDUIT_HOME"; cp ../rules "$CONDUIT_HOME/policy.toml"`, "", "config.toml"},
		"another name":            {"cp ../rules .conduit/policy.toml.txt", "", "policy.toml.txt is not read"},
		"in project.toml":         {"cp ../rules .conduit/project.toml", "", "project.toml is not read"},
		"in a subdirectory":       {"mkdir -p api/.conduit; cp ../rules api/.conduit/policy.toml", "/api", "api/.conduit/policy.toml is not read"},
		"in an outer repository":  {"cp ../rules .conduit/policy.toml; git init -q inner", "/inner", "shop/.conduit/policy.toml is not read"},
		"only in a worktree": {
			"git worktree add -q ../side; mkdir ../side/.conduit; cp ../rules ../side/.conduit/policy.toml", "/../side", "side/.conduit/policy.toml is not read",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := harness.New(t)
			s.Write("../rules", denyDeploy)
			shellIn(t, s, s.Project, "mkdir .conduit; "+test.script)
			s.Project += test.dir
			s.Refuses(test.said, "policy", "check")
			s.StandIn("alice")
			s.Until("the agent shows it", func() bool { return strings.Contains(s.Agent("alice").Warning, test.said) })
		})
	}
}

func TestPolicyLeftOutOfASparseCheckoutSaysSo(t *testing.T) {
	s := harness.New(t)
	s.Write(projectPolicy, denyDeploy)
	shellIn(t, s, s.Project, "git add .; git commit -qm Policy; git sparse-checkout set --cone src")
	s.Refuses("committed but not checked out", "policy", "check")
}

func TestPolicyKeepsItsRulesWhenItsLinkBreaks(t *testing.T) {
	s := harness.New(t)
	s.Write("../rules", denyDeploy)
	shellIn(t, s, s.Project, "mkdir .conduit; ln -s ../../rules .conduit/policy.toml")
	s.Must("policy", "check")
	s.Check(os.Remove(s.Path("../rules")))
	if got := harness.JSON[explanation](s, "explain", "make deploy"); got.Verdict != "deny" {
		t.Errorf("the verdict is %+v", got)
	}
}

func TestPolicyProjectFilesWithCRLFReadAsWithLF(t *testing.T) {
	s := harness.New(t)
	asWindows := func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }
	s.Write(".conduit/project.toml", asWindows("[worktree]\nsetup = '''\necho one >made.txt\necho two \\\n  >>made.txt\n'''\n"))
	s.Write(projectPolicy, asWindows("[[rule]]\npattern = 'deploy'\naction = 'deny'\nreason = '''\nAsk\nfirst.'''\n"))
	s.Must("project", "trust", "--yes")
	if _, dir := inWorktree(s, "alice"); s.Read(dir+"/made.txt") != "one\ntwo\n" {
		t.Errorf("the set-up made %q", shellIn(t, s, dir, "ls"))
	}
	if got := harness.JSON[explanation](s, "explain", "make deploy"); got.Reason != "Ask\nfirst." {
		t.Errorf("the verdict is %+v", got)
	}
}
