package history_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"conduit/internal/api"
	"conduit/workspace/history"
	"conduit/workspace/history/turn"
)

func TestTurnKeepsWhatWasSaidAndChanged(t *testing.T) {
	c := newCheckout(t, "printf 'my\\nlines\\n' >README.md")
	r := c.Recorder("alice")
	r.Begin(history.Prompt{Text: "Fix the Tax"})
	c.Call("alice", "echo theirs >README.md; echo LEAK >src/local.env; git branch spike")
	r.Called(turn.Call{Key: "k", Tool: "Bash", Text: "make test"})
	r.Finished(t.Context(), history.Result{Call: "make test", Text: "start" + strings.Repeat("é", 9000) + "end", Failed: true})
	r.End("", "")
	r.End("", "credit balance too low")
	c.Restart()

	got := c.turns("alice")[0]
	files := []api.TurnFile{{Path: "README.md", Change: api.FileModified, Added: 1, Removed: 2}, {Path: "src/local.env", Change: api.FileModified, Added: 1, Removed: 1}}
	result := got.Calls[1].Result
	if !cmp.Equal(got.Files, files) || !cmp.Equal(got.Git, []string{"made branch spike"}) || got.Error != "credit balance too low" || got.Ended == nil ||
		!got.Calls[1].Failed || len(result) > 9000 || !strings.HasPrefix(result, "start") || !strings.HasSuffix(result, "end") {
		t.Errorf("the turn is %+v", got)
	}
	if matches, _ := c.History.Search(c.Agent("alice"), "the tax"); len(matches) != 1 || matches[0].In != "prompt" {
		t.Errorf("the search found %+v", matches)
	}
	for _, withSecrets := range []bool{false, true} {
		diff, err := c.History.Diff(t.Context(), c.Agent("alice"), 1, withSecrets)
		c.Check(err)
		hunk := api.Hunk{Header: "@@ -1,2 +1,1 @@", Old: 1, New: 1, Lines: []string{"-my", "-lines", "+theirs"}}
		if !cmp.Equal(diff.Files[0].Hunks, []api.Hunk{hunk}) || withSecrets != (diff.Files[1].Hunks != nil) {
			t.Errorf("with secrets %v, the diff is %+v", withSecrets, diff.Files)
		}
	}
}

func TestTurnLeavesOutWhatChangesWhileItsCallWaitsOrOnlyReads(t *testing.T) {
	c := newCheckout(t, "")
	finish := c.Begin("alice", "sleep 9", history.Scope{Only: true})
	c.Run("echo mine >one")
	finish()
	finish = c.Begin("alice", "make", history.Scope{})
	c.Recorder("alice").Waiting(true)
	c.Run("echo mine >two")
	c.Recorder("alice").AwaitSnapshot(t.Context())
	c.Recorder("alice").Waiting(false)
	c.Run("echo made >three")
	finish()
	if files := c.turns("alice")[0].Files; len(files) != 1 || files[0].Path != "three" {
		t.Errorf("the files are %+v", files)
	}
}

func (c checkout) wantFlag(text string) {
	c.Helper()
	turns := c.turns("alice")
	if flags := turns[len(turns)-1].Flags; len(flags) != 1 || flags[0].Kind != api.FlagNotSaved || !strings.Contains(flags[0].Text, text) {
		c.Errorf("the flags are %+v, want %+v", flags, text)
	}
}

func TestNotSavedNamesAHugeFileThatAScriptDestroys(t *testing.T) {
	c := newCheckout(t, "truncate -s 101M big")
	c.Turn("alice", "echo x >README.md")
	if flags := c.turns("alice")[0].Flags; len(flags) > 0 {
		t.Errorf("an untouched file is flagged: %+v", flags)
	}
	c.Turn("alice", "rm big README.md")
	c.wantFlag("big (it is too large)")
	c.wantSkipped(c.Rewind("alice", latest), "big: it was not saved: it is too large")
	c.want("cat README.md", "x")
}

func TestNotSavedNamesWhatCannotBeRead(t *testing.T) {
	if os.Getuid() == 0 {
		t.Skip("root reads everything")
	}
	c := newCheckout(t, "mkdir closed; chmod 0 closed")
	c.Turn("alice", "echo x >README.md")
	c.wantFlag("closed (it cannot be read)")
}

func TestNotSavedWhenTheProjectIsTheHome(t *testing.T) {
	c := newCheckout(t, "echo mine >../notes")
	c.Dir = c.Home
	c.Recorder("alice").Begin(history.Prompt{Text: "work"})
	finish := c.Begin("alice", "", history.Scope{Paths: []string{c.Home + "/notes"}, Only: true})
	c.Run("echo theirs >notes")
	finish()
	c.wantFlag("holds your home")
	if rewound := c.Rewind("alice", latest); len(rewound.Skipped) != 1 {
		t.Errorf("it claims too much: %+v", rewound)
	}
	c.want("cat notes", "mine")
}

