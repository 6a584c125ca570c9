package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/creack/pty"

	"conduit/vterm"
)

const (
	cols, rows  = 200, 50
	waitTimeout = 30 * time.Second
)

// terminal is the person's end of a client's PTY.
type terminal struct {
	client *exec.Cmd
	tty    *os.File
	// emulator answers the client's queries. It is nil once measuring begins, so
	// that the terminal itself takes no time.
	emulator *vterm.Terminal
	// onRead, if set, is given all that is read.
	onRead func([]byte)
	// bytesPerSecond, if set, is how fast it reads.
	bytesPerSecond int
	// tail is the end of the last read, which may be the start of a question.
	tail   []byte
	buffer [64 << 10]byte
}

func openTerminal(client *exec.Cmd) (*terminal, error) {
	master, err := pty.StartWithSize(client, &pty.Winsize{Cols: cols, Rows: rows})
	if err != nil {
		return nil, err
	}
	defer master.Close()
	// Reads take deadlines only on a file that was non-blocking when it was wrapped.
	fd, err := syscall.Dup(int(master.Fd()))
	if err != nil {
		return nil, err
	}
	syscall.CloseOnExec(fd)
	if err := syscall.SetNonblock(fd, true); err != nil {
		return nil, errors.Join(err, syscall.Close(fd))
	}
	t := &terminal{client: client, tty: os.NewFile(uintptr(fd), "terminal"), emulator: vterm.New(cols, rows)}
	// A client that has gone is noticed by the next read.
	t.emulator.SetHandler(vterm.Handler{Reply: func(reply []byte) { _, _ = t.tty.Write(reply) }})
	return t, nil
}

func (t *terminal) read() ([]byte, error) {
	room := t.buffer[:]
	if t.bytesPerSecond > 0 {
		room = room[:t.bytesPerSecond/100]
	}
	n, err := t.tty.Read(room)
	if t.bytesPerSecond > 0 {
		time.Sleep(time.Duration(n) * time.Second / time.Duration(t.bytesPerSecond))
	}
	if t.emulator != nil {
		_, _ = t.emulator.Write(t.buffer[:n])
	} else {
		t.answerAttributes(t.buffer[:n])
	}
	if t.onRead != nil {
		t.onRead(t.buffer[:n])
	}
	return t.buffer[:n], err
}

// answerAttributes answers the one question that clients go on asking, as every terminal does.
func (t *terminal) answerAttributes(sent []byte) {
	const question = "\x1b[c"
	t.tail = append(t.tail, sent...)
	for range bytes.Count(t.tail, []byte(question)) {
		_, _ = t.tty.WriteString("\x1b[?62;22c") // a client that has gone is noticed by the next read
	}
	t.tail = append(t.tail[:0], t.tail[max(len(t.tail)-len(question)+1, 0):]...)
}

// await reads until the terminal has been sent the mark.
func (t *terminal) await(mark string) error {
	if err := t.tty.SetReadDeadline(time.Now().Add(waitTimeout)); err != nil {
		return err
	}
	var seen []byte
	for !bytes.Contains(seen, []byte(mark)) {
		more, err := t.read()
		if err != nil {
			return fmt.Errorf("wait for %q: %w%s", mark, err, t.screen())
		}
		seen = append(append(seen[:0], seen[max(len(seen)-len(mark), 0):]...), more...)
	}
	return nil
}

func (t *terminal) screen() string {
	if t.emulator == nil {
		return ""
	}
	return "; the screen:\n" + strings.TrimSpace(strings.Join(t.emulator.Text(false), "\n"))
}

// roundTrip types keys, and times the coming of the mark.
func (t *terminal) roundTrip(keys, mark string) (time.Duration, error) {
	start := time.Now()
	if _, err := t.tty.WriteString(keys); err != nil {
		return 0, err
	}
	err := t.await(mark)
	return time.Since(start), err
}

// drain reads for the whole span, and counts the bytes.
func (t *terminal) drain(span time.Duration) (total int, err error) {
	for err = t.tty.SetReadDeadline(time.Now().Add(span)); err == nil; {
		var more []byte
		more, err = t.read()
		total += len(more)
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return total, nil
	}
	return total, err
}

// hangUp ends the client as closing its window would.
func (t *terminal) hangUp() {
	_ = t.tty.Close()
	defer time.AfterFunc(2*time.Second, func() { _ = t.client.Process.Kill() }).Stop()
	_ = t.client.Wait() // after a hang-up, its status says nothing
}
