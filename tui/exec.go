package tui

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	tea "charm.land/bubbletea/v2"

	"conduit/tui/client"
)

// keySignals are those that keys send while the terminal is not raw.
var keySignals = []os.Signal{syscall.SIGINT, syscall.SIGQUIT}

// ExecProcess implements panel.Host.
func (m *model) ExecProcess(program *exec.Cmd, then func(error) tea.Cmd) tea.Cmd {
	m.voice.stop()
	return tea.Exec(externalProcess{m, program}, func(err error) tea.Msg {
		return client.Reply(func() tea.Cmd {
			m.size = m.console.Measure()
			return then(err)
		})
	})
}

// externalProcess is a tea.ExecCommand that gives the terminal to a program. The console
// stops reading keys meanwhile, and Bubble Tea runs it on the interface's goroutine.
type externalProcess struct {
	m       *model
	program *exec.Cmd
}

// SetStdin gives the program the terminal itself, which Bubble Tea does not have.
func (l externalProcess) SetStdin(io.Reader)    { l.program.Stdin = os.Stdin }
func (l externalProcess) SetStdout(w io.Writer) { l.program.Stdout = w }
func (l externalProcess) SetStderr(w io.Writer) { l.program.Stderr = w }

func (l externalProcess) Run() error {
	// Ctrl+C is then meant for the program. It is caught here, since an ignored
	// signal would be inherited.
	dropped := make(chan os.Signal, 1)
	signal.Notify(dropped, keySignals...)
	signal.Stop(l.m.interrupts)
	defer signal.Stop(dropped)
	defer signal.Notify(l.m.interrupts, keySignals...)

	l.m.console.Leave()
	return errors.Join(l.program.Run(), l.m.console.Enter())
}
