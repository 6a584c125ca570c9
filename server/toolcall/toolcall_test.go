package toolcall

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"conduit/agent"
	"conduit/gate"
	"conduit/gate/policy"
	"conduit/gate/rules"
	"conduit/internal/api"
	"conduit/internal/broadcast"
	"conduit/workspace/history/historytest"
	"conduit/workspace/project"
)

// fixture is a project with the person's work in it, a remote, and a server's way with tool calls.
type fixture struct {
	*historytest.Checkout
	service  Service
	policies *policy.Set
	project  api.Project
	calls    int
	saved    []gate.Gate
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	f := &fixture{Checkout: historytest.NewCheckout(t, `
		printf 'dist/\ndata/\n.env\n' >.gitignore; mkdir src dist data; echo a >src/a.go; echo b >src/b.go
		git add .; git commit -qm Source; git init -qb main --bare --template= ../remote; git remote add origin ../remote; git push -qu origin main
		echo built >dist/app.js; echo rows >data/app.db; echo K=1 >.env; echo mine >notes.md; echo mine >>src/b.go`)}
	out := t.TempDir()
	f.Env = append(f.Env, "OUT="+out, "PATH="+out+":"+api.Env(f.Env).Get("PATH"))
	changed := new(broadcast.Signal)
	projects, err := project.Load(f.Paths, changed)
	f.Check(err)
	f.project, err = projects.Open(f.Dir, "")
	f.Check(err)
	f.policies = policy.New(f.Paths, changed)
	f.service = Service{History: f.History, Decisions: f, Projects: projects, Notify: func(api.Notice) {}}
	return f
}

func (f *fixture) Holding(string) []gate.Gate { return nil }
func (f *fixture) NewID() string              { return fmt.Sprint(f.calls) }
func (f *fixture) LetThrough(g gate.Gate)     { f.saved = append(f.saved, g) }

// call runs a command as an agent's, unless it is held.
func (f *fixture) call(name, command string) rules.Verdict {
	f.Helper()
	f.calls++
	command = strings.ReplaceAll(command, "$OUT", api.Env(f.Env).Get("OUT"))
	who := api.Agent{ID: name, Name: name, ProjectID: f.project.ID, Dir: f.Dir}
	call := gate.ToolCall{ID: fmt.Sprint(f.calls), Tool: "Bash", Command: command}
	v, ruled := f.service.Judge(f.Context(), agent.Call{
		ToolCall: call, Agent: who, Request: call.ID, Policy: f.policies.For(f.project), Env: f.Env,
		Place: rules.Place{Dir: f.Dir, Project: f.project.Dir, Home: f.Home, Protected: f.Paths.Protected()},
	})
	if v.Action == rules.Pass {
		ruled(api.Ruling{})
		f.Run(command)
		f.service.Finished(f.Context(), who, call, "", false)
	}
	return v
}

// play takes steps of the form "who: command".
func (f *fixture) play(steps []string) {
	f.Helper()
	for _, step := range steps {
		who, command, _ := strings.Cut(step, ": ")
		if who == "person" {
			f.Run(command)
		} else if v := f.call(who, command); v.Action != rules.Pass {
			f.Fatalf("%s is held by %s", step, v.Rule)
		}
	}
}

const (
	// The stand-in for npm does what each of these scripts would.
	packageScripts = `person: echo '{"scripts": {"clean": "rimraf dist", "build": "rm -rf dist && tsc", "wipe": "rimraf data"}}' >package.json
		printf '#!/bin/sh\nrm -rf %s/dist' "$PWD" >$OUT/npm; chmod +x $OUT/npm`
	ownBranch     = "alice: git switch -qc spike; echo x >spike.go; git add spike.go; git commit -qm Spike; git switch -q main"
	pushedFeature = "person: git switch -qc feature; git commit -q --allow-empty -m One; git push -qu origin feature"
	rewordIt      = "alice: git commit -q --amend --allow-empty -m Two"
)

