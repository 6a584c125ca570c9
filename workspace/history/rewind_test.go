package history_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"conduit/internal/api"
	"conduit/workspace/history"
	"conduit/workspace/history/historytest"
)

type checkout struct{ *historytest.Checkout }

func newCheckout(t *testing.T, setUp string) checkout {
	t.Helper()
	t.Parallel()
	return checkout{historytest.NewCheckout(t, historytest.Work+setUp)}
}

func (c checkout) wantState(want map[string]string) {
	c.Helper()
	if diff := cmp.Diff(want, c.State()); diff != "" {
		c.Error(diff)
	}
}

func (c checkout) want(script, output string) {
	c.Helper()
	if got := strings.TrimSpace(c.Run(script)); got != output {
		c.Errorf("%s printed %q, want %q", script, got, output)
	}
}

func (c checkout) turns(name string) []api.Turn {
	c.Helper()
	turns, err := c.History.Turns(c.Context(), c.Agent(name))
	c.Check(err)
	return turns
}

func (c checkout) wantSkipped(r api.Rewound, want ...string) {
	c.Helper()
	var got []string
	for _, s := range r.Skipped {
		got = append(got, s.Name+": "+s.Reason)
	}
	if !cmp.Equal(got, want) {
		c.Errorf("it skipped %q, want %q", got, want)
	}
}

func (c checkout) refuses(request api.RewindRequest, why string) {
	c.Helper()
	if _, err := c.History.Rewind(c.Context(), c.Agent("alice"), request); err == nil || !strings.Contains(err.Error(), why) {
		c.Errorf("the error is %v, want %q", err, why)
	}
}

var (
	latest = api.RewindRequest{}
	redo   = api.RewindRequest{Redo: true}
)

func TestRewindAndRedoAreExact(t *testing.T) {
	const nested = "git init -q lib; (cd lib; echo a >a; git add a; git commit -qm A; echo b >b)"
	const purge = "rm -f .git/ORIG_HEAD; git reflog expire --expire=now --all; git gc -q --prune=now"
	for _, test := range []struct{ name, setUp, command string }{
		{"files of every kind", "mkfifo src/pipe", "rm -rf src; mkdir -p src/clean.go; echo x >src/lib"},
		{"modes and links", "", "chmod 600 src/clean.go; chmod 755 src/drafts; ln -sf edited.go src/link"},
		{"a commit", "git add src/edited.go", "echo more >>README.md; git add -A; git commit -qm All"},
		{"CRLF under text=auto", "echo '* text=auto' >.gitattributes; printf 'a\\r\\n' >dos.txt", "echo x >dos.txt"},
		{"a name that is not UTF-8", `echo a >"$(printf 'x\377')" || true`, "rm -f x*; echo b >y"},
		{"new ignore rules", "", "echo src >.gitignore; echo changed >src/local.env; echo x >src/edited.go"},
		{"a nested repository", nested, "rm -rf lib"},
		{"a commit in a nested repository", nested, "cd lib; git add b; git commit -qm B"},
		{"an empty nested repository", "git init -q empty", "echo x >src/edited.go"},
		{"a new repository", "", nested},
		{"the loss of .git", "", "rm -rf .git"},
		{"a new branch", "", "git switch -qc spike; git commit -qam Spike; git tag v1"},
		{"a branch that gc has pruned", "git branch spike $(git commit-tree -m Spike HEAD^{tree})", "git branch -D spike; " + purge},
		{"a stash", "git stash -qum mine", "git stash drop"},
		{"a staged version", "echo staged >README.md; git add README.md; echo later >README.md", "git reset -q --hard HEAD~1"},
		{"a merge in conflict", "git stash -qu; git switch -qc b; echo b >README.md; git commit -qam B; git switch -q main; echo m >README.md; git commit -qam M", "git merge b || true"},
		{"a folder that is not in git", "rm -rf .git", "rm -r src"},
		{"the person's git settings", `git config commit.gpgsign true; git config core.fsmonitor 'touch ~/ran'; git config filter.x.clean false; echo '* filter=x' >.gitattributes`, "rm -r src/lib"},
	} {
		t.Run(test.name, func(t *testing.T) {
			c := newCheckout(t, test.setUp)
			before := c.State()
			c.Turn("alice", test.command)
			after := c.State()
			c.Restart()
			if dry := c.Rewind("alice", api.RewindRequest{DryRun: true}); dry.ChangesNothing() {
				t.Error("the dry run names nothing")
			}
			c.wantState(after)
			c.wantSkipped(c.Rewind("alice", latest))
			c.wantState(before)
			c.wantSkipped(c.Rewind("alice", redo))
			c.wantState(after)
		})
	}
}

