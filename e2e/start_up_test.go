package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"conduit/e2e/harness"
	"conduit/internal/rpc"
)

func TestStartTenTimesAtOnceSharesOneServer(t *testing.T) {
	s := harness.New(t)
	var starts []func() harness.Result
	for range 10 {
		starts = append(starts, s.Start(s.Command("conduit", "new", "exec", "--", "cat")))
	}
	names := map[string]bool{}
	for _, start := range starts {
		result := start()
		if result.Code != 0 {
			t.Error(result)
		}
		names[result.Stdout] = true
	}
	if agents := s.Agents(); len(agents) != 10 || len(names) != 10 {
		t.Errorf("the server has %d agents, with %d names", len(agents), len(names))
	}
}

func TestStartStaleSocketIsReplaced(t *testing.T) {
	s := harness.New(t)
	s.Check(s.Paths().Create())
	stale, err := rpc.Listen(s.Paths().Socket())
	s.Check(err)
	stale.Close()
	s.Refuses("", "server", "status")
	s.StandIn("alice").Show("started")
}

func TestStartSocketThatNeverAnswersIsAClearError(t *testing.T) {
	s := harness.New(t)
	s.Check(s.Paths().Create())
	silent, err := rpc.Listen(s.Paths().Socket())
	s.Check(err)
	defer silent.Close()
	s.Refuses("does not answer", "new", "shell")
}

func TestStartHomeTooLongForASocketAddressWorks(t *testing.T) {
	s := harness.New(t)
	s.Setenv("CONDUIT_HOME", filepath.Join(s.Root, strings.Repeat("a long name ", 15)))
	alice := s.StandIn("alice")
	if result := alice.Run("conduit ls"); !strings.Contains(result.Stdout, "alice") {
		t.Error(result)
	}
}

func TestStartHomeThatCannotBeMadeIsAClearError(t *testing.T) {
	s := harness.New(t)
	s.Setenv("CONDUIT_HOME", s.Path("README.md/home"))
	s.Refuses("README.md", "new", "shell")
}

func TestStartStateIsPrivateAndHoldsNoEnvironment(t *testing.T) {
	s := harness.New(t)
	s.Setenv("CONDUIT_HOME", "")
	s.Setenv("XDG_STATE_HOME", s.Home+"/xdg")
	s.Setenv("SOME_TOKEN", "not-for-the-disk")
	s.Must("approve", asking(s, "alice", "Overwrite the config? [y/N] ").ID)

	s.Check(filepath.Walk(s.Home+"/xdg/conduit", func(path string, info fs.FileInfo, err error) error {
		switch {
		case os.IsNotExist(err) && strings.Contains(path, "conduit/"): // a temporary file, since renamed
		case err != nil:
			return err
		case info.Mode().Perm()&0o077 != 0 && info.Mode()&(fs.ModeSocket|fs.ModeSymlink) == 0:
			t.Errorf("%s has mode %s", path, info.Mode())
		case info.Mode().IsRegular() && strings.Contains(s.Read(path), "not-for-the-disk"):
			t.Errorf("%s holds the caller's environment", path)
		}
		return nil
	}))
	if status := s.Finish(s.Command("git", "status", "--porcelain")).Stdout; status != "?? alice.answer\n" {
		t.Errorf("the repository was touched:\n%s", status)
	}
}
