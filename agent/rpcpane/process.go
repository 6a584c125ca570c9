package rpcpane

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	tea "charm.land/bubbletea/v2"
)

const (
	// maxLine is generous, since one event may repeat a whole conversation.
	maxLine = 256 << 20
	// stopTimeout is how long a stopped agent has to end before it is killed.
	stopTimeout = 2 * time.Second
)

// What a process posts, besides events. An exit comes last.
type (
	// strayLine is from stderr, or is stdout that is no event.
	strayLine string
	exitMsg   struct{ code int }
)

// launchCommand puts the gate extension in place, and returns what to run.
func launchCommand(o Options, conversation string) ([]string, error) {
	extension := filepath.Join(o.Scratch, "conduit-gate.js")
	err := os.MkdirAll(o.Scratch, 0o700)
	if err == nil {
		err = os.WriteFile(extension, gateExtension, 0o600)
	}
	if err != nil {
		return nil, fmt.Errorf("write the gate extension: %w", err)
	}
	// Of a repeated flag the last one counts, so ours follow the person's.
	flags, words := o.Command, []string(nil)
	if i := slices.Index(o.Command, "--"); i > 0 {
		flags, words = o.Command[:i], o.Command[i:]
	}
	command := slices.Concat(flags, []string{"--mode", "rpc", "-e", extension})
	if conversation == "" {
		return append(command, words...), nil
	}
	for _, first := range []string{"--fork", "--session-id"} {
		if i := slices.Index(command, first); i > 0 {
			command = slices.Delete(command, i, i+2) // the first run made the session, so resume it
		}
	}
	return append(command, "--session", conversation), nil
}

// process is a running agent. Only wait blocks.
type process struct {
	stdin  io.WriteCloser
	writes jobQueue
	cancel context.CancelFunc
	code   int
	done   chan struct{}
}

func start(ctx context.Context, command []string, post func(tea.Msg)) (*process, error) {
	ctx, cancel := context.WithCancel(ctx)
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = stopTimeout
	stdout := &lineWriter{limit: maxLine, onLine: func(line []byte) { post(decode(line)) }}
	stderr := &lineWriter{limit: maxStray, onLine: func(line []byte) { post(strayLine(line)) }}
	cmd.Stdout, cmd.Stderr = stdout, stderr
	stdin, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		cancel()
		return nil, fmt.Errorf("start the agent: %w", err)
	}
	p := &process{stdin: stdin, cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(p.done)
		_ = cmd.Wait() // ProcessState has the exit status
		stdout.flush()
		stderr.flush()
		p.code = cmd.ProcessState.ExitCode()
		if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
			p.code = 128 + int(status.Signal())
		}
		post(exitMsg{p.code})
	}()
	return p, nil
}

// write ignores errors: a write fails only after the agent has exited, and exitMsg
// reports that.
func (p *process) write(lines []byte) { p.writes.do(func() { _, _ = p.stdin.Write(lines) }) }

func (p *process) closeInput() { p.writes.do(func() { p.stdin.Close() }) }

func (p *process) stop() { p.cancel() }

func (p *process) wait() (code int) {
	<-p.done
	return p.code
}

// lineWriter hands on what is written a line at a time, each cut to the limit.
type lineWriter struct {
	limit  int
	onLine func(line []byte)
	line   []byte
}

func (w *lineWriter) Write(data []byte) (int, error) {
	for piece := range bytes.Lines(data) {
		w.line = append(w.line, piece[:min(len(piece), w.limit-len(w.line))]...)
		if piece[len(piece)-1] == '\n' {
			w.flush()
		}
	}
	return len(data), nil
}

func (w *lineWriter) flush() {
	if line := bytes.TrimRight(w.line, "\r\n"); len(line) > 0 {
		w.onLine(line)
	}
	w.line = nil
}

// jobQueue runs jobs in the background, in the order in which they are given.
type jobQueue struct{ last <-chan struct{} }

// do runs a job after the earlier ones, and before the later ones.
func (s *jobQueue) do(job func()) {
	done := make(chan struct{})
	s.after(func() {
		defer close(done)
		job()
	})
	s.last = done
}

// after runs a job after the earlier ones. Later jobs do not wait for it.
func (s *jobQueue) after(job func()) {
	earlier := s.last
	go func() {
		if earlier != nil {
			<-earlier
		}
		job()
	}()
}
