package worktree

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"conduit/internal/api"
	"conduit/workspace/history/historytest"
)

func diffOf(c *historytest.Checkout) api.Diff {
	c.Helper()
	d, err := Diff(c.Context(), c.Dir, "base", 0)
	c.Check(err)
	return d
}

func TestBaselineNarrowsADiffToWhatCameLater(t *testing.T) {
	t.Parallel()
	c := historytest.NewCheckout(t, `for f in kept again later undone moved moving back; do seq -f $f%g 9 >$f; done; git add .; git commit -qm More; git tag base`)
	c.Run(`for f in kept again undone moving; do echo first >>$f; done; rm back; mv moved moved2; ln -s kept link
		echo draft >draft; echo one >secret; printf 'a\0' >logo; printf 'b\0' >icon; echo odd >"$(printf 'n\377')"; seq 300000 >huge`)
	taken, err := NewBaseline(t.Context(), diffOf(c))
	c.Check(err)
	stored, err := json.Marshal(taken)
	c.Check(err)
	var baseline Baseline
	c.Check(json.Unmarshal(stored, &baseline))
	c.Run(`git add kept; git commit -qm Kept; echo second >>again; echo second >>later; git checkout -q undone back; mv moving moving2
		rm draft; echo secret >.gitignore; echo KEY >secret; printf 'c\0' >logo; ln -sf /etc/passwd link; chmod +x moved2`)

	narrowed, err := baseline.Narrow(t.Context(), diffOf(c), 0)
	c.Check(err)
	var got []string
	for _, f := range narrowed.Files {
		var lines []string
		for _, hunk := range f.Hunks {
			lines = append(lines, hunk.Lines[0])
		}
		got = append(got, fmt.Sprintf("%s|%s|%s|%s", f.Title(), f.Change, f.Note, strings.Join(lines, ";")))
	}
	if wrong := cmp.Diff([]string{
		".gitignore|added||+secret",
		"again|modified||+second",
		"back|added||+back1",
		"draft|deleted||-draft",
		"later|modified||+second",
		"link|modified|a symbolic link|-kept",
		"logo|modified|binary|",
		"moved2|modified|mode 100644 → 100755|",
		"moving → moving2|renamed||",
		"secret|modified|git ignores it now|",
		"undone|modified||-first",
	}, got); wrong != "" {
		t.Error(wrong)
	}
}

func TestRevertTakesBackEachKindOfChangeAndUndoBringsItBack(t *testing.T) {
	t.Parallel()
	c := historytest.NewCheckout(t, `mkdir src; for f in committed staged src/gone moved run kind crlf ':*'; do seq -f $f%g 9 >"./$f"; done; chmod +x run
		ln -s run link; echo 'crlf eol=crlf' >.gitattributes; git add .; git commit -qm More; git tag base; rm crlf; git checkout -q crlf`)
	original := c.State()
	c.Turn("alice", `echo x >>committed; git commit -qam Work; echo x >>staged; git add staged; echo y >>staged; rm -r src; git mv moved there
		chmod -x run; rm kind link; ln -s README.md kind; echo x >link; echo x >>crlf; echo x >>./':*'; printf '\0' >new`)
	worked := c.State()

	d := diffOf(c)
	for i, f := range d.Files {
		originals, err := Originals(t.Context(), c.Env, d, f)
		c.Check(err)
		c.Check(c.History.Replace(t.Context(), api.Saved{ID: fmt.Sprint(i), ProjectID: "shop", Dir: d.Dir}, originals))
	}
	reverted := c.State()
	reverted["git"] = original["git"] // the agent's commit stays
	if wrong := cmp.Diff(original, reverted) + c.Run("git diff --cached base"); wrong != "" || len(d.Files) != 10 {
		t.Errorf("after %d reverts:\n%s", len(d.Files), wrong)
	}

	c.Restart()
	for i := range d.Files {
		_, err := c.History.Undo(t.Context(), fmt.Sprint(i), false)
		c.Check(err)
	}
	c.Run("rmdir src")
	if wrong := cmp.Diff(worked, c.State()); wrong != "" {
		t.Errorf("after the undos:\n%s", wrong)
	}
}

func TestRevertRefusesAFolderAndWritesThroughNoLink(t *testing.T) {
	t.Parallel()
	c := historytest.NewCheckout(t, `mkdir src ../outside; echo a >src/a; git add .; git commit -qm More; git tag base
		rm -r src README.md; ln -s ../outside src; mkdir README.md; echo work >README.md/work; git init -q nested`)
	before := c.State()
	d := diffOf(c)
	for _, path := range []string{"README.md", "nested/", "src/a"} {
		originals, err := Originals(t.Context(), c.Env, d, api.FileDiff{Path: path})
		if err == nil {
			err = c.History.Replace(t.Context(), api.Saved{ID: "1", ProjectID: "shop", Dir: d.Dir}, originals)
		}
		if wrong := cmp.Diff(before, c.State()); err == nil || wrong != "" {
			t.Errorf("%s: %v\n%s", path, err, wrong)
		}
	}
}

func TestWriteFileKeepsANewerChangeAndStaysInTheCheckout(t *testing.T) {
	t.Parallel()
	c := historytest.NewCheckout(t, `echo hi >../outside; ln -s ../outside link; mkfifo pipe`)
	before := c.State()
	for path, was := range map[string]string{"README.md": "older\n", "link": "hi\n", "../outside": "hi\n", "pipe": "", "new": ""} {
		if err := WriteFile(c.Dir, path, []byte(was), []byte("mine")); err == nil {
			t.Errorf("%s was written", path)
		}
	}
	if wrong := cmp.Diff(before, c.State()); wrong != "" {
		t.Error(wrong)
	}
}