// Each case is some steps, and then alice's command.
func TestLetThroughIsSavedAndComesBack(t *testing.T) {
	for name, steps := range map[string][]string{
		"an ignored program":            {`person: printf '\177ELF..' >data/app`, "rm -rf data/app"},
		"the same program, built again": {`person: printf '\177ELF..' >data/app`, "alice: rm data/app", `alice: printf '\177ELF..' >data/app`, "rm -rf data/app"},
		"build output":                  {"rm -rf dist"},
		"build output's files":          {"echo go; cd dist; rm -rf *"},
		"build output, by a script":     {packageScripts, "cd src && npm run clean"},
		"build output, before a build":  {packageScripts, "npm run build"},
		"her own branch, reset":         {ownBranch, "git branch -f spike main"},
		"her own edit, by its path":     {"alice: echo x >>src/a.go", "git checkout src/a.go"},
		"her own edit":                  {"alice: echo x >>src/a.go", "alice: echo y >>src/a.go", "git checkout -- src/a.go"},
		"her own staged edit":           {"alice: echo x >>src/a.go; git add src/a.go", "git restore -SW src/a.go"},
		"her own deletion":              {"alice: rm src/a.go", "git restore src/a.go"},
		"her edit of staged work":       {"person: git add src/b.go", "alice: echo x >>src/b.go", "git checkout -- src/b.go"},
		"her own scratch folder":        {"alice: mkdir -p tmp/__pycache__; cp src/a.go tmp; echo c >tmp/__pycache__/a.pyc", "rm -rf tmp"},
		"her own clone":                 {"alice: git clone -q . tmp", "rm -rf tmp"},
		"her own untracked files":       {"alice: touch src/x.log", "git clean -fd src"},
		"her own branch":                {ownBranch, "git branch -D spike"},
		"her own stash":                 {"alice: echo x >>src/a.go", "alice: git stash -q -- src/a.go", "git stash drop"},
		"her own commit":                {"person: git commit -qam Mine", "alice: echo x >>src/a.go", "alice: git commit -qam Try", "git reset --hard HEAD~1"},
		"her folder beside bob's work":  {"alice: mkdir tmp; echo x >tmp/x", "bob: echo y >other", "rm -r tmp"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			last := len(steps) - 1
			f.play(steps[:last])
			before := f.State()
			if v := f.call("alice", steps[last]); v.Action != rules.Pass || len(f.saved) != 1 {
				t.Fatalf("it is held by %s", v.Rule)
			}
			restored, err := f.History.Undo(t.Context(), f.saved[0].ID, false)
			f.Check(err)
			if diff := cmp.Diff(before, f.State()); diff != "" || restored.ChangesNothing() {
				t.Error(diff, restored.Details())
			}
		})
	}
}

func TestLetThroughOutsideTheCheckout(t *testing.T) {
	f := newFixture(t)
	f.play([]string{
		"alice: rm -rf missing",
		"person: cd $OUT; git init -q; echo a >a; git add a; git commit -qm A; echo b >a",
		"alice: cd $OUT && git reset --hard",
		"alice: mkdir $OUT/new && cd $OUT/new && git init -q && git clean -fd",
		pushedFeature, rewordIt, "alice: git push -q --force-with-lease origin feature",
	})
	f.Run("git reflog expire --expire=now --all; git gc -q --prune=now")
	for _, g := range []gate.Gate{f.saved[1], f.saved[3]} {
		restored, err := f.History.Undo(t.Context(), g.ID, false)
		f.Check(err)
		if _, advice, found := strings.Cut(strings.Join(restored.Notes, ""), "`"); found {
			f.Run(strings.Split(advice, "`")[0])
		}
	}
	if got := f.Run("cat $OUT/a; git -C ../remote log -1 --format=%s feature"); got != "b\nOne\n" {
		t.Errorf("after the undos there is %q", got)
	}
}

