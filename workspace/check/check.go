// Package check runs a project's check, such as its tests, and suggests one where there is none.
package check

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/charmbracelet/x/ansi"

	"conduit/internal/api"
	"conduit/internal/bounded"
	"conduit/internal/git"
	"conduit/internal/textfmt"
	"conduit/ptyhost"
	"conduit/ptyhost/launcher"
	"conduit/workspace/project"
)

const (
	// keptOutput is how many bytes from the end of the output are kept.
	keptOutput = 64 << 10
	// maxOutput is how many bytes a check may print before it is ended.
	maxOutput = 100_000_000
)

// wrapper runs the set-up in $1 and the command in $2, and writes the exit status to descriptor 3. It then
// stays, as the parent of all that the command has left running, until it is killed with
// that. If Conduit dies first its standard input closes, and it kills its process group.
const wrapper = `exec 4<&0 </dev/null
{ read -r _ <&4; kill -KILL 0; } &
{ /bin/sh -c "$1" && /bin/sh -c "$2"; } 3>&- 4<&-
echo $? >&3
wait`

// Run is one run of a check. It is safe for concurrent use.
type Run struct {
	// Setup, if set before it starts, is a command that has to succeed first.
	Setup string

	settings project.CheckSettings
	output   *bounded.Buffer
	pid      atomic.Int64
}

// New returns a run that has not started.
func New(settings project.CheckSettings) *Run {
	return &Run{settings: settings, output: bounded.New(keptOutput, bounded.KeepEnd)}
}

// PID is the ancestor of all of its processes while it runs, and otherwise 0.
func (r *Run) PID() int { return int(r.pid.Load()) }

// Output is the end of what it has printed so far, as a terminal would have left it.
func (r *Run) Output() string {
	var text strings.Builder
	for line := range strings.Lines(ansi.Strip(strings.ToValidUTF8(r.output.String(), "�"))) {
		line = strings.TrimRight(line, "\r\n")
		text.WriteString(line[strings.LastIndexByte(line, '\r')+1:] + "\n")
	}
	return text.String()
}

// In runs the check at the root of a checkout, and returns once all of its processes have
// ended. There is an error only if it could not start, or ctx has ended.
func (r *Run) In(ctx context.Context, dir string, env api.Env) (api.Check, error) {
	limit := r.settings.Timeout.Duration
	limited, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	timer := time.AfterFunc(limit, func() { stop(fmt.Errorf("ended at its time limit of %s", limit)) })
	defer timer.Stop()

	result := api.Check{Command: r.settings.Command, State: api.CheckPassed, Started: time.Now()}
	if err := r.execute(limited, dir, env, stop); err != nil {
		return api.Check{}, fmt.Errorf("start the check: %w", err)
	}
	if ctx.Err() != nil {
		return api.Check{}, context.Cause(ctx)
	}
	result.Took = time.Since(result.Started)
	result.Output = r.Output()
	if cause := context.Cause(limited); !errors.Is(cause, errPassed) {
		result.State = api.CheckFailed
		result.Failure = cause.Error()
	}
	return result, nil
}

var errPassed = errors.New("passed")

// execute runs the command until ctx ends. It calls stop with the outcome.
func (r *Run) execute(ctx context.Context, dir string, env api.Env, stop context.CancelCauseFunc) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	status, statusWriter, err := os.Pipe()
	if err != nil {
		return err
	}
	defer status.Close()
	defer statusWriter.Close()

	cmd := exec.CommandContext(ctx, self, launcher.Command, "/bin/sh", "-c", wrapper, "check", r.Setup, r.settings.Command)
	cmd.Dir = dir
	cmd.Env = api.Env(git.Environ(env)).With("PWD", dir)
	cmd.Stdout = &floodGuard{output: r.output, stop: stop}
	cmd.Stderr = cmd.Stdout
	cmd.ExtraFiles = []*os.File{statusWriter}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.WaitDelay = 2 * time.Second
	cmd.Cancel = func() error {
		ptyhost.Tree(cmd.Process.Pid).Kill()
		return nil
	}
	if _, err := cmd.StdinPipe(); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	r.pid.Store(int64(cmd.Process.Pid))
	defer r.pid.Store(0)
	go func() { stop(readStatus(status)) }()
	_ = cmd.Wait() // it is always killed
	stop(errors.New("killed"))
	return nil
}

func readStatus(from io.Reader) error {
	switch line, _ := bufio.NewReader(from).ReadString('\n'); line {
	case "0\n":
		return errPassed
	case "":
		return errors.New("killed")
	default:
		return errors.New("exit status " + strings.TrimSpace(line))
	}
}

// floodGuard ends a check that prints too much.
type floodGuard struct {
	output  io.Writer
	stop    context.CancelCauseFunc
	written int
}

func (g *floodGuard) Write(p []byte) (int, error) {
	g.written += len(p)
	if g.written > maxOutput {
		g.stop(errors.New("ended for printing over " + textfmt.ByteSize(maxOutput)))
	}
	return g.output.Write(p)
}
