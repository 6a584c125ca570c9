package harness

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"

	"conduit/vterm"
)

// TTY is a terminal with no tmux in between, for a test about the very bytes that
// conduit reads and writes. It answers no query.
type TTY struct {
	// Client is the conduit that runs in it.
	Client Process

	s      *Sandbox
	master *os.File
	close  func()

	mu      sync.Mutex
	screen  *vterm.Terminal
	written int
	observe func(screen string)
}

// TTY runs conduit with the arguments on a new pseudo-terminal.
func (s *Sandbox) TTY(cols, rows int, args ...string) *TTY {
	s.t.Helper()
	return s.TTYOf(cols, rows, s.Command("conduit", args...))
}

// TTYOf is TTY for any program.
func (s *Sandbox) TTYOf(cols, rows int, cmd *exec.Cmd) *TTY {
	s.t.Helper()
	master, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: uint16(cols), Rows: uint16(rows)})
	s.Check(err)
	t := &TTY{Client: Process(cmd.Process.Pid), s: s, master: master, screen: vterm.New(cols, rows)}
	var reading sync.WaitGroup
	reading.Go(t.read)
	t.close = sync.OnceFunc(func() {
		t.Client.Kill()
		_ = cmd.Wait() // it was killed
		reading.Wait()
		master.Close()
	})
	s.t.Cleanup(func() {
		if s.t.Failed() && t.Client.Alive() {
			s.t.Logf("terminal of %q:\n%s", cmd.Args[1:], t.Screen())
		}
		t.Close()
	})
	return t
}

func (t *TTY) read() {
	buffer := make([]byte, 64<<10)
	for {
		n, err := t.master.Read(buffer)
		if err != nil {
			return
		}
		t.mu.Lock()
		t.written += n
		for update := range bytes.SplitAfterSeq(buffer[:n], []byte(ansi.ResetModeSynchronizedOutput)) {
			_, _ = t.screen.Write(update) // it takes any bytes
			if t.observe != nil && !t.screen.Modes().Synchronizing {
				t.observe(t.text())
			}
		}
		t.mu.Unlock()
	}
}

// Close kills the client with SIGKILL, so it cannot clean up.
func (t *TTY) Close() { t.close() }

// Observe has fn called, on another goroutine, with each picture that a terminal
// with synchronized updates would show from now on. Close ends the calls.
func (t *TTY) Observe(fn func(screen string)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.observe = fn
}

// Written is the number of bytes that the client has sent to the terminal.
func (t *TTY) Written() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.written
}

// Screen returns the terminal's text.
func (t *TTY) Screen() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text()
}

func (t *TTY) text() string { return strings.Join(t.screen.Text(false), "\n") }

// WaitFor waits for a whole frame to show all the texts.
func (t *TTY) WaitFor(texts ...string) {
	t.s.t.Helper()
	t.s.Until(fmt.Sprintf("the terminal shows %q", texts), func() bool {
		t.mu.Lock()
		defer t.mu.Unlock()
		return !t.screen.Modes().Synchronizing && ContainsAll(t.text(), texts...)
	})
}

// Type sends exactly these bytes, in one write.
func (t *TTY) Type(text string) {
	t.s.t.Helper()
	_, err := t.master.WriteString(text)
	t.s.Check(err)
}

// Resize resizes the terminal.
func (t *TTY) Resize(cols, rows int) {
	t.s.t.Helper()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.screen.Resize(cols, rows)
	t.s.Check(pty.Setsize(t.master, &pty.Winsize{Cols: uint16(cols), Rows: uint16(rows)}))
}

// Styled returns the terminal's rows with their SGR and OSC 8 sequences.
func (t *TTY) Styled() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.Join(t.screen.StyledText(false), "\n")
}