func TestStillHeld(t *testing.T) {
	const scratch = "alice: mkdir tmp; echo x >tmp/x"
	for name, steps := range map[string][]string{
		"committed source":                    {"person: git checkout -q src", "rm -rf src"},
		"her own committed source":            {scratch, "alice: git add tmp; git commit -qm Tmp", "rm -rf tmp"},
		"other ignored files":                 {"rm -rf data"},
		"other ignored files, by a script":    {packageScripts, "npm run wipe"},
		"build output, by an unknown wrapper": {"jail rm -rf dist"},
		"the person's branch, reset":          {"person: git branch old $(git commit-tree -p main -m Mine main^{tree})", "git checkout -B old main"},
		"build output and .env":               {"git clean -fdX"},
		"build output and a delete":           {"rm -rf dist; rm notes.md"},
		"build output and a cloud":            {"rm -rf dist && terraform destroy"},
		"build output that is not ignored":    {"person: mkdir build; touch build/notes", "rm -rf build"},
		"the person's edit":                   {"git checkout -- src/b.go"},
		"the person's edit under hers":        {"alice: echo x >>src/b.go", "git checkout -- src/b.go"},
		"the person's edit over hers":         {"alice: echo x >>src/a.go", "person: echo y >>src/a.go", "git restore src/a.go"},
		"the person's edit between hers":      {"alice: echo x >>src/a.go", "person: echo y >>src/a.go", "alice: echo z >>src/a.go", "git restore src/a.go"},
		"the person's staged edit":            {"person: git add src", "git restore --staged . && git restore ."},
		"the person's edit in her commit":     {"alice: git commit -qam All", "git reset --hard HEAD~1"},
		"the person's edit in her branch":     {"alice: git switch -qc spike; git commit -qam All; git switch -q main", "git branch -D spike"},
		"the person's edit in her stash":      {"alice: git stash -q", "alice: echo x >>src/b.go", "git stash drop"},
		"the person's edit, stashed at once":  {"git stash && git stash drop"},
		"the person's commit":                 {"person: git commit -qam Mine", "git reset --hard HEAD~1"},
		"the person's commit on her branch":   {ownBranch, "person: git branch -f spike $(git commit-tree -p spike -m Mine spike^{tree})", "git branch -D spike"},
		"the person's branch":                 {"person: git branch old", "git branch -D old"},
		"the person's branch, renamed":        {"person: git branch old $(git commit-tree -p main -m Mine main^{tree})", "alice: git branch -m old spike", "git branch -D spike"},
		"the person's file in her folder":     {scratch, "person: echo y >tmp/y", "rm -rf tmp"},
		"a file that she moved there":         {scratch, "alice: mv notes.md tmp/n", "rm -rf tmp"},
		"a file that she moved and edited":    {scratch, "alice: mv notes.md tmp; echo x >>tmp/notes.md", "rm -rf tmp"},
		"a file moved into build output":      {"alice: mv notes.md dist/n", "rm -rf dist"},
		"a file moved in the same command":    {"mv notes.md dist && rm -rf dist"},
		"another agent's folder":              {"bob: mkdir tmp; echo x >tmp/x", "rm -rf tmp"},
		"a cd that may fail":                  {"cd build; rm -rf *"},
		"a path that is not known":            {`rm -rf "$dir"`},
		"a home in a temporary directory":     {"person: mkdir ../docs; touch ../docs/a", "rm -rf ~/docs"},
		"a worktree in one":                   {"person: git worktree add -q $OUT/tree; echo x >$OUT/tree/README.md", "git -C $OUT/tree reset --hard"},
		"a lease on the default branch":       {rewordIt, "git push --force-with-lease origin main"},
		"a plain force":                       {pushedFeature, rewordIt, "git push --force origin feature"},
		"a lease after a fetch":               {pushedFeature, rewordIt, "git fetch && git push --force-with-lease"},
		"a lease over another's commit":       {"person: git switch -qc feature; git commit -q --allow-empty --author='B <b@example.com>' -m One; git push -qu origin feature", rewordIt, "git push --force-with-lease"},
		"work in another checkout":            {"person: git worktree add -q ../tree; echo x >../tree/README.md", "echo y >../tree/README.md"},
		"hold = always":                       {`person: mkdir .conduit; echo 'hold = "always"' >.conduit/policy.toml`, "rm -rf dist"},
		"the person's own hold rule":          {`person: printf '[[rule]]\ncommand = "rm"\naction = "hold"' >../conduit/config.toml`, "rm -rf dist"},
		"a snapshot that fails":               {"person: touch ../conduit/state/history", "rm -rf dist"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			last := len(steps) - 1
			f.play(steps[:last])
			if v := f.call("alice", steps[last]); v.Action != rules.Hold {
				t.Errorf("it is let through: %+v", f.saved)
			}
		})
	}
}

