package harness

import (
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// Result is what a finished command left.
type Result struct {
	Stdout, Stderr string
	// Code is the exit status, or -1 for a command that hung or was killed.
	Code int
}

func (r Result) String() string {
	return fmt.Sprintf("exit %d\nstdout: %.20000s\nstderr: %.20000s", r.Code, r.Stdout, r.Stderr)
}

// Command prepares a program of the sandbox's PATH, such as "conduit", to run in
// the project with the sandbox's environment and no terminal.
func (s *Sandbox) Command(program string, args ...string) *exec.Cmd {
	if !filepath.IsAbs(program) {
		program = filepath.Join(s.bin, program)
	}
	cmd := exec.Command(program, args...)
	cmd.Dir = s.Project
	cmd.Env = s.environ()
	return cmd
}

// Start starts a command, and returns the function that waits for its result.
func (s *Sandbox) Start(cmd *exec.Cmd) (wait func() Result) {
	s.t.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	cmd.WaitDelay = *patience
	s.Check(cmd.Start())
	return func() Result {
		s.t.Helper()
		hung := time.AfterFunc(*patience, Process(cmd.Process.Pid).Kill)
		defer hung.Stop()
		if err := cmd.Wait(); errors.Is(err, exec.ErrWaitDelay) {
			s.t.Errorf("%s left a process that holds its output open", cmd)
		}
		return Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode()}
	}
}

// Finish runs a command to its end.
func (s *Sandbox) Finish(cmd *exec.Cmd) Result {
	s.t.Helper()
	return s.Start(cmd)()
}

// Run runs conduit.
func (s *Sandbox) Run(args ...string) Result {
	s.t.Helper()
	return s.Finish(s.Command("conduit", args...))
}

// Must runs conduit, requires success, and returns what it printed, less the
// last newline.
func (s *Sandbox) Must(args ...string) string {
	s.t.Helper()
	result := s.Run(args...)
	if result.Code != 0 {
		s.t.Fatalf("conduit %q: %s", args, result)
	}
	return strings.TrimSuffix(result.Stdout, "\n")
}

// Refuses runs conduit and requires exit status 1, with the cause on stderr.
func (s *Sandbox) Refuses(cause string, args ...string) {
	s.t.Helper()
	s.fails(1, cause, args)
}

// Misused runs conduit and requires exit status 2, with the cause on stderr.
func (s *Sandbox) Misused(cause string, args ...string) {
	s.t.Helper()
	s.fails(2, cause, args)
}

func (s *Sandbox) fails(code int, cause string, args []string) {
	s.t.Helper()
	if r := s.Run(args...); r.Code != code || r.Stderr == "" || !strings.Contains(r.Stderr, cause) {
		s.t.Errorf("conduit %q: want exit %d and %q on stderr, got %s", args, code, cause, r)
	}
}

// JSON runs conduit with --json and decodes what it prints.
func JSON[T any](s *Sandbox, args ...string) T {
	s.t.Helper()
	var value T
	out := s.Must(append(args, "--json")...)
	if err := json.Unmarshal([]byte(out), &value); err != nil {
		s.t.Fatalf("conduit %q: %v in %s", args, err, out)
	}
	return value
}
