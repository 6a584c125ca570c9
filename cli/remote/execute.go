package remote

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/creack/pty"
	"golang.org/x/term"

	"conduit/internal/api"
	"conduit/internal/rpc"
)

// hangUpTimeout is how long a command may outlive its link.
const hangUpTimeout = 3 * time.Second

// job is a command that the relay runs for a client.
type job struct {
	link *link
	cmd  *exec.Cmd
	// input and master are nil if it has no input, and no terminal.
	input  io.WriteCloser
	master *os.File
}

// execute runs this binary with the client's arguments, and hangs up on it if the
// link ends first.
func (r Relay) execute(l *link, inv invocation) error {
	if err := r.Permit(inv.Args); err != nil {
		return send(l, answer{Error: err.Error()})
	}
	j := &job{link: l}
	if err := send(l, answer{}); err != nil {
		return err
	}
	if err := j.start(inv, r.Here.Person); err != nil {
		return send(l, event{Stderr: fmt.Appendln(nil, "conduit: the relay cannot run the command:", err), Exit: new(1)})
	}
	exited := make(chan struct{})
	go j.forwardInput()
	go func() {
		defer l.Close()
		if j.master != nil {
			_, _ = io.Copy(j.stdout(), j.master) // it ends in EIO
		}
		_ = j.cmd.Wait() // its status is in ProcessState
		close(exited)
		_ = send(l, event{Exit: new(exitStatus(j.cmd.ProcessState))})
	}()
	<-l.closed

	_ = j.cmd.Process.Signal(syscall.SIGHUP) // most often it has ended already
	select {
	case <-exited:
	case <-time.After(hangUpTimeout):
		_ = j.cmd.Process.Kill()
	}
	return nil
}

func exitStatus(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}

func (j *job) stdout() io.Writer {
	return eventWriter{j.link, func(p []byte) event { return event{Stdout: p} }}
}

func (j *job) start(inv invocation, person rpc.Person) error {
	binary, err := os.Executable()
	if err != nil {
		return err
	}
	j.cmd = exec.Command(binary, inv.Args...)
	j.cmd.Env = append(os.Environ(), relayedVariable+"="+string(inv.Under), personEntry(person))
	j.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	j.cmd.Stdout, j.cmd.Stderr = j.stdout(), eventWriter{j.link, func(p []byte) event { return event{Stderr: p} }}
	if inv.Terminal != nil {
		tty, err := j.openTerminal(*inv.Terminal)
		if err != nil {
			return err
		}
		defer tty.Close()
	}
	switch {
	case j.input != nil:
	case inv.Input:
		j.input, err = j.cmd.StdinPipe()
		if err != nil {
			return err
		}
	default:
		// Reading this fails, where an empty input might be taken for the client's.
		unreadable, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		defer unreadable.Close()
		j.cmd.Stdin = unreadable
	}
	return j.cmd.Start()
}

func (j *job) openTerminal(like terminal) (tty *os.File, err error) {
	j.master, tty, err = pty.Open()
	if err != nil {
		return nil, err
	}
	j.cmd.Env = append(j.cmd.Env, "TERM="+like.Type)
	if like.TrueColor {
		j.cmd.Env = append(j.cmd.Env, "COLORTERM=truecolor")
	}
	j.cmd.Stdout = tty
	if like.Stderr {
		j.cmd.Stderr = tty
	}
	if like.Stdin {
		j.cmd.Stdin = tty
		j.input = j.master
		j.cmd.SysProcAttr.Setctty = true
	} else {
		_, err = term.MakeRaw(int(tty.Fd())) // the client's terminal still does its own newlines
	}
	return tty, errors.Join(err, j.resize(like.Size))
}

func (j *job) resize(size api.Size) error {
	return pty.Setsize(j.master, &pty.Winsize{Cols: uint16(size.Cols), Rows: uint16(size.Rows)})
}

// forwardInput passes the client's input, signals and resizes to the command. Errors are
// ignored: they mean that the command is ending, which its exit status reports.
func (j *job) forwardInput() {
	defer j.link.Close()
	for {
		e, err := receive[event](j.link)
		switch {
		case err != nil:
			return
		case e.Signal != 0:
			_ = j.cmd.Process.Signal(e.Signal)
		case e.Resize != nil && j.master != nil:
			_ = j.resize(*e.Resize)
		case j.input == nil:
		case e.EOF:
			_ = j.input.Close()
		default:
			_, _ = j.input.Write(e.Stdin)
		}
	}
}