func TestAnotherCheckoutMayBeWrittenWhereNothingIsLost(t *testing.T) {
	f := newFixture(t)
	f.play([]string{
		"person: git worktree add -q ../tree; echo x >../tree/README.md",
		"alice: echo y >>../tree/README.md", "alice: echo y >../tree/src/a.go", "alice: echo z >../tree/src/a.go", "alice: cp notes.md ../tree",
	})
}

func TestAllowanceForAPartPassesItInAnyCommand(t *testing.T) {
	f := newFixture(t)
	f.Check(f.policies.AllowPart(f.project, "make && rm -rf data && ls", f.Dir, api.Decider{}))
	if err := f.policies.AllowPart(f.project, `d=data; rm -rf "$d"`, f.Dir, api.Decider{}); err == nil {
		t.Error("a part with a variable was allowed")
	}
	for command, want := range map[string]rules.Action{
		"echo again; rm -rf data": rules.Pass, "cd src && rm -rf data": rules.Hold, "rm -rf data src": rules.Hold,
		"rm -rf data; rm -rf src": rules.Hold, "ssh web rm -rf data": rules.Hold,
	} {
		if v := f.policies.For(f.project).JudgeCommand(command, f.policies.Place(f.project, f.Dir)); v.Action != want {
			t.Errorf("%s: %s, want %s", command, v.Action, want)
		}
	}
}

func TestThrowawayIsWhereOnlyProgramsKeepThings(t *testing.T) {
	f := newFixture(t)
	f.Run(`for repo in $OUT/test ~/.cargo/git/x ~/.claude ~/work dist/dep; do git init -q $repo; done; git init -q --bare $OUT/remote
		git -C $OUT/test remote add origin ../remote; git -C $OUT/test remote add live https://example.com/x; git worktree add -q $OUT/tree`)
	for command, want := range map[string]bool{
		"git -C $OUT/test reset --hard": true, "git -C $OUT/test push -f": true, "git -C $OUT/test push -f live main": false,
		"git -C ~/.cargo/git/x clean -fdx": true, "git -C dist/dep checkout -f": true, "sqlite3 $OUT/t.db 'DROP TABLE t'": true,
		"git --git-dir ~/.cargo/git/x/.git --work-tree . gc --prune=now": true, "git --git-dir ~/.cargo/git/x/.git --work-tree . reset --hard": false,
		"git reset --hard": false, "git -C ~/work reset --hard": false, "git -C ~/.claude reset --hard": false, "git -C $OUT/tree reset --hard": false,
		"rm -rf ~/.cargo/git": false, "sqlite3 data/app.db 'DROP TABLE t'": false, "cd $OUT && kubectl delete pod a": false,
	} {
		call := agent.Call{Agent: api.Agent{Dir: f.Dir}, Place: rules.Place{Dir: f.Dir, Project: f.Dir, Home: f.Home}}
		v := rules.Judge(strings.ReplaceAll(command, "$OUT", api.Env(f.Env).Get("OUT")), call.Place)
		if got := f.service.IsThrowaway(t.Context(), call, v); got != want || v.Action != rules.Hold {
			t.Errorf("%s: %s, throwaway %t", command, v.Action, got)
		}
	}
}
