package audio

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"conduit/internal/bounded"
)

// stderrKept is how many bytes are kept from the end of a program's standard error.
const stderrKept = 300

// command prepares the program to run in a session of its own, so that it has no
// terminal and can be ended with all that it starts.
func (p program) command(ctx context.Context) *exec.Cmd {
	cmd := exec.CommandContext(ctx, p[0], p[1:]...)
	cmd.SysProcAttr = detached()
	cmd.Stderr = bounded.New(stderrKept, bounded.KeepEnd)
	cmd.Cancel = func() error { return endGroup(cmd) }
	cmd.WaitDelay = 200 * time.Millisecond // for a child that keeps stderr open
	return cmd
}

func endGroup(cmd *exec.Cmd) error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }

// waitAndKill waits for a started command, and ends whatever it has left running.
func waitAndKill(cmd *exec.Cmd) error {
	err := cmd.Wait()
	_ = endGroup(cmd) // usually there is nothing
	if err != nil {
		return stderrError(cmd, err.Error())
	}
	return nil
}

// stderrError is the last line that a finished command wrote to stderr, or else the
// fallback.
func stderrError(cmd *exec.Cmd, fallback string) error {
	said := strings.TrimSpace(cmd.Stderr.(*bounded.Buffer).String())
	said = said[strings.LastIndexByte(said, '\n')+1:]
	return fmt.Errorf("%s: %s", cmd.Args[0], cmp.Or(strings.TrimPrefix(said, cmd.Args[0]+": "), fallback))
}
