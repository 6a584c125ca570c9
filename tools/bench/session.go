package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// ready is what a pane's program prints when it waits for keys.
const ready = "Ω"

// scene is the panes of a session.
type scene struct {
	// panes are shell scripts. The first has the focus, and prints ready.
	panes       []string
	arrangement arrangement
}

// arrangement says which panes show. By default that is left to the subject.
type arrangement int

const (
	sideBySide arrangement = iota + 1
	tiled
	firstOnly
)

func (sc scene) showsAll() bool { return sc.arrangement == sideBySide || sc.arrangement == tiled }

// trial is a subject about to be measured.
type trial struct {
	subject
	// root holds the samples, and a directory for each session.
	root string
}

// session is a running subject, with its client attached to a terminal.
type session struct {
	trial
	*terminal
	dir string
	// firstFrame is how long the last client took to show its pane.
	firstFrame time.Duration
}

// inSession runs take in a session of its own.
func (t trial) inSession(sc scene, take func(*session) ([]float64, error)) (figures []float64, err error) {
	s := &session{trial: t}
	s.dir, err = os.MkdirTemp(t.root, "")
	if err != nil {
		return nil, err
	}
	for i, script := range sc.panes {
		if err := os.WriteFile(s.path("pane", i), []byte("#!/bin/sh\n"+script+"\n"), 0o700); err != nil {
			return nil, err
		}
	}
	defer func() { err = errors.Join(err, s.close()) }()
	if err := s.connect(t.start(sc)); err != nil {
		return nil, err
	}
	if err := s.checkGuards(); err != nil {
		return nil, err
	}
	return take(s)
}

func (s *session) path(name string, n int) string { return filepath.Join(s.dir, fmt.Sprint(name, n)) }

// connect replaces the client with one that the script starts.
func (s *session) connect(script string) error {
	if s.terminal != nil {
		s.hangUp()
	}
	start := time.Now()
	terminal, err := openTerminal(s.command(script))
	s.terminal = terminal
	if err != nil {
		return err
	}
	if err := s.await(ready); err != nil {
		return err
	}
	s.firstFrame = time.Since(start)
	_, err = s.drain(300 * time.Millisecond) // for the last queries
	s.emulator = nil
	return err
}

// command prepares a script with an environment that holds nothing of the caller's.
func (s *session) command(script string, args ...string) *exec.Cmd {
	cmd := exec.Command("sh", append([]string{"-ec", script, "sh"}, args...)...)
	cmd.Dir = s.dir
	cmd.Env = []string{
		marker(s.root), "MUX=" + s.program, "HOME=" + s.dir, "XDG_CACHE_HOME=" + s.root, "TMPDIR=" + s.dir,
		"CONDUIT_HOME=" + s.dir + "/conduit", "ZELLIJ_SOCKET_DIR=" + s.dir + "/zellij",
		"PATH=/usr/bin:/bin", "SHELL=/bin/sh", "TERM=xterm-256color", "COLORTERM=truecolor", "LANG=C.UTF-8",
	}
	return cmd
}

// output runs a script. The terminal is read meanwhile, or its client could stall.
func (s *session) output(script string, args ...string) (string, error) {
	var stdout, stderr strings.Builder
	cmd := s.command(script, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	ended := make(chan error, 1)
	go func() { ended <- cmd.Run() }()
	for s.terminal != nil && len(ended) == 0 {
		if _, err := s.drain(10 * time.Millisecond); err != nil {
			break // stopping the subject ends its client
		}
	}
	if err := <-ended; err != nil {
		return "", fmt.Errorf("%s: %w: %s", script, err, stderr.String())
	}
	return stdout.String(), nil
}

// until reads the terminal until done reports true.
func (s *session) until(what string, done func() bool) error {
	for deadline := time.Now().Add(waitTimeout); !done(); {
		if time.Now().After(deadline) {
			return fmt.Errorf("waited %v for %s", waitTimeout, what)
		}
		if _, err := s.drain(20 * time.Millisecond); err != nil {
			return err
		}
	}
	return nil
}

// close leaves no process that would disturb the next session.
func (s *session) close() error {
	_, err := s.output(s.stop)
	if s.terminal != nil {
		s.hangUp()
	}
	killAll(s.root)
	return err
}
