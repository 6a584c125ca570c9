package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"conduit/board"
	"conduit/e2e/harness"
)

// withWorker gives the first card a stand-in for its worker.
func withWorker(s *harness.Sandbox) *harness.StandIn {
	r := newWatchedRun(s, ".conductor", releaseNotesPlan)
	worker := s.StandIn("collector")
	worker.Show("At work on the log\r\n")
	id := s.Agent("collector").ID
	r.start(0, "Reading the log.")
	r.change(func(s *board.Status) error {
		s.Steps["0"].Worker = id
		return nil
	})
	return worker
}

func TestBoardViewOpensWithBAndJumpsToAWorker(t *testing.T) {
	s := harness.New(t)
	s.StandIn("other")
	worker := withWorker(s)
	term := s.Attach(120, 30, "attach", "other")
	term.WaitFor("other")
	term.Keys("C-b", "b")
	term.WaitFor("release-notes", "w worker")
	term.Shoot("board-in-conduit")
	s.Crash()
	s.Must("board", "update", "0", "Past the crash.")
	term.WaitFor("Past the crash.")
	term.Keys("w")
	term.WaitFor("At work on the log")
	term.Type("hello")
	worker.WaitReceived("hello")
}

func TestBoardViewAloneShowsAGateAndVisitsTheWorker(t *testing.T) {
	s := harness.New(t)
	worker := withWorker(s)
	term := s.Attach(120, 30, "board")
	term.WaitFor("w worker")
	worker.Print("Overwrite the config? [Y/n] ")
	term.WaitFor("needs you: Overwrite")
	term.Shoot("board-gate")
	s.Must("approve", s.WaitGate().ID)
	term.WaitGone("needs you")

	term.Keys("w")
	term.WaitFor("At work on the log")
	term.Keys("C-b", "d")
	term.WaitFor("release-notes", "Running 1")
}

func TestBoardViewOpensInsideAPane(t *testing.T) {
	s := harness.New(t)
	withWorker(s)
	s.Must("new", "shell", "--name", "mine", "--size", "120x30")
	s.Must("keys", "mine", "conduit board", "Enter")
	s.WaitScreen("mine", "release-notes", "w worker")
	s.Must("keys", "mine", "w")
	s.WaitScreen("mine", "Its worker is the pane collector", "Running 1")
	s.Must("keys", "mine", "p")
	s.WaitScreen("mine", "‖ paused")
}

func TestBoardViewFilesAreWatchedOnlyWhileTheBoardIsOpen(t *testing.T) {
	s := harness.New(t)
	s.NeedsLinux()
	withWorker(s)
	term := s.Attach(120, 30)
	term.WaitFor("collector")
	watchers := func() (n int) {
		descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", s.Server().PID))
		for _, descriptor := range descriptors {
			if target, _ := os.Readlink(descriptor); strings.Contains(target, "inotify") {
				n++
			}
		}
		return n
	}
	before := watchers()
	for _, leave := range [][]string{{"q"}, {"C-b", "?"}} {
		term.Keys("C-b", "b")
		s.Until("the server watches", func() bool { return watchers() > before })
		term.Keys(leave...)
		s.Until("it watches no longer", func() bool { return watchers() == before })
	}
}
