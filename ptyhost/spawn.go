package ptyhost

import (
	"errors"
	"fmt"
	"syscall"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"conduit/ptyhost/launcher"
)

// heldPane is what the holder keeps of a pane.
type heldPane struct {
	spec            Spec
	pid             int
	exitCode        *int
	master, journal int
}

func (p *heldPane) packet(op op, fds ...int) packet {
	return packet{Op: op, Spec: p.spec, PID: p.pid, ExitCode: p.exitCode, fds: fds}
}

// handleRequest carries out a server's request and returns the reply.
func (h *holder) handleRequest(request packet) packet {
	pane := h.panes[request.Spec.ID]
	var err error
	switch {
	case request.Op == opReady:
		h.ready = true
	case request.Op == opSpawn && pane == nil && len(request.fds) == 1:
		pane, err = h.spawn(request.Spec)
		if err == nil {
			pane.journal = request.fds[0]
			h.panes[request.Spec.ID] = pane
			return pane.packet(opReply, pane.master)
		}
	case request.Op == opJournal && pane != nil && len(request.fds) == 1:
		closeFDs(pane.journal)
		pane.journal = request.fds[0]
	case request.Op == opRelease && pane != nil:
		if pane.exitCode == nil {
			Tree(pane.pid).Kill()
		}
		closeFDs(pane.master, pane.journal)
		delete(h.panes, request.Spec.ID)
	default:
		err = fmt.Errorf("the holder cannot %s pane %q", request.Op, request.Spec.ID)
	}
	if err != nil {
		closeFDs(request.fds...)
		return packet{Op: opReply, Error: err.Error()}
	}
	return packet{Op: opReply}
}

func (h *holder) spawn(spec Spec) (*heldPane, error) {
	master, tty, err := pty.Open()
	if err != nil {
		return nil, fmt.Errorf("open a terminal: %w", err)
	}
	defer tty.Close()
	pane := &heldPane{spec: spec}
	pane.master, err = dupAndClose(master)
	if err != nil {
		return nil, err
	}
	fd := tty.Fd()
	err = errors.Join(setSize(int(fd), spec.Cols, spec.Rows), setUTF8(int(fd)))
	if err == nil {
		args := append([]string{h.binary, launcher.Command, spec.Path}, spec.Args...)
		pane.pid, err = syscall.ForkExec(runningBinary(h.binary), args, &syscall.ProcAttr{
			Dir:   spec.Dir,
			Env:   spec.Env,
			Files: []uintptr{fd, fd, fd},
			Sys:   &syscall.SysProcAttr{Setsid: true, Setctty: true},
		})
	}
	if err != nil {
		closeFDs(pane.master)
		return nil, fmt.Errorf("start %s in %s: %w", spec.Path, spec.Dir, err)
	}
	return pane, nil
}

func setSize(fd, cols, rows int) error {
	return unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Col: uint16(cols), Row: uint16(rows)})
}

// setUTF8 makes Backspace erase a whole character when the kernel edits the line.
func setUTF8(fd int) error {
	modes, err := unix.IoctlGetTermios(fd, getTermios)
	if err != nil {
		return err
	}
	modes.Iflag |= unix.IUTF8
	return unix.IoctlSetTermios(fd, setTermios, modes)
}
