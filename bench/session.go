package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/creack/pty"
)

// paneProgram echoes from user space, as an agent does, not from the tty driver.
const paneProgram = "#!/bin/sh\nstty raw -echo opost\necho pane-ready\nexec cat\n"

const patience = 20 * time.Second

// session is a subject with its client attached to a terminal that we play.
type session struct {
	subject subject
	dir     string
	client  *exec.Cmd
	tty     *os.File
	buffer  [64 << 10]byte
}

func open(subject subject) (*session, error) {
	dir, err := os.MkdirTemp("", "bench")
	if err != nil {
		return nil, err
	}
	s := &session{subject: subject, dir: dir}
	if err := s.attach(); err != nil {
		return nil, errors.Join(err, s.close())
	}
	return s, nil
}

func (s *session) attach() error {
	if err := os.WriteFile(filepath.Join(s.dir, "pane"), []byte(paneProgram), 0o700); err != nil {
		return err
	}
	s.client = s.command(s.subject.attach)
	master, err := pty.StartWithSize(s.client, &pty.Winsize{Cols: 200, Rows: 50})
	if err != nil {
		return err
	}
	defer master.Close()
	// Reads take deadlines only on a file that was non-blocking when it was wrapped.
	fd, err := syscall.Dup(int(master.Fd()))
	if err != nil {
		return err
	}
	syscall.CloseOnExec(fd)
	if err := syscall.SetNonblock(fd, true); err != nil {
		return err
	}
	s.tty = os.NewFile(uintptr(fd), "terminal")
	if err := s.await("pane-ready"); err != nil {
		return err
	}
	_, err = s.drain(settling)
	return err
}

// command prepares a script with an environment that holds nothing of the caller's.
func (s *session) command(script string) *exec.Cmd {
	cmd := exec.Command("sh", "-c", script)
	cmd.Dir = s.dir
	cmd.Env = []string{
		s.marker(), "CONDUIT_HOME=" + s.dir + "/conduit", "PROGRAM=" + s.subject.program,
		"PATH=/usr/bin:/bin", "SHELL=/bin/sh", "TERM=xterm-256color", "COLORTERM=truecolor", "LANG=C.UTF-8",
	}
	return cmd
}

// marker is in the environment of every process of the session.
func (s *session) marker() string { return "HOME=" + s.dir }

// await reads until the terminal has been sent the text.
func (s *session) await(text string) error {
	if err := s.tty.SetReadDeadline(time.Now().Add(patience)); err != nil {
		return err
	}
	var seen []byte
	for !bytes.Contains(seen, []byte(text)) {
		n, err := s.tty.Read(s.buffer[:])
		if err != nil {
			return fmt.Errorf("wait for %q after %q: %w", text, seen[max(len(seen)-300, 0):], err)
		}
		seen = append(seen, s.buffer[:n]...)
	}
	return nil
}

// drain reads for the whole span, and counts the bytes.
func (s *session) drain(span time.Duration) (total int, err error) {
	for err = s.tty.SetReadDeadline(time.Now().Add(span)); err == nil; {
		var n int
		n, err = s.tty.Read(s.buffer[:])
		total += n
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return total, nil
	}
	return total, err
}

func (s *session) close() error {
	defer os.RemoveAll(s.dir)
	err := s.command(s.subject.stop).Run()
	if s.tty != nil {
		s.tty.Close()
		// The client ends by hang-up, so its status says nothing.
		_ = s.client.Wait()
	}
	return err
}
