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
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sys/unix"

	"conduit/ptyhost/launcher"
	"conduit/store"
	"conduit/wire"
)

// retryDelay separates attempts to start a server that fails before it is ready.
const retryDelay = time.Second

// holder's state belongs to the goroutine in run, so that no child is reaped
// before it is on record.
type holder struct {
	binary   string
	listener int
	startup  *os.File // nil after the first server
	panes    map[string]*heldPane

	serverPID int
	control   *net.UnixConn
	orders    <-chan packet
	ready     bool
}

// RunHolder is the holder's life. It returns when told to shut down, having
// ended every process under it.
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
	// The last holder may still be on its way out.
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
	defer cancel()
	if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
		return fmt.Errorf("another Conduit holds %s but does not listen on %s; end it, or set CONDUIT_HOME: %w", lock.Path(), socket, err)
	}
	if err := os.Remove(socket); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	listener, err := wire.Listen(socket)
	if err != nil {
		return err
	}
	if h.listener, err = detach(listener); err != nil {
		return err
	}
	if h.binary, err = os.Executable(); err != nil {
		return err
	}
	return errors.Join(os.Chmod(socket, store.FileMode), launcher.BecomeSubreaper())
}

func (h *holder) run() error {
	children, stop := make(chan os.Signal, 1), make(chan os.Signal, 1)
	signal.Notify(children, unix.SIGCHLD)
	signal.Notify(stop, unix.SIGTERM, unix.SIGINT)
	// Caught and not ignored, because panes would inherit the ignoring.
	signal.Notify(make(chan os.Signal, 1), unix.SIGHUP)

	start := time.After(0)
	for {
		select {
		case <-start:
			if err := h.startServer(); err != nil {
				slog.Error("start the server", "err", err)
				start = time.After(retryDelay)
			}
		case order, open := <-h.orders:
			switch {
			case !open:
				h.orders = nil
			case order.Op == opShutdown:
				return nil
			default:
				h.report(h.obey(order))
			}
		case <-children:
			switch serverEnded := h.reap(); {
			case !serverEnded:
			case h.ready:
				start = time.After(0)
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

// startServer runs the binary that is on disk now, and hands it every pane.
func (h *holder) startServer() error {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err != nil {
		return err
	}
	defer closeFDs(pair[1])
	unix.CloseOnExec(pair[1])
	control, err := controlConn(pair[0])
	if err != nil {
		return err
	}
	startup := os.Stderr
	if h.startup != nil {
		startup, h.startup = h.startup, nil
		defer startup.Close()
	}
	attr := &syscall.ProcAttr{
		Env:   os.Environ(),
		Files: []uintptr{0, 1, 2, startupFD: startup.Fd(), listenerFD: uintptr(h.listener), controlFD: uintptr(pair[1])},
	}
	args := []string{h.binary, ServerCommand}
	if h.serverPID, err = syscall.ForkExec(h.binary, args, attr); errors.Is(err, fs.ErrNotExist) {
		// The binary was removed under us, and agents still need a server.
		h.serverPID, err = syscall.ForkExec(runningBinary(h.binary), args, attr)
	}
	if err != nil {
		return errors.Join(err, control.Close())
	}

	orders := make(chan packet, 1) // a server waits for each reply, so its last order fits
	go func() {
		defer close(orders)
		for order, err := readPacket(control); err == nil; order, err = readPacket(control) {
			orders <- order
		}
	}()
	h.control, h.orders, h.ready = control, orders, false
	for _, pane := range h.panes {
		h.report(pane.packet(opHeld, pane.master, pane.journal))
	}
	h.report(packet{Op: opListed})
	return nil
}

// report needs no error: the next server is told everything afresh.
func (h *holder) report(p packet) {
	if h.control != nil {
		_ = writePacket(h.control, p)
	}
}

// reap collects ended children, and kills any child that is neither the server
// nor a pane: it has outlived its pane.
func (h *holder) reap() (serverEnded bool) {
	running := map[int]*heldPane{}
	for _, pane := range h.panes {
		if pane.exitCode == nil {
			running[pane.pid] = pane
		}
	}
	var exited []*heldPane
	for {
		var status unix.WaitStatus
		pid, _ := unix.Wait4(-1, &status, unix.WNOHANG, nil)
		if pid <= 0 {
			break
		}
		if pane := running[pid]; pane != nil {
			pane.exitCode = new(exitCode(status))
			exited = append(exited, pane)
		} else if pid == h.serverPID {
			serverEnded = true
			h.dropServer()
		}
	}
	for _, child := range childLister()(os.Getpid()) {
		if child != h.serverPID && running[child] == nil {
			Tree(child).Kill()
		}
	}
	for _, pane := range exited {
		h.report(pane.packet(opExited))
	}
	return serverEnded
}

func (h *holder) dropServer() {
	_ = h.control.Close()
	if h.orders != nil {
		for unanswered := range h.orders {
			closeFDs(unanswered.fds...)
		}
	}
	h.serverPID, h.control, h.orders = 0, nil, nil
}

// endAll kills the server first, so that it records no agent as having failed.
func (h *holder) endAll() {
	if h.serverPID != 0 {
		Tree(h.serverPID).Kill()
	}
	for _, child := range childLister()(os.Getpid()) {
		Tree(child).Kill()
	}
	gone := make(chan struct{})
	go func() {
		defer close(gone)
		for {
			if _, err := unix.Wait4(-1, nil, 0, nil); errors.Is(err, unix.ECHILD) {
				return
			}
		}
	}()
	select {
	case <-gone:
	case <-time.After(2 * time.Second): // a child run by sudo is not ours to kill
	}
}

// exitCode follows the shell: 128 plus the signal for a killed process.
func exitCode(status unix.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}
