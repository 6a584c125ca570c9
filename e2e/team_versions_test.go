package e2e

import (
	"fmt"
	"strings"
	"testing"

	"conduit/e2e/harness"
)

// listedVersion is an entry of `conduit wiki history --json`.
type listedVersion struct {
	Number       int
	Author, Text string
	File         string
}

func writeDocument(s *harness.Sandbox, place, name, text string) harness.Result {
	cmd := s.Command("conduit", place, "write", name)
	cmd.Stdin = strings.NewReader(text)
	return s.Finish(cmd)
}

func mustWriteDocument(t *testing.T, s *harness.Sandbox, place, name, text string) {
	t.Helper()
	result := writeDocument(s, place, name, text)
	if result.Code != 0 {
		t.Fatalf("%s write %s: %s", place, name, result)
	}
}

func TestVersionsKeepOverwrittenBytes(t *testing.T) {
	for place, file := range map[string]string{"wiki": "notes.md", "shared": "notes"} {
		for kind, content := range map[string]string{
			"Latin-1": "caf\xe9 cr\xe8me\r\n",
			"UTF-16":  "\xff\xfeh\x00i\x00",
			"NUL":     "a\x00b",
			"large":   strings.Repeat("0123456789", 150_000),
		} {
			t.Run(place+" "+kind, func(t *testing.T) {
				s := harness.New(t)
				path := s.Must(place, "path") + "/" + file
				s.Write(path, content)
				mustWriteDocument(t, s, place, "notes", "new\n")

				versions := harness.JSON[[]listedVersion](s, place, "history", "notes")
				if len(versions) != 2 || strings.ContainsRune(versions[0].Text, '\uFFFD') || versions[0].File == "" || s.Read(versions[0].File) != content {
					t.Fatalf("the versions are %.100v", versions)
				}
				s.Must(place, "restore", "notes", "1")
				if got := s.Read(path); got != content {
					t.Errorf("restored %.40q", got)
				}
				s.Must(place, "restore", "notes", "2")
				if got := s.Must(place, "read", "notes"); got != "new" {
					t.Errorf("restored %.40q", got)
				}
				s.Refuses("it has 4 versions", place, "restore", "notes", "5")
				s.Refuses("not a version's number", place, "restore", "notes", "last")
			})
		}
	}
}

func TestVersionsWikiReadGivesAPipeLatin1Unchanged(t *testing.T) {
	s := harness.New(t)
	s.Write(s.Must("wiki", "path")+"/menu.md", "caf\xe9\n")
	if got := s.Must("wiki", "read", "menu"); got != "caf\xe9" {
		t.Errorf("read %q", got)
	}
}

func TestVersionsDocumentWriteRefusesNUL(t *testing.T) {
	s := harness.New(t)
	for _, place := range []string{"wiki", "shared"} {
		mustWriteDocument(t, s, place, "notes", "old\n")
		result := writeDocument(s, place, "notes", "a\x00b")
		if result.Code != 1 || !strings.Contains(result.Stderr, "NUL") {
			t.Fatalf("%s write: %s", place, result)
		}
		if got := s.Must(place, "read", "notes"); got != "old" {
			t.Errorf("the %s has %q", place, got)
		}
	}
}

func TestVersionsAreNeverRotatedAway(t *testing.T) {
	s := harness.New(t)
	const writes = 52 // of 1 MB, so that the oldest are listed without their text
	text := func(n int) string { return fmt.Sprint(n, strings.Repeat(" word", 209_000)) }
	for n := range writes {
		mustWriteDocument(t, s, "wiki", "notes", text(n))
	}
	versions := harness.JSON[[]listedVersion](s, "wiki", "history", "notes")
	if len(versions) != writes || versions[writes-1].Text != text(writes-1) {
		t.Fatalf("%d versions are listed", len(versions))
	}
	s.Must("wiki", "restore", "notes", "1")
	if s.Must("wiki", "read", "notes") != text(0) {
		t.Error("the first version did not come back")
	}
}

func TestVersionsSharedPanelRestoresAVersion(t *testing.T) {
	s := harness.New(t)
	s.StandIn("alice")
	path := s.Must("shared", "path") + "/menu.txt"
	s.Write(path, "caf\xe9\n")
	mustWriteDocument(t, s, "shared", "menu.txt", "only tea\n")
	term := s.Attach(120, 30)
	term.WaitFor("alice")
	term.Keys("C-b", "f")
	term.WaitFor("only tea")
	term.Keys("h")
	term.WaitFor("edited on disk")
	term.Keys("Down")
	term.WaitFor("cannot be shown as text")
	term.Keys("R")
	term.WaitFor("Restored that version")
	if got := s.Read(path); got != "caf\xe9\n" {
		t.Errorf("restored %q", got)
	}
}
