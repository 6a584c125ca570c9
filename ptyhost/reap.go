package ptyhost

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// reap collects ended children, and kills any child that is neither the server
// nor a pane: it has outlived its pane. It returns how the server ended, if it has.
func (h *holder) reap() (serverEnd *unix.WaitStatus) {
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
			serverEnd = &status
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
	return serverEnd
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
