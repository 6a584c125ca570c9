package console

import (
	"context"
	"fmt"
	"io"
	"os"
	"syscall"

	uv "github.com/charmbracelet/ultraviolet"
)

// Closed is the last event of a terminal that can no longer be read.
type Closed struct{}

// Listen has the terminal's keys and other events delivered. It is read from each Enter
// to the next Leave, and so takes no key from a program that borrows it.
func (c *Console) Listen(deliver func(uv.Event)) { c.deliver = deliver }

// listen reads events until stop is called.
func (c *Console) listen() (stop func(), err error) {
	input, err := openInput(c.in)
	if err != nil {
		return nil, fmt.Errorf("reading the terminal: %w", err)
	}
	events := make(chan uv.Event)
	listening, cancel := context.WithCancel(context.Background())
	go func() {
		defer close(events)
		defer input.Close()
		// However it ends, the terminal is gone unless it was stopped.
		_ = uv.NewTerminalReader(input, os.Getenv("TERM")).StreamEvents(context.Background(), events)
		if listening.Err() == nil {
			events <- Closed{}
		}
	}()
	go func() {
		for event := range events {
			c.deliver(event)
		}
	}()
	return func() { cancel(); input.Cancel() }, nil
}

// cancellable is a terminal whose pending read can be called off.
type cancellable interface {
	io.ReadCloser
	Cancel() bool
}

// openInput opens the terminal afresh where the system allows it, so that Go's poller
// can wait for it. Ultraviolet's reader waits on a thread of its own, and each key
// must then wake a second one.
func openInput(in *os.File) (cancellable, error) {
	file, err := os.OpenFile(fmt.Sprint("/proc/self/fd/", in.Fd()), os.O_RDONLY|syscall.O_NOCTTY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return uv.NewCancelReader(&Input{File: in})
	}
	return polled{&Input{File: file}}, nil
}

type polled struct{ *Input }

func (p polled) Cancel() bool { return p.Close() == nil }
