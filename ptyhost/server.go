package ptyhost

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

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
		startup = h.startup
		h.startup = nil
		defer startup.Close()
	}
	attr := &syscall.ProcAttr{
		Env:   os.Environ(),
		Files: []uintptr{0, 1, 2, startupFD: startup.Fd(), listenerFD: uintptr(h.listener), controlFD: uintptr(pair[1])},
	}
	args := []string{h.binary, ServerCommand}
	h.serverPID, err = syscall.ForkExec(h.binary, args, attr)
	if errors.Is(err, fs.ErrNotExist) {
		// The binary was removed under us, and agents still need a server.
		h.serverPID, err = syscall.ForkExec(runningBinary(h.binary), args, attr)
	}
	if err != nil {
		return errors.Join(err, control.Close())
	}

	requests := make(chan packet, 1) // a server waits for each reply, so its last order fits
	go func() {
		defer close(requests)
		for {
			request, err := readPacket(control)
			if err != nil {
				return
			}
			requests <- request
		}
	}()
	h.control = control
	h.requests = requests
	h.ready = false
	for _, pane := range h.panes {
		h.report(pane.packet(opHeld, pane.master, pane.journal))
	}
	h.report(packet{Op: opListed})
	return nil
}

// report sends a packet to the server. It ignores errors, since the next server is sent
// the whole state.
func (h *holder) report(p packet) {
	if h.control != nil {
		_ = writePacket(h.control, p)
	}
}

func (h *holder) dropServer() {
	_ = h.control.Close()
	if h.requests != nil {
		for unanswered := range h.requests {
			closeFDs(unanswered.fds...)
		}
	}
	h.serverPID = 0
	h.control = nil
	h.requests = nil
}