func TestNotSavedWhenTheStoreFailsAndThenRecovers(t *testing.T) {
	c := newCheckout(t, "")
	contents := c.Paths.In("history", "shop", "content")
	c.Run("mkdir -p " + filepath.Dir(contents) + "; touch " + contents)
	c.Turn("alice", "echo x >README.md")
	c.wantFlag("a snapshot failed")
	if _, err := c.Recorder("alice").Save(t.Context(), history.Command{About: api.Saved{ID: "1"}}); err == nil {
		t.Error("a command counts as saved")
	}
	c.History.Flush(t.Context())
	c.Run("rm " + contents)
	if rewound := c.Rewind("alice", latest); len(rewound.Skipped) != 1 {
		t.Errorf("it claims too much: %+v", rewound)
	}
	c.Turn("alice", "echo y >README.md")
	c.wantSkipped(c.Rewind("alice", latest))
	c.want("cat README.md", "x")
}

func TestHistoryInsideTheProjectIsLeftOutAndPrivate(t *testing.T) {
	c := newCheckout(t, "")
	c.Paths.State = c.Dir + "/state"
	c.Restart()
	c.Turn("alice", "echo x >README.md")
	c.Turn("alice", "echo y >README.md")
	if files := c.turns("alice")[1].Files; len(files) != 1 {
		t.Errorf("the files are %+v", files)
	}
	c.Check(filepath.Walk(c.Paths.State, func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has the mode %v", path, info.Mode())
		}
		return err
	}))
}

func TestClearLeavesNothingAndRecordingGoesOn(t *testing.T) {
	for name, erase := range map[string]func(checkout){
		"by command": func(c checkout) { c.Check(c.History.Clear("shop")) },
		"by hand":    func(c checkout) { c.Check(os.RemoveAll(c.Paths.In("history"))) },
	} {
		t.Run(name, func(t *testing.T) {
			c := newCheckout(t, "")
			c.Turn("alice", "rm src/local.env")
			erase(c)
			c.want("grep -rl SECRET "+c.Paths.State+" || true", "")
			c.Turn("alice", "rm README.md")
			c.wantSkipped(c.Rewind("alice", latest))
			c.want("cat README.md", "hi")
		})
	}
}

func TestPruneGivesUpBulkBeforeSmallWork(t *testing.T) {
	c := newCheckout(t, "head -c 11000000 /dev/urandom >bulk")
	c.Turn("alice", "rm src/edited.go")
	c.Turn("alice", "rm bulk")
	c.History.Prune(20_000_000)
	c.wantSkipped(c.Rewind("alice", api.RewindRequest{Turn: 1, DryRun: true}))
	c.History.Prune(1_000_000)
	c.wantSkipped(c.Rewind("alice", api.RewindRequest{Turn: 1}), "bulk: its saved content is no longer kept")
	c.want("tail -c 4 src/edited.go", "work")
}

func TestPruneKeepsATurnsTextLongerThanItsContent(t *testing.T) {
	c := newCheckout(t, "")
	c.Turn("alice", "rm src/local.env")
	old := time.Now().Add(-history.KeepContent - time.Hour)
	c.Check(os.Chtimes(c.Paths.In("history", "shop", "agents", "alice", "1.changes.jsonl"), old, old))
	c.History.Prune(history.MaxBytes)
	c.want("grep -rl SECRET "+c.Paths.State+" || true", "")
	c.refuses(latest, "too old")
	if files := c.turns("alice")[0].Files; len(files) != 1 {
		t.Errorf("the files are %+v", files)
	}
}

func TestDamageToOneProjectLeavesTheOthers(t *testing.T) {
	c := newCheckout(t, "")
	c.Run("mkdir -p " + c.Paths.In("history") + "/other/agents/x; cd " + c.Paths.In("history") + "/other; touch content pending saves; echo '{' >agents/x/agent.json")
	c.History.Recover(t.Context())
	c.Turn("alice", "rm README.md")
	c.History.Prune(history.MaxBytes)
	c.wantSkipped(c.Rewind("alice", latest))
	c.want("cat README.md", "hi")
}

func TestTurnWithNoHookKeepsWhatItChangesBeforeItsStartIsLogged(t *testing.T) {
	for _, lastPrompt := range []string{"", "earlier"} {
		t.Run("after "+lastPrompt, func(t *testing.T) {
			c := newCheckout(t, "")
			r := c.Recorder("alice")
			r.Begin(history.Prompt{Text: lastPrompt, Unhooked: true})
			r.AwaitSnapshot(t.Context())
			before, at := c.State(), time.Now()
			c.Run("rm src/edited.go; echo new >README.md")
			r.Begin(history.Prompt{Text: "wreck", Unhooked: true, At: at})
			r.End("", "")
			c.Rewind("alice", api.RewindRequest{})
			c.wantState(before)
		})
	}
}

func TestTurnWithNoHookTakesTheLinesEnteredBeforeItHasBegun(t *testing.T) {
	c := newCheckout(t, "")
	r := c.Recorder("alice")
	enter := func(line string) { r.Begin(history.Prompt{Text: line, Unhooked: true, At: time.Now()}) }
	resume := r.Stall()
	enter("fix the tax")
	r.Resume(time.Now()) // a blank line
	enter("and the total")
	r.Begin(history.Prompt{Text: "hello", From: "Agent bob", Unhooked: true, At: time.Now()})
	enter("go on")
	r.End("", "")
	enter("thanks")
	resume()
	c.turns("alice")
	enter("one more")

	var prompts []string
	for _, t := range c.turns("alice") {
		prompts = append(prompts, t.Prompt)
	}
	if diff := cmp.Diff([]string{"fix the tax\nand the total", "hello", "go on", "thanks", "one more"}, prompts); diff != "" {
		t.Error(diff)
	}
}
