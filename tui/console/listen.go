package console

import (
	"context"
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"syscall"
	"time"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
)

// Closed is the last event of a terminal that can no longer be read.
type Closed struct{}

// Burst comes before keys that arrived all at once, as a paste without brackets does.
type Burst struct{}

// BurstOver comes before the next input that is not part of a Burst.
type BurstOver struct{}

// Listen has the terminal's keys and other events delivered. It is read from each Enter
// to the next Leave, and so takes no key from a program that borrows it.
func (c *Console) Listen(deliver func(uv.Event)) { c.deliver = deliver }

// listen reads events until stop is called.
func (c *Console) listen() (stop func(), err error) {
	// Enter's questions end with a probe that the pacer does not count.
	var greeted atomic.Bool
	greetBy := time.Now().Add(answerTimeout)
	expectsReply := func() bool {
		now := time.Now()
		return !greeted.Load() && now.Before(greetBy) || now.Before(c.pacer.waitUntil(1))
	}
	events := make(chan uv.Event)
	input, err := openInput(&Input{File: c.in, expectsReply: expectsReply, report: func(e uv.Event) { events <- e }})
	if err != nil {
		return nil, fmt.Errorf("reading the terminal: %w", err)
	}
	// Answers are still read while the interface, which waits for them in Leave, takes no keys.
	waiting := make(chan uv.Event, 64)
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
		defer close(waiting)
		var layout keyLayout
		for event := range events {
			switch e := event.(type) {
			case uv.KeyPressEvent:
				event = layout.withBase(e)
			case uv.PrimaryDeviceAttributesEvent:
				greeted.Store(true)
			}
			if event = c.intercept(event); event != nil {
				waiting <- event
			}
		}
	}()
	go func() {
		for event := range waiting {
			c.deliver(event)
		}
	}()
	return func() { cancel(); input.Cancel() }, nil
}

// intercept takes the answers to the console's own questions, and returns what to deliver, or nil.
func (c *Console) intercept(event uv.Event) uv.Event {
	switch e := event.(type) {
	case uv.PrimaryDeviceAttributesEvent:
		drained := c.pacer.receive()
		if drained {
			return Drained{}
		}
		return nil
	case uv.ModeReportEvent:
		if e.Mode == ansi.ModeLeftRightMargin {
			c.margins.Store(e.Value.IsSet())
			return nil
		}
	}
	return event
}

// cancellable is a terminal whose pending read can be called off.
type cancellable interface {
	io.ReadCloser
	Cancel() bool
}

// openInput opens the terminal afresh where the system allows it, so that Go's poller
// can wait for it. Ultraviolet's reader waits on a thread of its own, and each key
// must then wake a second one.
func openInput(in *Input) (cancellable, error) {
	file, err := os.OpenFile(fmt.Sprint("/proc/self/fd/", in.Fd()), os.O_RDONLY|syscall.O_NOCTTY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return uv.NewCancelReader(in)
	}
	in.File = file
	return polled{in}, nil
}

type polled struct{ *Input }

func (p polled) Cancel() bool { return p.Close() == nil }
