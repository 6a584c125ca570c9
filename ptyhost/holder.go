package ptyhost

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"strconv"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sys/unix"

	"conduit/internal/rpc"
	"conduit/ptyhost/launcher"
	"conduit/store"
)

// The pause after a server that failed before it was ready, and one that was killed then.
const (
	retryDelay  = time.Second
	killedDelay = 100 * time.Millisecond
)

// holder is used only by the goroutine in run, so that no child is reaped before it has
// been recorded.
type holder struct {
	binary   string
	listener int
	startup  *os.File // nil after the first server
	panes    map[string]*heldPane

	serverPID int
	control   *net.UnixConn
	requests  <-chan packet
	ready     bool
}

// RunHolder is the holder's main function. It returns when told to shut down, after
// ending every process under it.
func RunHolder(paths store.Paths) error {
	unix.CloseOnExec(startupFD)
	closeInherited()
	h := &holder{startup: os.NewFile(startupFD, "startup"), panes: map[string]*heldPane{}}
	lock := holderLock(paths)
	defer lock.Close()
	if err := h.prepare(lock, paths.Socket()); err != nil {
		fmt.Fprint(h.startup, err)
		return err
	}
	defer os.Remove(paths.Socket())
	defer h.endAll()
	return h.run()
}

// closeInherited closes what the first client happened to have open, such as a
// script's lock, which would otherwise stay open in every pane.
func closeInherited() {
	open, _ := os.ReadDir("/dev/fd")
	for _, entry := range open {
		fd, _ := strconv.Atoi(entry.Name())
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); fd > startupFD && err == nil && flags&unix.FD_CLOEXEC == 0 {
			closeFDs(fd)
		}
	}
}

func (h *holder) prepare(lock *flock.Flock, socket string) (err error) {
	// The previous holder may still be exiting.
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
	defer cancel()
	if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
		return fmt.Errorf("another Conduit holds %s but does not listen on %s; end it, or set CONDUIT_HOME: %w", lock.Path(), socket, err)
	}
	if err := os.Remove(socket); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	listener, err := rpc.Listen(socket)
	if err != nil {
		return err
	}
	h.listener, err = dupAndClose(listener)
	if err != nil {
		return err
	}
	h.binary, err = os.Executable()
	if err != nil {
		return err
	}
	return errors.Join(os.Chmod(socket, store.FileMode), launcher.BecomeSubreaper())
}

func (h *holder) run() error {
	children := make(chan os.Signal, 1)
	stop := make(chan os.Signal, 1)
	signal.Notify(children, unix.SIGCHLD)
	signal.Notify(stop, unix.SIGTERM, unix.SIGINT)
	// Catch SIGHUP instead of ignoring it, because panes would inherit an ignored signal.
	signal.Notify(make(chan os.Signal, 1), unix.SIGHUP)

	start := time.After(0)
	served := false
	for {
		select {
		case <-start:
			if err := h.startServer(); err != nil {
				slog.Error("start the server", "err", err)
				start = time.After(retryDelay)
			}
		case request, open := <-h.requests:
			switch {
			case !open:
				h.requests = nil
			case request.Op == opShutdown:
				return nil
			default:
				h.report(h.handleRequest(request))
			}
		case <-children:
			end := h.reap()
			switch {
			case end == nil:
			case h.ready:
				start = time.After(0)
				served = true
			case served && end.Signaled():
				start = time.After(killedDelay)
			case len(h.panes) == 0:
				return errors.New("the server did not start")
			default:
				start = time.After(retryDelay)
			}
		case <-stop:
			return nil
		}
	}
}
