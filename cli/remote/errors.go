package remote

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"conduit/internal/textfmt"
)

// The exit statuses of a shell that finds no such program, and of ssh's own failures.
const (
	statusNotFound = 127
	statusSSH      = 255
)

// notFound is how shells and container runtimes say that a program is missing.
var notFound = regexp.MustCompile(`(?i)not found|no such file|unknown command`)

// ErrNotInstalled means that the machine was reached, and has no Conduit.
var ErrNotInstalled = errors.New("not installed")

type notInstalledError struct{ machine *Machine }

func (e notInstalledError) Error() string {
	m := e.machine
	return fmt.Sprintf("%s has no %s, or not on the PATH of a non-interactive shell; to install it, run `%s`", m.Host.Name, m.binary(), m.addCommand())
}

func (notInstalledError) Unwrap() error { return ErrNotInstalled }

// addCommand is the command that prepares this machine.
func (m *Machine) addCommand() string {
	words := []string{"conduit", "host", "add", m.Host.Name}
	if m.Host.SSH != "" {
		words = append(words, "--ssh", m.Host.SSH)
	} else if m.Host.Via != "" {
		words = append(words, "--via", m.Host.Via)
	}
	return textfmt.VisibleLine(textfmt.ShellWords(words...))
}

func (m *Machine) upgradeHint() string {
	return fmt.Sprintf("to install the same release on both, run `%s --upgrade`", m.addCommand())
}

// diagnose names why a transport ended with no relay, from its status and what it said.
// It wraps none of that, so that no failure here reads as a server that has ended.
func (m *Machine) diagnose(status int, output string, failure error) error {
	name := m.Host.Name
	last := lastLine(output)
	switch {
	case errors.Is(failure, errLongPreamble):
		return fmt.Errorf("cannot reach %s: %s; check %s", name, failure.Error(), m.checkHint())
	case strings.Contains(last, strings.TrimPrefix(m.binary(), "~")) && notFound.MatchString(last):
		return notInstalledError{m}
	case m.Host.Via == "" && status == statusNotFound && strings.Contains(last, "ssh"):
		return fmt.Errorf("cannot reach %s: ssh is not installed here; install OpenSSH's client", name)
	case m.Host.Via == "" && status == statusSSH:
		return fmt.Errorf("ssh to %s failed: %s; check %s", name, strings.TrimSuffix(cmp.Or(last, "it gave no reason"), "."), m.checkHint())
	case last == "" && status == 0:
		last = "it ended without running the relay"
	}
	return fmt.Errorf("cannot reach %s: %s; check %s", name, cmp.Or(last, fmt.Sprint("exit status ", status)), m.checkHint())
}

func (m *Machine) noAnswerError(output string) error {
	output = lastLine(output)
	if output != "" {
		output = " after saying: " + output
	}
	return fmt.Errorf("%s does not answer%s; check %s", m.Host.Name, output, m.checkHint())
}

// checkHint is a command that tries the same way in.
func (m *Machine) checkHint() string {
	prefix := cmp.Or(strings.TrimSpace(m.Host.Via), "ssh "+m.destination())
	return textfmt.VisibleLine(fmt.Sprintf("that `%s %s version` works", prefix, m.binary()))
}

// trailer is a line with which kubectl or ssh follows the real reason.
var trailer = regexp.MustCompile(`^command terminated with exit code|onnection to \S+ closed\.$`)

func lastLine(text string) (last string) {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line != "" && (last == "" || !trailer.MatchString(line)) {
			last = line
		}
	}
	return textfmt.VisibleLine(last)
}
