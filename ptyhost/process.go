package ptyhost

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// hangUpGrace is how long a program has to save its work before it is killed.
const hangUpGrace = 2 * time.Second

// Process is a pane's first process and its terminal, as the server holds them.
type Process struct {
	Spec Spec
	PID  int
	// Master is the terminal's other end. It supports deadlines.
	Master *os.File
	// Journal is a file that the holder keeps open for the next server.
	Journal *os.File

	link     *Link
	exited   chan struct{}
	exitCode int
}

func (p *Process) adopt(report packet) {
	p.Spec = report.Spec
	p.PID = report.PID
	_ = unix.SetNonblock(report.fds[0], true) // fails only on a closed descriptor
	p.Master = os.NewFile(uintptr(report.fds[0]), "pty")
}

// Exited is closed once the process has ended and the rest of its tree is killed.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// ExitCode may be read once Exited is closed.
func (p *Process) ExitCode() int { return p.exitCode }

// Tree is the process and its descendants. After the exit it is empty, since the
// number may be another's by then.
func (p *Process) Tree() Tree {
	select {
	case <-p.exited:
		return 0
	default:
		return Tree(p.PID)
	}
}

// Resize tells the program its new size.
func (p *Process) Resize(cols, rows int) error {
	return withFD(p.Master, func(fd int) error { return setSize(fd, cols, rows) })
}

// Foreground returns the process group that has the terminal, or 0.
func (p *Process) Foreground() (group int) {
	_ = withFD(p.Master, func(fd int) (err error) {
		group, err = unix.IoctlGetInt(fd, unix.TIOCGPGRP)
		return err
	})
	return group
}

// Stop sends SIGHUP to the whole tree, kills it if that is not enough, and waits. A
// frozen tree is killed at once, since waking it would let a held command run.
func (p *Process) Stop() error {
	if tree := p.Tree(); !tree.Frozen() {
		tree.signal(unix.SIGHUP)
		select {
		case <-p.exited:
			return nil
		case <-time.After(hangUpGrace):
		}
	}
	p.Tree().Kill()
	select {
	case <-p.exited:
		return nil
	case <-p.link.lost:
		return nil
	case <-time.After(hangUpGrace):
		return errors.New("it survives SIGKILL: it runs as another user, or waits on a device")
	}
}

// ReplaceJournal makes next the journal, in one step as a later server sees it.
func (p *Process) ReplaceJournal(next *os.File) error {
	if _, err := p.link.requestWithFile(next, packet{Op: opJournal, Spec: Spec{ID: p.Spec.ID}}); err != nil {
		return err
	}
	_ = p.Journal.Close()
	p.Journal = next
	return nil
}

// Release kills what still runs, and has the holder forget the pane.
func (p *Process) Release() error {
	return errors.Join(p.release(p.Spec.ID), p.Master.Close(), p.Journal.Close())
}

func (p *Process) release(id string) error {
	_, err := p.link.request(packet{Op: opRelease, Spec: Spec{ID: id}})
	return err
}

// Interrupt does what Ctrl-C would on a terminal that turns it into a signal, and
// reports whether this is one. The key itself would not do: the kernel handles
// it later, perhaps after a thaw.
func (p *Process) Interrupt() bool {
	group := p.Foreground()
	return p.hasMode(unix.ISIG) && group > 0 && unix.Kill(-group, unix.SIGINT) == nil
}

// EditsLines reports whether the kernel holds input back until Enter, and so
// cuts long lines short.
func (p *Process) EditsLines() bool { return p.hasMode(unix.ICANON) }

// Echoes reports whether the kernel shows what is typed.
func (p *Process) Echoes() bool { return p.hasMode(unix.ECHO) }

func (p *Process) hasMode(local termiosFlag) (set bool) {
	_ = withFD(p.Master, func(fd int) error {
		modes, err := unix.IoctlGetTermios(fd, getTermios)
		set = err == nil && modes.Lflag&local != 0
		return err
	})
	return set
}

// Redraw signals a change of size, on which full-screen programs draw afresh.
func (p *Process) Redraw() {
	if group := p.Foreground(); group > 0 {
		_ = unix.Kill(-group, unix.SIGWINCH) // it may have ended
	}
}
