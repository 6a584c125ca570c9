package ptyhost

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"conduit/internal/rpc"
	"conduit/store"
)

const (
	startTimeout = 20 * time.Second
	lockRetry    = 10 * time.Millisecond
)

// Connect dials the server, starting a holder if none listens. However many
// callers race, one holder starts.
func Connect(ctx context.Context, paths store.Paths) (*net.UnixConn, error) {
	if conn, err := rpc.Dial(paths.Socket()); err == nil {
		return conn, nil
	}
	if err := paths.Create(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	lock := flock.New(paths.In("start.lock"), flock.SetPermissions(store.FileMode))
	defer lock.Close()
	if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
		return nil, fmt.Errorf("wait for another conduit to start the server: %w", err)
	}
	if conn, err := rpc.Dial(paths.Socket()); err == nil {
		return conn, nil
	}
	if err := startHolder(ctx, paths); err != nil {
		return nil, fmt.Errorf("start the server: %w", err)
	}
	return rpc.Dial(paths.Socket())
}

func startHolder(ctx context.Context, paths store.Paths) error {
	binary, err := os.Executable()
	if err != nil {
		return err
	}
	log, err := os.OpenFile(paths.ServerLog(), os.O_WRONLY|os.O_APPEND|os.O_CREATE, store.FileMode)
	if err != nil {
		return err
	}
	defer log.Close()
	startupReader, startup, err := os.Pipe()
	if err != nil {
		return err
	}
	defer startupReader.Close()

	holder := exec.Command(binary, HolderCommand)
	holder.Dir = "/" // so that it keeps no file system busy
	if os.Getenv("CONDUIT_HOME") != "" {
		holder.Env = append(os.Environ(), "CONDUIT_HOME="+paths.Config) // it may have been relative
	}
	holder.Stdout = log
	holder.Stderr = log
	holder.ExtraFiles = []*os.File{startup}
	holder.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := errors.Join(holder.Start(), startup.Close()); err != nil {
		return err
	}
	go func() { _ = holder.Wait() }()

	defer context.AfterFunc(ctx, func() { _ = startupReader.Close() })()
	message, err := io.ReadAll(startupReader)
	switch {
	case err != nil:
		return fmt.Errorf("it was not ready in time; see %s", paths.ServerLog())
	case len(message) > 0:
		return errors.New(string(message))
	}
	return nil
}

// holderLock is held for as long as a holder lives.
func holderLock(paths store.Paths) *flock.Flock {
	return flock.New(paths.In("holder.lock"), flock.SetPermissions(store.FileMode))
}

// AwaitEnd returns once the holder with this PID has ended, and with it all else.
func AwaitEnd(ctx context.Context, holderPID int) error {
	for {
		if s, err := statusOf(holderPID); err != nil || s.ended {
			return nil //nolint:nilerr // no status means no process
		}
		select {
		case <-time.After(lockRetry):
		case <-ctx.Done():
			return fmt.Errorf("the holder, process %d, has not ended", holderPID)
		}
	}
}

// EndHolder asks the holder itself to end everything, for when no server answers.
// It returns the holder's PID.
func EndHolder(paths store.Paths) (pid int, err error) {
	conn, err := rpc.Dial(paths.Socket())
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	// The peer of a connection is whoever began to listen.
	pid, _, err = Peer(conn)
	if err != nil || !slices.Contains(CommandLine(pid), HolderCommand) {
		return 0, errors.Join(errors.New("the socket is not a holder's"), err)
	}
	if ancestors, err := Ancestry(os.Getpid()); err != nil || slices.Contains(ancestors, pid) {
		return 0, errors.New("run this outside Conduit")
	}
	return pid, syscall.Kill(pid, syscall.SIGTERM)
}
