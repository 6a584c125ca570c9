// Package git is the one way that Conduit runs git.
//
// A command ends with its context, has no terminal to prompt or page on, and works
// on the repository of its directory whatever the environment says. It takes no
// optional lock, and starts no file system monitor, external diff or textconv
// program. A failure is reported in git's own words.
package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"conduit/internal/bounded"
)

// Repo says where and how to run git. It is a value: copy it to vary it.
type Repo struct {
	Dir string
	// GitDir, if set, is the repository to use, with Dir as its work tree.
	GitDir string
	// Env defaults to this process's environment.
	Env []string
	// Index, if set, is a file to use in place of the checkout's index.
	Index string
	// Objects, if set, is a folder that takes all new objects, and Borrowed is the
	// repository's own folder, from which the rest are read.
	Objects, Borrowed string
	// Config holds "name=value" settings that override the person's.
	Config []string
	// Input is the command's standard input.
	Input string
	// Stdin and Stdout, if set, take the place of Input and of the text that is returned.
	Stdin  io.Reader
	Stdout io.Writer
	// Limit, if set, is how many bytes of output to take; see ErrTooLong.
	Limit int
	// Lock, if set, is a locked file that git inherits. If this process is killed,
	// the lock is then held until git has ended too.
	Lock *os.File
}

// Offline runs git without the repository's hooks, and without fetching what a partial
// clone lacks. A nil env is this process's.
func Offline(dir string, env []string) Repo {
	if env == nil {
		env = os.Environ()
	}
	env = append(slices.Clip(env), "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none")
	return Repo{Dir: dir, Env: env, Config: []string{"core.hooksPath=" + os.DevNull}}
}

// ErrTooLong comes with the first Limit bytes of a longer output.
var ErrTooLong = errors.New("git's output is over the limit")

// Error is a command that ran and failed.
type Error struct {
	Verb   string
	Status int
	// Stderr is what git wrote to standard error.
	Stderr string
}

func (e *Error) Error() string {
	return fmt.Sprintf("git %s: %s", e.Verb, cmp.Or(e.Stderr, fmt.Sprint("exit status ", e.Status)))
}

// Exited reports whether err is git ending with this status, as some verbs do to say no.
func Exited(err error, status int) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.Status == status
}

// Run returns what git printed, even when it fails.
func (r Repo) Run(ctx context.Context, verb string, args ...string) (string, error) {
	line := []string{"--no-pager", "--no-optional-locks", "-C", r.Dir, "-c", "core.fsmonitor=", "-c", "color.ui=false"}
	if r.GitDir != "" {
		line = append(line, "--git-dir="+r.GitDir, "--work-tree=.")
	}
	for _, setting := range r.Config {
		line = append(line, "-c", setting)
	}
	line = append(line, verb)
	if verb == "diff" || verb == "log" || verb == "show" {
		line = append(line, "--no-ext-diff", "--no-textconv", "--no-color")
	}
	// A full buffer fails the write, which closes the pipe and so ends the command.
	out := bounded.New(cmp.Or(r.Limit, math.MaxInt), bounded.Fail)
	stderr := &bytes.Buffer{}
	cmd := Detached(ctx, "git", append(line, args...)...)
	cmd.Env = r.environ()
	cmd.Stdin = strings.NewReader(r.Input)
	cmd.Stdout = out
	cmd.Stderr = stderr
	if r.Stdin != nil {
		cmd.Stdin = r.Stdin
	}
	if r.Stdout != nil {
		cmd.Stdout = r.Stdout
	}
	if r.Lock != nil {
		cmd.ExtraFiles = []*os.File{r.Lock}
	}

	err := cmd.Run()
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil, errors.Is(err, exec.ErrWaitDelay): // a hook has left something running
		err = nil
	case out.Overflowed():
		err = ErrTooLong
	case ctx.Err() != nil:
		err = fmt.Errorf("git %s: %w", verb, ctx.Err())
	case exited:
		err = &Error{Verb: verb, Status: exit.ExitCode(), Stderr: strings.TrimPrefix(strings.TrimSpace(stderr.String()), "fatal: ")}
	case errors.Is(err, exec.ErrNotFound):
		err = errors.New("there is no git on the PATH that Conduit was started with; install it")
	}
	return out.String(), err
}

// Do is Run for a command whose output is of no interest.
func (r Repo) Do(ctx context.Context, verb string, args ...string) error {
	_, err := r.Run(ctx, verb, args...)
	return err
}

// Line is Run for a command that prints one line.
func (r Repo) Line(ctx context.Context, verb string, args ...string) (string, error) {
	out, err := r.Run(ctx, verb, args...)
	return strings.TrimSuffix(out, "\n"), err
}

// Fields is Run for a command that was given -z.
func (r Repo) Fields(ctx context.Context, verb string, args ...string) ([]string, error) {
	out, err := r.Run(ctx, verb, args...)
	return strings.FieldsFunc(out, func(c rune) bool { return c == 0 }), err
}

// Detached prepares a command that has no terminal. When ctx ends its process group
// is asked to stop, which lets git remove its lock files.
func Detached(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = 2 * time.Second
	return cmd
}

// repoVariables names what a git hook or alias exports, and would point a command
// at another repository or change the meaning of its arguments.
var repoVariables = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_NAMESPACE",
	"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_DIFF_OPTS",
	"GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS",
}

// Environ returns env without the variables that tie git to one repository.
func Environ(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(repoVariables, name)
	})
}

func (r Repo) environ() []string {
	env := r.Env
	if env == nil {
		env = os.Environ()
	}
	env = append(Environ(env), "GIT_TERMINAL_PROMPT=0", "GIT_EDITOR=:")
	if r.Index != "" {
		env = append(env, "GIT_INDEX_FILE="+r.Index)
	}
	if r.Objects != "" {
		quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(r.Borrowed) // or a colon would end it
		env = append(env, "GIT_OBJECT_DIRECTORY="+r.Objects, `GIT_ALTERNATE_OBJECT_DIRECTORIES="`+quoted+`"`)
	}
	return env
}