func TestRewindKeepsWhatOthersHaveDone(t *testing.T) {
	c := newCheckout(t, "seq 20 >merged; seq 3 >clash")
	c.Recorder("alice").Begin(history.Prompt{Text: "work"})
	c.Call("alice", "sed -i.bak 's/^2$/two/' merged clash; rm *.bak; mkdir new; echo a >new/alice")
	c.Run("echo between >between-calls")
	c.Call("alice", "echo a >README.md")
	c.Recorder("alice").End("done", "")
	c.Turn("bob", "echo b >new/bob; echo 21 >>merged")
	c.Run("echo mine >clash")

	c.wantSkipped(c.Rewind("alice", latest), "clash: newer work is there, in the same lines")
	c.want("cat README.md between-calls clash; ls new; seq 21 | diff - merged", "hi\nbetween\nmine\nbob")
	c.Run("printf '1\\ntwo\\n3\\n' >clash")
	c.wantSkipped(c.Rewind("alice", api.RewindRequest{Turn: 1}))
	c.want("cat clash", "1\n2\n3")
	c.refuses(api.RewindRequest{Turn: 1}, "rewound already")
}

func TestRewindLeavesCommitsThatArePushedOrBuiltOn(t *testing.T) {
	for then, why := range map[string]string{
		"git init -q --bare ../remote; git remote add origin ../remote; git push -q origin main": "its commits are pushed",
		"git branch mine":                      "another branch has its commits",
		"git commit -q --allow-empty -m Later": "someone has changed it since",
	} {
		t.Run(why, func(t *testing.T) {
			c := newCheckout(t, "")
			c.Turn("alice", "echo a >README.md; git commit -qm Mine README.md")
			head := c.Run(then + "; git rev-parse HEAD")
			c.wantSkipped(c.Rewind("alice", latest), "branch main: "+why)
			c.want("git rev-parse HEAD; cat README.md; git diff --cached --name-only", head+"hi")
		})
	}
}

func TestRewindSaysWhenItCannotTellWhoseAChangeIs(t *testing.T) {
	c := newCheckout(t, "")
	finishAlice := c.Begin("alice", "./long-script", history.Scope{})
	c.Call("bob", "echo x >unsure")
	finishEdit := c.Begin("bob", "", history.Scope{Paths: []string{c.Dir + "/deep/named"}, Only: true})
	c.Run("mkdir deep; echo x >deep/named")
	finishEdit()
	finishAlice()
	if files := c.turns("alice")[0].Files; len(files) != 1 || !files[0].Unsure {
		t.Errorf("alice's files are %+v", files)
	}
	c.wantSkipped(c.Rewind("bob", latest), "unsure: someone else may have made the change")
	c.want("ls -d unsure; ls -d deep 2>/dev/null || true", "unsure")
}

