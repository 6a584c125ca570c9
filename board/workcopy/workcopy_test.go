package workcopy

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// fixture is a checkout with committed, uncommitted, untracked and ignored files.
type fixture struct {
	*Set
	t   testing.TB
	top string
}

func newFixture(tb testing.TB) *fixture {
	tb.Helper()
	root, err := filepath.EvalSymlinks(tb.TempDir())
	if err != nil {
		tb.Fatal(err)
	}
	tb.Setenv("HOME", root)
	tb.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	f := &fixture{t: tb, top: filepath.Join(root, "shop")}
	f.sh(root, `git config --global user.name Test; git config --global user.email test@example.com
		git init -qb main shop; cd shop; seq 20 >list; echo old >gone; printf 'dist/\nnode_modules/\n.env\n*.log\n' >.gitignore
		git add .; git commit -qm Start
		sed -i.bak 's/^10$/mine/' list; rm list.bak; echo draft >untracked; echo KEY=1 >.env
		mkdir -p node_modules/lib dist; echo lib >node_modules/lib/index.js; echo stale >dist/app`)
	f.Set = New(Config{
		Dir: f.top, Name: "board", State: filepath.Join(root, "state"), Kept: filepath.Join(root, "kept"),
		Folder: func() (string, error) { return f.top + ".worktrees", nil },
	})
	return f
}

// restart is the next process, after a kill.
func (f *fixture) restart() { f.Set = New(f.config) }

func (f *fixture) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) sh(dir, script string) string {
	f.t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		f.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.Join(strings.Fields(string(out)), " ")
}

func (f *fixture) want(dir, script, want string) {
	f.t.Helper()
	if got := f.sh(dir, script); got != want {
		f.t.Errorf("%s\n got %q\nwant %q", script, got, want)
	}
}

// work opens a card's copy, runs a script in it, and records that.
func (f *fixture) work(card int, script string) Copy {
	f.t.Helper()
	c, err := f.Open(f.t.Context(), card, "run")
	f.check(err)
	f.sh(c.Dir, script)
	_, err = f.Review(f.t.Context(), card)
	f.check(err)
	return c
}

func (f *fixture) land(card int) string {
	f.t.Helper()
	remarks, err := f.Land(f.t.Context(), card)
	f.check(err)
	return strings.Join(remarks, " ")
}

func (f *fixture) wantConflict(card int, text string) {
	f.t.Helper()
	_, err := f.Land(f.t.Context(), card)
	if _, ok := errors.AsType[*Conflict](err); !ok || !strings.Contains(err.Error(), text) {
		f.t.Fatalf("card %d landed with %v, want a conflict in %s", card, err, text)
	}
}

func (f *fixture) wantNothingLeft() {
	f.t.Helper()
	_, err := f.Sweep(f.t.Context(), func(int, string) bool { return false })
	f.check(err)
	f.want(f.top, `ls -d ../shop.worktrees ../state .git/worktrees/* 2>/dev/null || true`, "")
}

func setLine(number, text string) string {
	return `sed '` + number + `s/.*/` + text + `/' list >next; mv next list; `
}

func TestCopyIsTheCheckoutAsItStands(t *testing.T) {
	f := newFixture(t)
	f.sh(f.top, `ln -s list link; chmod 750 untracked; printf 'a\r\n' >staged; git add staged; git worktree add -q inner
		mkdir dist/cmake; touch dist/cmake/CMakeCache.txt`)
	c := f.work(0, "true")
	const state = `git status --short -- . ':!inner'; cat .env link staged dist/app node_modules/lib/index.js; ls -l untracked | cut -c1-10`
	f.want(c.Top, state, f.sh(f.top, state))
	f.want(c.Top, `ls -d inner dist/cmake 2>/dev/null || true`, "")
}

func TestLandKeepsTheEditsOfBothCardsAndOfThePerson(t *testing.T) {
	f := newFixture(t)
	f.work(0, setLine("1", "first")+`rm gone; mkdir -p new/deep; echo x >new/deep/file; echo fresh >dist/app; echo 0 >run.log; echo KEY=2 >.env`)
	f.work(1, setLine("20", "last")+`chmod +x untracked; echo 1 >run.log; git init -q cloned`)
	f.sh(f.top, setLine("5", "later"))
	if f.Overtaken(1) {
		t.Error("card 1 is overtaken before anything has landed")
	}
	f.land(0)
	if remarks := f.land(1); !f.Overtaken(1) || !strings.Contains(remarks, "keeps its own run.log") {
		t.Errorf("the remarks are %q", remarks)
	}
	f.want(f.top, `grep '[a-z]' list; cat new/deep/file dist/app run.log .env ../kept/*/files/run.log; test -x untracked; test ! -e gone; git -C cloned rev-parse --git-dir`,
		"first later mine last x fresh 0 KEY=2 1 .git")
	f.wantNothingLeft()
}

func TestLandOverwritesNothingAndKeepsTheWorkOfAConflict(t *testing.T) {
	f := newFixture(t)
	f.work(0, setLine("1", "first"))
	f.work(1, setLine("1", "second")+`echo x >other`)
	f.land(0)
	f.wantConflict(1, "list")
	f.want(f.top, `head -1 list; test ! -e other`, "first")

	c := f.work(1, "true")
	if c.Dropped == nil {
		t.Fatal("the retry is not told of its earlier work")
	}
	f.want(c.Top, `head -1 list`, "first")
	f.want(c.Dropped.Kept, `cat files/other; grep second changes.diff`, "x +second")
	f.wantNothingLeft()
}

