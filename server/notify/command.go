package notify

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"conduit/internal/bounded"
	"conduit/ptyhost"
	"conduit/store/config"
)

// maxStderr is how many bytes of the command's stderr an error quotes.
const maxStderr = 500

// execute runs the configured command with /bin/sh in the person's home directory. As a
// child of the server it has no right to decide gates.
func execute(ctx context.Context, settings config.Notify, input []byte) error {
	limit := cmp.Or(settings.Timeout, config.Default().Notify.Timeout).Duration
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()

	stderr := bounded.New(maxStderr, bounded.KeepStart)
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", settings.Command)
	cmd.Stdin = bytes.NewReader(input)
	cmd.Stderr = stderr
	cmd.Dir, _ = os.UserHomeDir() // if unknown, it runs in the server's directory
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.WaitDelay = time.Second
	cmd.Cancel = func() error {
		ptyhost.Tree(cmd.Process.Pid).Kill()
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // orphans have left the tree, but not the process group
		return nil
	}
	switch err := cmd.Run(); {
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return fmt.Errorf("it was ended after %s, its timeout", limit)
	case stderr.String() != "":
		return fmt.Errorf("%w: %s", err, strings.TrimSpace(stderr.String()))
	default:
		return err
	}
}