func TestRewindGoesBackTurnByTurn(t *testing.T) {
	c := newCheckout(t, "")
	c.refuses(latest, "no turn yet")
	for i := range 3 {
		c.Turn("alice", fmt.Sprint("echo ", i+1, " >README.md; touch ", i+1))
	}
	c.refuses(api.RewindRequest{Turn: 9}, "no turn 9")
	c.refuses(redo, "no rewind")
	c.Rewind("alice", latest)
	c.Recorder("alice").Begin(history.Prompt{Text: "it was rewound", Notice: true})
	if again := c.Rewind("alice", latest); !cmp.Equal(again.Turns, []int{2}) {
		t.Errorf("the second rewind took %v", again.Turns)
	}
	c.want("cat README.md; ls [0-9]", "1\n1")
	c.Rewind("alice", redo)
	c.Rewind("alice", api.RewindRequest{Turn: 1, Path: "README.md"})
	c.want("cat README.md; ls [0-9]", "hi\n1\n2")
	var rewound []bool
	for _, turn := range c.turns("alice") {
		rewound = append(rewound, turn.Rewound)
	}
	if !cmp.Equal(rewound, []bool{false, false, true, false}) {
		t.Errorf("rewound are %v", rewound)
	}
}

func TestRewindOfACallThatOutlastsAServerOrItsTurn(t *testing.T) {
	c := newCheckout(t, "")
	before := c.State()
	finish := c.Begin("alice", "./script", history.Scope{})
	c.Run("echo 1 >one")
	c.Restart()
	c.Run("echo 2 >two")
	c.Recorder("alice").End("it runs in the background", "")
	c.History.Flush(t.Context())
	c.Run("echo 3 >three")
	finish()
	c.wantSkipped(c.Rewind("alice", latest))
	c.wantState(before)
}

func TestRewindFromASubdirectoryCoversTheCheckout(t *testing.T) {
	c := newCheckout(t, "")
	before := c.State()
	c.Dir += "/src"
	c.Turn("alice", "echo x >../README.md")
	if files := c.turns("alice")[0].Files; len(files) != 1 || files[0].Path != "README.md" {
		t.Errorf("the files are %+v", files)
	}
	c.Rewind("alice", latest)
	c.Dir = c.Home + "/shop"
	c.wantState(before)
}

func TestRewindDoesNotMakeARemovedCheckoutAgain(t *testing.T) {
	c := newCheckout(t, "")
	c.Turn("alice", "rm README.md")
	c.Run("rm -rf ../shop")
	c.refuses(latest, "is gone")
}

func TestRewindOfWhatACallNamesOutsideTheSnapshot(t *testing.T) {
	c := newCheckout(t, "echo mine >../notes; echo start >big; truncate -s 101M big")
	before := c.State()
	finish := c.Begin("alice", "", history.Scope{Paths: []string{c.Home + "/notes", c.Dir + "/big"}})
	c.Run("echo theirs >../notes; rm big")
	finish()
	c.Recorder("alice").End("", "")
	c.wantSkipped(c.Rewind("alice", latest))
	c.wantState(before)
}

func TestRewindOfATurnWithNoHook(t *testing.T) {
	c := newCheckout(t, "")
	r := c.Recorder("aider")
	r.Begin(history.Prompt{Unhooked: true})
	r.AwaitSnapshot(t.Context())
	c.Run("echo mine >README.md")
	before := c.State()
	r.AwaitSnapshot(t.Context())
	r.Begin(history.Prompt{Text: "tidy", Unhooked: true, At: time.Now()})
	c.Run("rm -r README.md src; git commit -qam Tidy")
	r.End("> ", "")
	if turns := c.turns("aider"); len(turns) != 1 || turns[0].Prompt != "tidy" {
		t.Fatalf("the turns are %+v", turns)
	}
	c.wantSkipped(c.Rewind("aider", latest))
	c.wantState(before)
}

func TestRewindPutsBackAFileThatWasMadeAtAGateAndThenMoved(t *testing.T) {
	c := newCheckout(t, "")
	r := c.Recorder("alice")
	r.Begin(history.Prompt{Text: "work", Unhooked: true})
	resume := r.Pause(t.Context())
	c.Run("echo mine >mine.txt")
	resume()
	want := c.State()
	c.Run("mkdir z; mv mine.txt z/")
	r.End("", "")
	c.Rewind("alice", latest)
	c.wantState(want)
}
