package remote

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"strings"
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
	if first {
		var stop context.CancelFunc
		ctx, stop = untilSignal(ctx)
		defer stop()
	}
	c, relay, err := m.startRelay(ctx, first)
	if err != nil {
		return nil, nil, err
	}
	defer context.AfterFunc(ctx, c.end)()

	warnings, err = m.compare(relay)
	if err != nil {
		c.end()
		return nil, nil, err
	}
	l = c.link()
	err = m.ask(l, r)
	if err != nil {
		c.end()
	}
	return l, warnings, err
}

// compare refuses a relay of another protocol, and warns of one of another version.
func (m *Machine) compare(relay announcement) (warnings []string, err error) {
	switch {
	case relay.Protocol != rpc.Protocol:
		return nil, fmt.Errorf("%s has Conduit %s, which speaks protocol %d, and this is %s, with protocol %d; %s",
			m.Host.Name, textfmt.VisibleLine(relay.Version), relay.Protocol, m.Version, rpc.Protocol, m.upgradeHint())
	case relay.Version != m.Version:
		return []string{fmt.Sprintf("%s has Conduit %s, and this is %s; %s",
			m.Host.Name, textfmt.VisibleLine(relay.Version), m.Version, m.upgradeHint())}, nil
	}
	return nil, nil
}

func untilSignal(ctx context.Context) (context.Context, context.CancelFunc) {
	return signal.NotifyContext(ctx, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
}

// startRelay first asks for a plain `conduit relay`, which is all that a forced command may
// accept. Only if that is not found does it have a shell look under the home directory.
func (m *Machine) startRelay(ctx context.Context, interactive bool) (c *transport, relay announcement, err error) {
	greets := func(line []byte) bool {
		text, found := bytes.CutPrefix(line, []byte(marker))
		return found && json.Unmarshal(text, &relay) == nil
	}
	c, err = m.start(ctx, program{words: []string{m.binary(), RelayCommand}, greets: greets}, interactive)
	path, underHome := strings.CutPrefix(cmp.Or(m.Host.Binary, HomeBinary), "~/")
	if !errors.Is(err, ErrNotInstalled) || !underHome {
		return c, relay, err
	}
	c, inHome := m.start(ctx, shell(fmt.Sprintf("exec \"$HOME\"/'%s' %s\n", path, RelayCommand), greets), interactive)
	if inHome != nil && ctx.Err() == nil {
		return nil, relay, err
	}
	return c, relay, inHome
}

// start returns a transport whose program has greeted.
func (m *Machine) start(ctx context.Context, p program, interactive bool) (*transport, error) {
	var tty *console
	if interactive {
		tty = openConsole()
	}
	if tty != nil {
		defer tty.file.Close()
	}
	c, err := m.launch(p, tty != nil)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, c.end)()

	err = m.await(c, p, tty)
	if err == nil && ctx.Err() == nil {
		return c, nil
	}
	c.end()
	if tty != nil {
		tty.restore()
	}
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		return nil, fmt.Errorf("interrupted while connecting to %s", m.Host.Name)
	case ctx.Err() != nil, errors.Is(err, os.ErrDeadlineExceeded):
		return nil, m.noAnswerError(c.recentOutput())
	}
	return nil, m.diagnose(c.cmd.ProcessState.ExitCode(), c.recentOutput(), err)
}

// await gives a person at tty, if there is one, time to answer the transport's questions.
func (m *Machine) await(c *transport, p program, tty *console) error {
	if tty == nil {
		return c.awaitLine(p.greets, answerTimeout)
	}
	slow := time.AfterFunc(answerTimeout, func() {
		if !tty.changed() {
			m.Warn(m.noAnswerError(c.recentOutput()).Error() + "; still waiting, and Ctrl-C gives up")
		}
	})
	defer slow.Stop()
	return c.awaitLine(p.greets, promptTimeout)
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
