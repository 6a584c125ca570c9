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

	"conduit/ptyhost"
	"conduit/store/config"
)

// execute runs the person's line as it stands, in their home directory. Being the
// server's child, it is refused whatever only a person may do.
func execute(ctx context.Context, settings config.Notify, input []byte) error {
	limit := cmp.Or(settings.Timeout, config.Default().Notify.Timeout).Duration
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()

	var said head
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", settings.Command)
	cmd.Stdin = bytes.NewReader(input)
	cmd.Stderr = &said
	cmd.Dir, _ = os.UserHomeDir() // else the server's own
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.WaitDelay = time.Second
	cmd.Cancel = func() error {
		ptyhost.Tree(cmd.Process.Pid).Kill()
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // the group has its orphans, if any
		return nil
	}
	switch err := cmd.Run(); {
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return fmt.Errorf("it was ended after %s, its timeout", limit)
	case len(said) > 0:
		return fmt.Errorf("%w: %s", err, strings.TrimSpace(string(said)))
	default:
		return err
	}
}

// head keeps the start of what is written to it.
type head []byte

func (h *head) Write(p []byte) (int, error) {
	const most = 500
	*h = append(*h, p[:min(len(p), most-len(*h))]...)
	return len(p), nil
}