func TestLandBringsCommitsAndLeavesOtherWorkUncommitted(t *testing.T) {
	f := newFixture(t)
	f.sh(f.top, `echo s >staged; git add staged`)
	f.work(0, `echo a >a; git add a; git commit -qm A a`)
	f.work(1, `echo b >b; git add b; git commit -qm B b; echo more >>b`)
	f.work(2, `git checkout -qb topic; echo c >c; git add c; git commit -qm C c`)
	f.land(0)
	f.want(f.top, `git log --format=%s main`, "A Start")
	f.land(1)
	if remarks := f.land(2); !strings.Contains(remarks, "branch topic") {
		t.Errorf("the remarks are %q", remarks)
	}
	f.want(f.top, `git log --format=%s main | sort; git status --short`, "A B Merge card 1 Start M b M list A staged ?? c ?? untracked")
	f.wantNothingLeft()
}

func TestLandLeavesTheRunsOwnFilesOutOfCommits(t *testing.T) {
	f := newFixture(t)
	f.sh(f.top, `mkdir -p .conductor/artifacts; echo 1 >.conductor/status.json`)
	f.work(0, `echo a >a; echo 2 >.conductor/status.json; echo notes >.conductor/artifacts/notes; git add -A; git commit -qm A`)
	f.sh(f.top, `echo 3 >.conductor/status.json`)
	f.work(1, `echo b >b; git add -A; git commit -qm B`)
	f.land(0)
	f.land(1)
	f.want(f.top, `git status --short; ls -A .conductor; cat .conductor/status.json .conductor/artifacts/notes`, "?? .conductor/ artifacts status.json 3 notes")
}

func TestLandLeavesAnotherBranchAlone(t *testing.T) {
	f := newFixture(t)
	f.sh(f.top, `git branch old; git commit -qam Later`)
	f.work(0, `echo a >a; git add a; git commit -qm A`)
	f.sh(f.top, `git checkout -q old`)
	f.wantConflict(0, "its commits")
	f.want(f.top, `git log --format=%s; test ! -e a`, "Start")
}

func TestLandCanBeRepeatedAfterAKill(t *testing.T) {
	f := newFixture(t)
	f.work(0, setLine("1", "first")+`echo a >a; git add a; git commit -qm A a`)
	f.sh(f.top, setLine("20", "last"))
	before, err := f.load(0)
	f.check(err)
	f.land(0)
	f.check(f.save(before)) // as if the kill came just before the record was saved
	f.restart()
	f.land(0)
	f.want(f.top, `grep '[a-z]' list; git log --format=%s`, "first mine last A Start")
}

func TestOpenGoesOnFromTheWorkOfAKilledWorker(t *testing.T) {
	f := newFixture(t)
	old, err := f.Open(t.Context(), 0, "run")
	f.check(err)
	f.sh(old.Top, setLine("1", "first")+`echo a >a; git add a; git commit -qm A a; echo fresh >dist/app`)
	f.work(1, "true")
	f.sh(f.top, setLine("20", "last"))

	f.restart()
	left, err := f.Sweep(t.Context(), func(int, string) bool { return true })
	if err != nil || len(left) != 1 || left[0] != old.Top || f.Has(1) {
		t.Fatalf("the sweep left %v, with %v", left, err)
	}
	c := f.work(0, `echo b >b`)
	f.want(c.Top, `grep '[a-z]' list; git log --format=%s; ls ..`, "first mine last A Start "+filepath.Base(c.Top))
	f.land(0)
	f.want(f.top, `grep '[a-z]' list; cat b dist/app; git log --format=%s`, "first mine last b fresh A Start")
	f.wantNothingLeft()
}

func TestSweepKeepsTheWorkThatItRemoves(t *testing.T) {
	f := newFixture(t)
	f.work(0, `echo precious >a; mkdir -p locked/in; chmod 500 locked`)
	f.wantNothingLeft()
	f.want(f.top, `cat ../kept/card-0-*/files/a`, "precious")
}

func TestOnlyTheWorkersChangesLand(t *testing.T) {
	f := newFixture(t)
	f.config.Setup = func(_ context.Context, top string) error {
		return os.WriteFile(filepath.Join(top, "from-setup"), nil, 0o666)
	}
	c := f.work(0, `test -e from-setup; echo a >a`)
	f.sh(c.Top, `echo litter >coverage.out`)
	f.check(f.Disregard(t.Context(), 0))
	_, err := f.Update(t.Context(), 0)
	f.check(err)
	f.land(0)
	f.want(f.top, `ls a coverage.out from-setup 2>/dev/null || true`, "a")
}

func TestOpenThatFailsLeavesNothing(t *testing.T) {
	f := newFixture(t)
	f.config.Setup = func(context.Context, string) error { return errors.New("no network") }
	if _, err := f.Open(t.Context(), 0, "run"); err == nil || f.Has(0) {
		t.Fatalf("got %v", err)
	}
	f.wantNothingLeft()
}

func TestCopyWorksOutsideGit(t *testing.T) {
	f := newFixture(t)
	f.sh(f.top, `rm -rf .git`)
	f.config.Folder = func() (string, error) { return filepath.Join(f.top, ".conductor", ".copies"), nil }
	f.work(0, setLine("1", "first"))
	f.work(1, setLine("20", "last")+`test ! -e .conductor/.copies`)
	f.land(0)
	f.land(1)
	f.wantNothingLeft()
	f.want(f.top, `grep '[a-z]' list; ls -A .conductor`, "first mine last")
}

// From the making of a card's copy to its removal, with one file changed.
func BenchmarkACardInACheckoutOfTenThousandFiles(b *testing.B) {
	f := newFixture(b)
	f.sh(f.top, `for d in $(seq 100); do mkdir $d; seq ${d}00000 ${d}09999 | split -l 100 - $d/; done`)
	for b.Loop() {
		f.work(0, `echo more >>list`)
		f.land(0)
		_, err := f.Remove(b.Context(), 0)
		f.check(err)
	}
}
