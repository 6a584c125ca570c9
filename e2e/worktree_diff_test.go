package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"conduit/e2e/harness"
	"conduit/internal/api"
)

func TestDiffCoversEveryKindOfChangeAndChangesNothing(t *testing.T) {
	s := harness.New(t)
	shellIn(t, s, s.Project, `seq 50 >moved; for f in gone run touched kind crlf dropped reverted; do echo $f >$f; done; echo ignored >.gitignore
		echo '* diff=spy text=auto' >.gitattributes; git add .; git commit -qm More
		for k in diff.external diff.spy.textconv core.fsmonitor; do git config $k 'touch $HOME/ran #'; done
		git config color.diff always; git config diff.noprefix true; git config status.showUntrackedFiles no`)
	_, dir := inWorktree(s, "alice")
	shellIn(t, s, dir, `echo one >done; echo >reverted; git add .; git commit -qm Done
		echo reverted >reverted; git rm -q --cached dropped; printf 'crlf\r\n' >crlf; rm -f ~/ran
		echo more >>README.md; rm gone kind; ln -s run kind; mv moved 'new place'; chmod +x run; touch -t 200101010000 touched
		printf 'a\0b' >binary; seq 300000 >huge; touch empty ignored; git init -q nested`)
	s.Write(dir+"/-é\"\t\n\x1b[2J*", "diff --git a/x b/x\n\x1b[2Jno end")
	const repository = "find .git -type f | sort | xargs cksum"
	before := shellIn(t, s, s.Project, repository)

	diff := harness.JSON[api.Diff](s, "diff", "alice")
	var got []string
	for _, f := range diff.Files {
		var lines []string
		for _, hunk := range f.Hunks {
			lines = append(lines, hunk.Lines...)
		}
		got = append(got, fmt.Sprintf("%s|%s %s|%s|%s", f.Title(), f.Change, f.Stage, f.Note, strings.Join(lines, ";")))
	}
	if wrong := cmp.Diff([]string{
		"-é\"⇥  ↵ ␛[2J*|added untracked||+diff --git a/x b/x;+\x1b[2Jno end;\\ No newline at end of file",
		"README.md|modified uncommitted|| # shop;+more",
		"binary|added untracked|binary|",
		"done|added committed||+one",
		"empty|added untracked||",
		"gone|deleted uncommitted||-gone",
		"huge|added untracked|over 1 MB, not shown|",
		"kind|modified uncommitted|mode 100644 → 120000|-kind;+run;\\ No newline at end of file",
		"nested/|added untracked|a repository of its own|",
		"moved → new place|renamed untracked||",
		"run|modified uncommitted|mode 100644 → 100755|",
	}, got); wrong != "" {
		t.Error(wrong)
	}
	if text := s.Must("diff", "alice"); strings.Contains(text, "\x1b") || strings.Contains(text, "shared") || !strings.Contains(text, "\n+more\n") {
		t.Errorf("as text: %q", text)
	}
	if stat := s.Must("diff", "alice", "--stat"); !strings.HasSuffix(stat, "11 files +5 -2") {
		t.Errorf("--stat: %s", stat)
	}
	if shellIn(t, s, s.Project, repository) != before || s.Exists(s.Home+"/ran") {
		t.Error("reading the diff changed the repository, or ran one of its programs")
	}
}

func TestDiffPastItsLimitsSaysSo(t *testing.T) {
	s := harness.New(t)
	_, dir := inWorktree(s, "alice")
	shellIn(t, s, dir, "for i in 1 2 3 4 5 6 7; do seq 120000 >big$i; done; mkdir many; cd many; seq 1000 | xargs touch")
	diff := harness.JSON[api.Diff](s, "diff", "alice")
	if first, last := diff.Files[0], diff.Files[6]; len(first.Hunks[0].Lines) != 120000 || last.Added != 120000 || !strings.Contains(last.Note, "over 4 MB") || diff.Unlisted != 7 {
		t.Errorf("big7 is %q with %d lines; %d are unlisted", last.Note, last.Added, diff.Unlisted)
	}
}

func TestDiffWithoutAWorktreeStartsWhereTheAgentDid(t *testing.T) {
	s := harness.New(t)
	s.StandIn("alice")
	s.StandIn("bob")
	inWorktree(s, "carol")
	shellIn(t, s, s.Project, "echo hi >new; git add .; git commit -qm New")
	if text := s.Must("diff", "alice"); !harness.ContainsAll(text, "shared with you, bob,", "+hi") || strings.Contains(text, "README") {
		t.Errorf("alice's diff: %s", text)
	}
	if text := s.Must("diff", "carol"); text != "No changes." {
		t.Errorf("carol's diff: %s", text)
	}
	s.Refuses("no worktree of its own", "merge", "alice")

	shellIn(t, s, s.Root, "git init -q empty; echo first >empty/file; mkdir plain")
	s.StandIn("dave", "--dir", "../empty")
	if files := harness.JSON[api.Diff](s, "diff", "dave").Files; !slices.ContainsFunc(files, func(f api.FileDiff) bool { return f.Added == 1 }) {
		t.Errorf("before the first commit: %+v", files)
	}
	s.StandIn("erin", "--dir", "../plain")
	s.Refuses("not in a git repository", "diff", "erin")
}
