package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"golang.org/x/term"

	"conduit/internal/api"
)

// Input is how much of standard input a command takes. What it does not take is
// left for the next program, as in a loop over lines.
type Input int

// The kinds of Input.
const (
	NoInput Input = iota
	// Keyboard takes it only if input and output are a terminal.
	Keyboard
	AnyInput
)

// Run runs conduit on the machine with this process's standard streams and
// signals, and returns its exit status.
func (m *Machine) Run(ctx context.Context, args []string, input Input) (status int, err error) {
	inv := invocation{Args: args, Under: m.Under, Terminal: describeTerminal(input)}
	typed := inv.Terminal != nil && inv.Terminal.Stdin
	inv.Input = typed || input == AnyInput

	first := m.claimFirst()
	l, warnings, err := m.open(ctx, first, request{Command: &inv})
	if err != nil {
		return 0, err
	}
	defer l.Close()
	if first {
		m.warn(warnings)
	}
	if typed {
		cooked, err := term.MakeRaw(syscall.Stdin)
		if err != nil {
			return 0, err
		}
		defer func() { _ = term.Restore(syscall.Stdin, cooked) }() // it fails only if the terminal has gone
	}
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGWINCH)
	defer signal.Stop(signals)
	go passSignals(l, signals)
	if inv.Input {
		go passInput(l)
	}
	return m.passOutput(l)
}

func describeTerminal(input Input) *terminal {
	if !term.IsTerminal(syscall.Stdout) {
		return nil
	}
	return &terminal{
		Type: os.Getenv("TERM"), TrueColor: slices.Contains([]string{"truecolor", "24bit"}, os.Getenv("COLORTERM")),
		Size:  terminalSize(),
		Stdin: input != NoInput && term.IsTerminal(syscall.Stdin), Stderr: term.IsTerminal(syscall.Stderr),
	}
}

func terminalSize() (size api.Size) {
	size.Cols, size.Rows, _ = term.GetSize(syscall.Stdout) // zero means unknown
	return size
}

// passSignals gives up the link at the second signal to stop, in case the first
// could not get through.
func passSignals(l *link, signals <-chan os.Signal) {
	for stopping := false; ; {
		var e event
		select {
		case <-l.closed:
			return
		case received := <-signals:
			e.Signal, _ = received.(syscall.Signal)
		}
		switch {
		case e.Signal == syscall.SIGWINCH:
			e = event{Resize: new(terminalSize())}
		case stopping:
			l.close()
		default:
			stopping = true
		}
		go func() { _ = send(l, e) }() // a full link must not hold up the second
	}
}

// passInput sends standard input. If reading fails it kills the command, which would
// otherwise take the partial input for the whole.
func passInput(l *link) {
	_, err := io.Copy(eventWriter{l, func(p []byte) event { return event{Stdin: p} }}, os.Stdin)
	if failure, ok := errors.AsType[*os.PathError](err); err == nil {
		_ = send(l, event{EOF: true})
	} else if ok && failure.Path == os.Stdin.Name() {
		fmt.Fprintln(os.Stderr, "conduit:", err)
		_ = send(l, event{Signal: syscall.SIGKILL})
	}
}

func (m *Machine) passOutput(l *link) (status int, err error) {
	for {
		e, err := receive[event](l)
		if err != nil {
			return 0, fmt.Errorf("%w; the command may or may not have been carried out", m.lostError())
		}
		if err := errors.Join(write(os.Stdout, e.Stdout), write(os.Stderr, e.Stderr)); err != nil {
			return 0, err
		}
		if e.Exit != nil {
			return *e.Exit, nil
		}
	}
}

func write(to io.Writer, p []byte) (err error) {
	if len(p) > 0 {
		_, err = to.Write(p)
	}
	return err
}
