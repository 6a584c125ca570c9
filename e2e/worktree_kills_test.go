package e2e

import (
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"conduit/e2e/harness"
	"conduit/internal/rpc"
	"conduit/workspace/history/historytest"
)

var killSeed = flag.Uint64("kill-seed", 1, "the seed of the points at which the server is ended")

// manyFiles is how many files an operation has to write or delete.
const manyFiles = 600

func writeManyFiles(s *harness.Sandbox, dir, text string) {
	for i := range manyFiles {
		s.Write(fmt.Sprintf("%s/%d/%d", dir, i/50, i), strings.Repeat(fmt.Sprintln(text, i), 100))
	}
}

func countFiles(dir string) (n int) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			n++
		}
		return nil
	})
	return n
}

// interruptions end the server in each of the ways that a person or a fault does.
var interruptions = map[string]func(s *harness.Sandbox, server rpc.Welcome){
	"kill -9":     func(_ *harness.Sandbox, server rpc.Welcome) { harness.Process(server.PID).Kill() },
	"restart":     func(s *harness.Sandbox, _ rpc.Welcome) { s.Must("server", "restart") },
	"kill-server": func(s *harness.Sandbox, _ rpc.Welcome) { s.Must("kill-server") },
}

// eachInterruption runs a test for each interruption, at several seeded points. The test
// calls interrupt with a command and a measure of its progress from 0 to manyFiles.
func eachInterruption(t *testing.T, test func(t *testing.T, s *harness.Sandbox, interrupt func(progress func() int, command ...string))) {
	for name, end := range interruptions {
		rounds := 1
		if name == "kill -9" {
			rounds = 3
		}
		random := rand.New(rand.NewPCG(*killSeed, uint64(len(name))))
		for range rounds {
			point := 1 + random.IntN(manyFiles)
			t.Run(fmt.Sprint(name, " at ", point), func(t *testing.T) {
				s := harness.New(t)
				s.NeedsLinux()
				test(t, s, func(progress func() int, command ...string) {
					s.Must("ls")
					server := s.Server()
					cmd := s.Command("conduit", command...)
					wait := s.Start(cmd)
					for progress() < point && harness.Process(cmd.Process.Pid).Alive() {
						time.Sleep(time.Millisecond) // Until looks too seldom to hit the point
					}
					end(s, server)
					wait()
					s.Until("the server has ended", func() bool { return !harness.Process(server.PID).Alive() })
					if name != "kill-server" { // after which there is no next server to help
						s.Until("the next server has cleaned up", func() bool { return s.Run("worktree", "ls").Code == 0 })
					}
				})
			})
		}
	}
}

func wantNoLocks(t *testing.T, s *harness.Sandbox) {
	t.Helper()
	if locks := shellIn(t, s, s.Project, "find .git -name '*.lock' -o -name locked"); locks != "" {
		t.Errorf("git is locked by %s", locks)
	}
}

func TestWorktreeMergeIsWholeOrAbsentAfterAKill(t *testing.T) {
	eachInterruption(t, func(t *testing.T, s *harness.Sandbox, interrupt func(func() int, ...string)) {
		shellIn(t, s, s.Project, "mkdir dir; for f in a gone dir/f z; do seq 9 >$f; done; git add .; git commit -qm Base; echo mine >untracked")
		_, dir := inWorktree(s, "alice")
		writeManyFiles(s, dir+"/new", "new")
		shellIn(t, s, dir, "rm -r gone dir; echo file >dir; echo more | tee -a a >>z; ln -s a link; git add .; git commit -qm Many")
		before := historytest.Snapshot(t, s.Project, false)

		interrupt(func() int { return countFiles(s.Path("new")) }, "merge", "alice")
		wantNoLocks(t, s)
		if status := shellIn(t, s, s.Project, "git status -s"); status != "?? untracked" {
			t.Fatalf("the checkout is torn:\n%.300s", status)
		}
		if !s.Exists("new") {
			if diff := cmp.Diff(before, historytest.Snapshot(t, s.Project, false)); diff != "" {
				t.Error(diff)
			}
			s.Must("merge", "alice")
		}
		if countFiles(s.Path("new")) != manyFiles {
			t.Error("the work is not on main")
		}
		s.Must("worktree", "rm", "alice")
	})
}

// stallsOn has git stop, in the main checkout, before it writes the file m. It then
// leaves its process ID in the file stalled, beside the project.
func stallsOn(t *testing.T, s *harness.Sandbox) {
	t.Helper()
	s.Write("../filter", "#!/bin/sh\n[ -e ../stalled ] && exec cat\necho $$ >../stalled\nexec sleep 600\n")
	shellIn(t, s, s.Project, "echo 'm filter=stall' >.git/info/attributes; git config filter.stall.smudge "+s.Path("../filter"))
}

func TestWorktreeMergeTakenBackSparesThePersonsEdits(t *testing.T) {
	s := harness.New(t)
	s.NeedsLinux()
	shellIn(t, s, s.Project, "for f in a b c m; do seq 5 >$f; done; git add .; git commit -qm Base")
	_, dir := inWorktree(s, "alice")
	shellIn(t, s, dir, "for f in a b c d m; do seq 11 99 >$f; done; git add .; git commit -qm Work")
	stallsOn(t, s)
	wait := s.Start(s.Command("conduit", "merge", "alice"))
	s.WaitPID("../stalled")
	s.Write("b", "the person's edit\n")
	s.Write("c", "11\n12\n1") // as a write that the kill cuts off
	s.Crash()
	wait()
	s.Must("worktree", "ls")
	wantNoLocks(t, s)
	if got := shellIn(t, s, s.Project, "git status -s; cat b"); got != "M b\nthe person's edit" {
		t.Errorf("the checkout has %q", got)
	}
}

