package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"conduit/e2e/harness"
	"conduit/internal/api"
	"conduit/store"
	"conduit/vterm"
)

// firstRelease holds what the first release's own binary wrote, with /scene in
// place of its directory. It is never made again by a later one.
const firstRelease = "testdata/first-release"

// storedFiles lists the fixture's home, by relative paths.
func storedFiles(t *testing.T) (files []string) {
	t.Helper()
	err := fs.WalkDir(os.DirFS(firstRelease+"/home"), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func withReleasedState(t *testing.T) *harness.Sandbox {
	t.Helper()
	s := harness.New(t)
	lay := func(from, to string) {
		text, err := os.ReadFile(filepath.Join(firstRelease, from))
		s.Check(err)
		s.Write(to, strings.ReplaceAll(string(text), "/scene", s.Root))
	}
	for _, file := range storedFiles(t) {
		lay("home/"+file, filepath.Join(s.Paths().Config, file))
	}
	lay("policy.toml", ".conduit/policy.toml")
	s.Write(s.Paths().ConfigFile(), "[ui]\nmouse = true\n")
	s.Finish(s.Command("git", "worktree", "add", "-b", "conduit/carol", "../shop.worktrees/carol"))
	return s
}

// readings are commands, and what each finds in the fixture.
var readings = [][2]string{
	{"ls", "carol"},
	{"project ls", "shop"},
	{"audit --json", "we moved"},
	{"chat", "hello all"},
	{"activity", "rm -rf build"},
	{"wiki history plan --json", "Ship it."},
	{"policy ls", "git push --force"},
	{"policy check", "All of the policy is in force"},
	{"worktree ls", "conduit/carol"},
	{"keeper history", "what is going on?"},
	{"supervisor status --json", `"on": true`},
	{"undo --list", "rm -rf build"},
	{"undo 2", ""},
}

const trustMenu = `printf 'Trust this folder?\n\n❯ 1. Yes, proceed\n  2. No, exit\n'; read line; echo "$COLOUR" >trusted`

func TestStateOfTheFirstReleaseOpensWhole(t *testing.T) {
	s := withReleasedState(t)
	for _, reading := range readings {
		if r := s.Run(strings.Fields(reading[0])...); r.Code != 0 || r.Stderr != "" || !strings.Contains(r.Stdout, reading[1]) {
			t.Errorf("conduit %s: want %q, got %s", reading[0], reading[1], r)
		}
	}
	if bob := s.Agent("bob"); !bob.Suspended || bob.Queued != 1 || s.Read(artifact) != "compiled\n" {
		t.Errorf("undo restored %q, and bob is %+v", s.Read(artifact), bob)
	}
	if last := lastDecision(s); last.ID != "3" || last.Outcome != api.Withdrawn {
		t.Errorf("the gate that was open has become %+v", last)
	}
	s.Exec("dave", trustMenu)
	if colour := s.WaitLine("trusted"); colour != "blue" {
		t.Errorf("the stored variable is %q", colour)
	}
	s.Attach(120, 30).WaitFor("shop  ▸ 1 alice") // only a zoomed pane is described in the strip
}

// A holder keeps a screen's snapshot through an upgrade.
func TestStateScreenOfTheFirstReleaseIsRestored(t *testing.T) {
	snapshot, err := os.ReadFile(firstRelease + "/screen.snapshot")
	if err != nil {
		t.Fatal(err)
	}
	term, err := vterm.Restore(snapshot)
	if err != nil {
		t.Fatal(err)
	}
	text := strings.Join(term.Text(true), "\n")
	if want := strings.ReplaceAll(numbered("line ", 0, 12), "\n", " 世界\n") + "prompt>"; strings.TrimSpace(text) != want {
		t.Errorf("the text is:\n%s", text)
	}
	if !term.Modes().BracketedPaste || term.Title() != "a title" || !strings.Contains(term.Row(1), "31m") {
		t.Errorf("modes %+v, title %q, row %q", term.Modes(), term.Title(), term.Row(1))
	}
}

// forEveryKind runs a test on each kind of document and log.
func forEveryKind(t *testing.T, test func(t *testing.T, s *harness.Sandbox, path string)) {
	t.Helper()
	for _, file := range append(storedFiles(t), "state/notified.json") {
		if strings.Contains(file, ".json") {
			t.Run(strings.ReplaceAll(file, "/", " "), func(t *testing.T) {
				s := withReleasedState(t)
				test(t, s, filepath.Join(s.Paths().Config, file))
			})
		}
	}
}

// useUntilNamed uses one kind of state after another, until Conduit names the file
// and the cause.
func useUntilNamed(t *testing.T, s *harness.Sandbox, path, cause string) {
	t.Helper()
	says := func(args ...string) bool {
		r := s.Run(args...)
		return harness.ContainsAll(r.Stdout+r.Stderr, path, cause)
	}
	if slices.ContainsFunc(readings, func(reading [2]string) bool { return says(strings.Fields(reading[0])...) }) ||
		says("new", "exec", "--", "sh", "-c", trustMenu) {
		return
	}
	s.Until("Conduit names "+path, func() bool { return says("ls") })
}

func TestStateCorruptFileOfAnyKindIsNamedAndKept(t *testing.T) {
	forEveryKind(t, func(t *testing.T, s *harness.Sandbox, path string) {
		isLog := strings.HasSuffix(path, ".jsonl")
		cause := "it is kept as"
		if isLog {
			cause = "a damaged line"
		}
		damages := []string{"{\"version\":1,\"da\n", "\x00\x00 once more\n"}
		for _, damage := range damages {
			if isLog {
				damage = s.Read(path) + damage
			}
			s.Write(path, damage)
			useUntilNamed(t, s, path, cause)
			s.Must("ls")
			s.Must("kill-server")
		}
		s.Must("undo", "--list")
		var kept strings.Builder
		files, _ := filepath.Glob(path + "*")
		for _, file := range files {
			kept.WriteString(s.Read(file))
		}
		if !harness.ContainsAll(kept.String(), damages...) {
			t.Errorf("%q hold only %q", files, &kept)
		}
	})
}

func TestStateNewerFileOfAnyKindIsNamedAndLeftAlone(t *testing.T) {
	forEveryKind(t, func(t *testing.T, s *harness.Sandbox, path string) {
		const newer = `{"version":2,"data":"another shape"}` + "\n"
		s.Write(path, newer)
		useUntilNamed(t, s, path, store.ErrNewer.Error())
		s.Must("kill-server")
		if now := s.Read(path); !strings.HasPrefix(now, newer) {
			t.Errorf("it has become %q", now)
		}
	})
}
