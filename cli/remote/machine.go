package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"conduit/internal/rpc"
	"conduit/internal/textfmt"
	"conduit/store/config"
)

const (
	// answerTimeout is how long a relay has to announce itself.
	answerTimeout = 10 * time.Second
	// promptTimeout takes its place while a person may be typing a password.
	promptTimeout = 2 * time.Minute
)

// Machine is another machine's Conduit. It is safe for concurrent use.
type Machine struct {
	Host config.Host
	// Version is this build's.
	Version string
	// Under is declared on every connection.
	Under rpc.CallerScope
	// Warn, if set, makes the first connection interactive: it may prompt on the terminal,
	// and its warnings go here. Later connections never touch the terminal.
	Warn func(string)

	tried atomic.Bool

	mu         sync.Mutex
	transports []*transport
	closed     bool
}

// noServerError alone among this package's errors is an fs.ErrNotExist.
type noServerError struct{ machine string }

func (e noServerError) Error() string {
	return fmt.Sprintf("no server is running on %s; `conduit --host %[1]s ls` starts one", e.machine)
}

func (noServerError) Unwrap() error { return fs.ErrNotExist }

// Dial greets the machine's server, which it starts if it may. The error is one
// line, and wraps fs.ErrNotExist only if the relay said that no server runs.
// Warnings that Warn did not get stay in the client's Server.Warnings.
func (m *Machine) Dial(ctx context.Context, hello rpc.Hello, start bool) (*rpc.Client, error) {
	first := m.claimFirst()
	l, warnings, err := m.open(ctx, first, request{Start: start})
	if err != nil {
		return nil, err
	}
	hello.Dir = ""
	hello.Env = nil
	hello.Under = m.Under
	client, err := rpc.Connect(ctx, l, hello)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", m.Host.Name, err)
	}
	client.Server.Warnings = append(warnings, client.Server.Warnings...)
	if first {
		m.warn(client.Server.Warnings)
		client.Server.Warnings = nil
	}
	return client, nil
}

// claimFirst returns true once: for the connection that may use the terminal.
func (m *Machine) claimFirst() bool { return m.Warn != nil && !m.tried.Swap(true) }

func (m *Machine) warn(warnings []string) {
	for _, warning := range warnings {
		m.Warn(warning)
	}
}

// Close ends every link, and returns once their processes have gone.
func (m *Machine) Close() {
	m.mu.Lock()
	m.closed = true
	transports := m.transports
	m.mu.Unlock()
	var all sync.WaitGroup
	for _, c := range transports {
		all.Go(c.end)
	}
	all.Wait()
}

// open returns a link whose relay has accepted the request.
func (m *Machine) open(ctx context.Context, first bool, r request) (l *link, warnings []string, err error) {
	if err := checkMayLeave(); err != nil {
		return nil, nil, err
	}
	var tty *console
	if first {
		var stop context.CancelFunc
		ctx, stop = signal.NotifyContext(ctx, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
		defer stop()
		tty = openConsole()
		if tty != nil {
			defer tty.file.Close()
		}
	}
	c, err := m.launch(tty != nil)
	if err != nil {
		return nil, nil, err
	}
	defer func() {
		if err != nil {
			c.end()
			if tty != nil {
				tty.restore()
			}
		}
	}()
	defer context.AfterFunc(ctx, c.end)()

	relay, err := m.await(c, tty)
	switch {
	case ctx.Err() != nil:
		return nil, nil, fmt.Errorf("interrupted while connecting to %s", m.Host.Name)
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, nil, m.noAnswerError(c.recentOutput())
	case err != nil:
		c.end()
		return nil, nil, m.diagnose(c.cmd.ProcessState.ExitCode(), c.recentOutput(), err)
	case relay.Protocol != rpc.Protocol:
		return nil, nil, fmt.Errorf("%s has Conduit %s, which speaks protocol %d, and this is %s, with protocol %d; install the same release on both",
			m.Host.Name, textfmt.VisibleLine(relay.Version), relay.Protocol, m.Version, rpc.Protocol)
	case relay.Version != m.Version:
		warnings = append(warnings, fmt.Sprintf("%s has Conduit %s, and this is %s; install the same release on both",
			m.Host.Name, textfmt.VisibleLine(relay.Version), m.Version))
	}
	l = c.link()
	return l, warnings, m.ask(l, r)
}

// await gives a person at tty, if there is one, time to answer the transport's questions.
func (m *Machine) await(c *transport, tty *console) (announcement, error) {
	if tty == nil {
		return c.awaitRelay(answerTimeout)
	}
	slow := time.AfterFunc(answerTimeout, func() {
		if !tty.changed() {
			m.Warn(m.noAnswerError(c.recentOutput()).Error() + "; still waiting, and Ctrl-C gives up")
		}
	})
	defer slow.Stop()
	return c.awaitRelay(promptTimeout)
}

func (m *Machine) ask(l *link, r request) error {
	if err := send(l, r); err != nil {
		return m.lostError()
	}
	reply, err := receive[answer](l)
	switch {
	case err != nil:
		return m.lostError()
	case reply.NoServer:
		return noServerError{m.Host.Name}
	case reply.Error != "":
		return fmt.Errorf("%s: %s", m.Host.Name, textfmt.VisibleLine(reply.Error))
	}
	return nil
}

func (m *Machine) lostError() error { return fmt.Errorf("lost the link to %s", m.Host.Name) }

func (m *Machine) binary() string { return cmp.Or(m.Host.Binary, "conduit") }

func (m *Machine) destination() string { return cmp.Or(m.Host.SSH, m.Host.Name) }