func TestWorktreeMergeThatGitFailsLateIsTakenBack(t *testing.T) {
	for name, script := range map[string]string{
		"writing a file":    "echo 'm filter=fail' >.git/info/attributes; git config filter.fail.smudge false; git config filter.fail.clean cat; git config filter.fail.required true",
		"moving the branch": "touch .git/refs/heads/main.lock",
	} {
		t.Run(name, func(t *testing.T) {
			s := harness.New(t)
			_, dir := inWorktree(s, "alice")
			shellIn(t, s, dir, "touch a m z; echo more | tee m >>README.md; git add .; git commit -qm Work")
			shellIn(t, s, s.Project, script)
			s.Refuses("git merge", "merge", "alice")
			if status := shellIn(t, s, s.Project, "git status -s"); status != "" {
				t.Errorf("the checkout is torn:\n%s", status)
			}
		})
	}
}

func TestWorktreeCreationIsWholeOrAbsentAfterAKill(t *testing.T) {
	eachInterruption(t, func(t *testing.T, s *harness.Sandbox, interrupt func(func() int, ...string)) {
		writeManyFiles(s, s.Path("src"), "source")
		shellIn(t, s, s.Project, "git add .; git commit -qm Many")
		dir := s.Project + ".worktrees/alice"

		interrupt(func() int { return countFiles(dir) }, "new", "shell", "--worktree", "--name", "alice")
		wantNoLocks(t, s)
		if !s.Exists(dir) {
			wantNoWorktree(t, s)
			s.Must("new", "shell", "--worktree", "--name", "alice")
		}
		if status := shellIn(t, s, s.Agent("alice").Dir, "git status -s"); status != "" {
			t.Errorf("the checkout is torn:\n%.300s", status)
		}
	})
}

func TestWorktreeCreationEndsWithItsSetUpWhenTheServerDoes(t *testing.T) {
	for name, end := range interruptions {
		t.Run(name, func(t *testing.T) {
			s := harness.New(t)
			s.NeedsLinux()
			s.Write(".conduit/project.toml", "[worktree]\nsetup = 'echo $$ >$CONDUIT_PROJECT_DIR/pid; exec sleep 600'")
			s.Must("project", "trust", "--yes")
			wait := s.Start(s.Command("conduit", "new", "shell", "--worktree"))
			s.WaitPID("pid")
			end(s, s.Server())
			wait()
			s.Until("the next server has cleaned up", func() bool { return s.Run("worktree", "ls").Code == 0 })
			wantNoWorktree(t, s)
		})
	}
}

// withIgnoredFiles starts alice in a worktree that has many ignored files, and a commit.
func withIgnoredFiles(t *testing.T, s *harness.Sandbox) (dir string, files map[string]string) {
	t.Helper()
	_, dir = inWorktree(s, "alice")
	writeManyFiles(s, dir+"/data", "row")
	shellIn(t, s, dir, "echo data >.gitignore; git add .; git commit -qm Ignore")
	return dir, historytest.Snapshot(t, dir, false)
}

func wantWholeWorktree(t *testing.T, s *harness.Sandbox, dir string, files map[string]string) {
	t.Helper()
	if diff := cmp.Diff(files, historytest.Snapshot(t, dir, false)); diff != "" {
		t.Errorf("%.500s", diff)
	}
	if got := shellIn(t, s, dir, "git status -sb; git log -1 --format=%s; ls -A .."); got != "## conduit/alice\nIgnore\nalice" {
		t.Errorf("the worktree has %q", got)
	}
}

func TestWorktreeRemovalIsWholeOrAbsentAfterAKill(t *testing.T) {
	eachInterruption(t, func(t *testing.T, s *harness.Sandbox, interrupt func(func() int, ...string)) {
		dir, files := withIgnoredFiles(t, s)
		savedAndDeleted := func() int {
			return (countFiles(s.Paths().In("undo")) + manyFiles - countFiles(filepath.Dir(dir))) / 2
		}
		interrupt(savedAndDeleted, "worktree", "rm", "--discard", "alice")
		wantNoLocks(t, s)
		if !s.Exists(dir) {
			wantNoWorktree(t, s)
			s.Must("undo")
		}
		wantWholeWorktree(t, s, dir, files)
	})
}

func TestWorktreeUndoOfARemovalIsWholeOrAbsentAfterAKill(t *testing.T) {
	eachInterruption(t, func(t *testing.T, s *harness.Sandbox, interrupt func(func() int, ...string)) {
		dir, files := withIgnoredFiles(t, s)
		s.Must("worktree", "rm", "--discard", "alice")
		interrupt(func() int { return countFiles(filepath.Dir(dir)) }, "undo")
		if !s.Exists(dir) {
			wantNoWorktree(t, s)
			s.Must("undo")
		}
		wantWholeWorktree(t, s, dir, files)
	})
}

func TestUndoIsWholeAfterAKill(t *testing.T) {
	eachInterruption(t, func(t *testing.T, s *harness.Sandbox, interrupt func(func() int, ...string)) {
		writeManyFiles(s, s.Path("data"), "row")
		s.Check(os.Link(s.Path("data/0/0"), s.Path("data/same")))
		before := historytest.Snapshot(t, s.Path("data"), true)
		s.Must("approve", holdCommand(s, "rm -rf data").ID)
		s.WaitLine(s.Home + "/ran")

		interrupt(func() int { return countFiles(s.Path("data")) }, "undo")
		if diff := cmp.Diff(before, historytest.Snapshot(t, s.Path("data"), true)); diff != "" {
			t.Errorf("%.500s", diff)
		}
		shellIn(t, s, s.Project, "test data/0/0 -ef data/same")
	})
}
