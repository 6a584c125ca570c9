package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"conduit/e2e/harness"
)

const architecture = "# Architecture\n\nThe shop is **one binary**, with `cart` and [billing](billing.md) inside it.\n\n" +
	"## Rules\n\n- Prices are whole cents, whatever the currency\n- [x] No floats\n\n```go\ntotal += price\n```\n\n" +
	"| Part | Owner |\n|---|---|\n| cart | alice |\n\n> Ask first \x1b[2J\n"

func writePage(s *harness.Sandbox, page, text string) {
	write := s.Command("conduit", "wiki", "write", page)
	write.Stdin = strings.NewReader(text)
	if result := s.Finish(write); result.Code != 0 {
		s.Check(fmt.Errorf("writing %s: %s", page, result))
	}
}

// withEditor sets up an editor that appends the line typed at it, and fails on "fail".
func withEditor(s *harness.Sandbox) (drafts func() []string) {
	s.Write(s.Root+"/editor", "#!/bin/sh\ntrap '' INT\necho \"editing $1\"; cat \"$2\"; read line; echo \"$line\" >>\"$2\"; test \"$line\" != fail\n")
	s.Setenv("EDITOR", harness.Quote(s.Root+"/editor")+" slowly")
	s.Check(os.MkdirAll(s.Root+"/drafts", 0o700))
	s.Setenv("TMPDIR", s.Root+"/drafts")
	return func() []string {
		files, err := filepath.Glob(s.Root + "/drafts/*.md")
		s.Check(err)
		return files
	}
}

func TestWikiRendersSearchesAndKeepsVersions(t *testing.T) {
	atBothWidths(t, func(t *testing.T, cols int) {
		s := harness.New(t)
		s.StandIn("alice").Run("echo 'An early plan' | conduit wiki write architecture")
		writePage(s, "architecture", architecture)
		term := s.Attach(cols, 36)
		term.WaitFor("alice")
		term.Keys("C-b", "w")
		term.WaitFor("▸ architecture")
		writePage(s, "runbook", strings.Repeat("- filler\n", 80)+"- restart the Queue\n")
		term.WaitFor("runbook")
		term.Shoot(fmt.Sprint("wiki-", cols))
		term.Keys("Enter")
		term.WaitFor("is one binary", "• Prices", "│ total += price", "Ask first ␛[2J")
		term.Shoot(fmt.Sprint("wiki-page-", cols))

		term.Keys("h")
		term.WaitFor("Versions", "▸ user")
		term.Keys("Down")
		term.WaitFor("▸ alice")
		term.Shoot(fmt.Sprint("wiki-versions-", cols))
		term.Keys("Enter")
		term.WaitFor("An early plan")
		term.Keys("R")
		term.WaitFor("Restored", "Wiki · shop")
		if page := s.Must("wiki", "read", "architecture"); page != "An early plan" {
			t.Errorf("the page is %q", page)
		}

		term.Type("/queue")
		term.WaitFor("▸ runbook:81")
		term.Shoot(fmt.Sprint("wiki-search-", cols))
		term.Keys("Enter", "Enter")
		term.WaitFor("• restart the Queue", "more above")
	})
}

func TestWikiPageIsWrittenInTheEditorAndTheTerminalComesBack(t *testing.T) {
	s := harness.New(t)
	drafts := withEditor(s)
	alice := s.StandIn("alice")
	term := s.Attach(100, 30)
	term.WaitFor("alice")
	term.Keys("C-b", "w")
	term.WaitFor("no page yet")
	term.Type("n../out\r")
	term.WaitFor("cannot name a wiki page")
	term.Keys("n", "C-u")
	term.Type("plans\r")
	term.WaitFor("editing slowly")
	if modes := term.Format("#{alternate_on} #{mouse_any_flag} #{cursor_flag}"); modes != "0 0 1" {
		t.Errorf("the editor got a terminal with the modes %s", modes)
	}
	term.Keys("C-c")
	term.Resize(90, 28)
	writePage(s, "plans", "theirs\n")
	term.Type("mine\r")
	term.WaitFor("Saved over a change", "▸ plans", "mine")
	if page := s.Must("wiki", "read", "plans"); page != "mine" || len(drafts()) > 0 {
		t.Errorf("the page is %q, and the drafts are %q", page, drafts())
	}

	term.Keys("q")
	term.WaitGone("Wiki · shop")
	sized(s, alice, 88, 24)
	term.Type("hi")
	if got := alice.WaitReceived("hi"); got != "hi" {
		t.Errorf("alice received %q", got)
	}
}

func TestWikiEditThatIsNotSavedIsKept(t *testing.T) {
	s := harness.New(t)
	drafts := withEditor(s)
	writePage(s, "plans", "old\n")
	term := s.Attach(120, 30)
	term.WaitFor("No agents here yet")
	term.Keys("C-b", "w")
	term.WaitFor("▸ plans")
	term.Keys("e")
	term.WaitFor("editing slowly")
	term.Type("fail\r")
	term.WaitFor("plans is not saved", "exit status 1")

	// The server cannot write a page whose name a folder has taken.
	file := filepath.Join(filepath.Dir(s.Must("shared", "path")), "wiki", "plans.md")
	s.Check(os.Remove(file))
	s.Check(os.Mkdir(file, 0o700))
	term.Keys("e")
	term.WaitGone("Wiki · shop")
	term.WaitFor("editing slowly")
	term.Type("again\r")
	term.WaitFor("plans is not saved", "Your text is kept")
	term.Shoot("wiki-unsaved")
	term.Keys("q")
	term.WaitFor("What was not saved is kept in")
	if kept := drafts(); len(kept) != 1 || s.Read(kept[0]) != "old\nfail\nagain\n" {
		t.Errorf("the drafts are %q", kept)
	}
}

func TestWikiSharedFolderIsBrowsed(t *testing.T) {
	atBothWidths(t, func(t *testing.T, cols int) {
		s := harness.New(t)
		dir := s.Must("shared", "path")
		s.Write(dir+"/logs/run.txt", "ok\t1\r\nred \x1b[31m\r\n")
		s.Write(dir+"/logo.png", "\x89PNG\x00")
		term := s.Attach(cols, 24)
		term.WaitFor("No agents here yet")
		term.Keys("C-b", "f")
		term.WaitFor("▸ logs/", "logo.png", "5 B")
		term.Keys("Enter")
		term.WaitFor("▸ run.txt")
		term.Shoot(fmt.Sprint("shared-", cols))
		term.Keys("Enter", "y")
		term.WaitFor("ok    1 ", "red ␛[31m")
		s.Until("the path is copied", func() bool { return term.Clipboard() == dir+"/logs/run.txt" })
		term.Keys("Left", "Left", "Down", "Enter")
		term.WaitFor("This is a binary file.")
	})
}
