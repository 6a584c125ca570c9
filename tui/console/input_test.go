package console

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync"
	"testing"
	"time"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

func TestInputWaitsOnlyForUnfinishedSequences(t *testing.T) {
	for read, want := range map[string]bool{
		"": false, "a": false, "日": false, "\x1b": false, "ab\x1b": false, "\x1b[": false, "\x1b[A\x1b": false,
		"\x1b[<0;1;1M": false, "\x1b[200~a\x1b[201~\x1b": false, "\x97": false,
		"\x1bP": false, "\x1b]11;rgb:0/0/0\a": false, "\x1bP>|foot\x1b\\": false,
		"\x1b]1": true, "\x1b]11;rgb:0/0/0\x1b": true, "\x1bP>|fo": true,
		"\xe6": true, "a\xe6\x97": true, "\x1b[1;": true, "\x1b[<": true, "\x1b[<0;1;1M\x1b": true, "\x1b[200~a\x1b[": true,
	} {
		var in Input
		in.followPaste([]byte(read))
		if in.waitForRest([]byte(read)) > 0 != want {
			t.Errorf("%q is unfinished: %t", read, !want)
		}
	}
}

func TestInputDropsHalfAMouseReportOnClose(t *testing.T) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	if _, err := w.WriteString("\x1b[<35;7"); err != nil {
		t.Fatal(err)
	}
	ended := make(chan error)
	go func() {
		_, err := (&Input{File: r}).Read(make([]byte, 4096))
		ended <- err
	}()
	conn, err := r.SyscallConn()
	for unread := 1; err == nil && unread != 0; runtime.Gosched() {
		err = conn.Control(func(fd uintptr) {
			unread, _ = unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 0)
		})
	}
	if err := errors.Join(err, r.Close()); err != nil {
		t.Fatal(err)
	}
	// The bytes of a read that fails are dropped.
	if <-ended == nil {
		t.Error("half a report was read as if it were whole")
	}
}

// keysOf sends the parts 150 ms apart to a console that has just asked its questions, and
// returns the names of the keys that it delivers.
func keysOf(parts ...string) (keys string, err error) {
	master, tty, err := pty.Open()
	if err != nil {
		return "", err
	}
	defer master.Close()
	defer tty.Close()
	events := make(chan uv.Event, 256)
	c := New(tty, tty, false)
	c.Listen(func(event uv.Event) { events <- event })
	if err := c.Enter(); err != nil {
		return "", err
	}
	defer c.Leave()
	for _, part := range append(parts, "\r") {
		if _, err := master.WriteString(part); err != nil {
			return "", err
		}
		time.Sleep(150 * time.Millisecond) // the gap is what is tested
	}
	for event := range events {
		if key, pressed := event.(uv.KeyPressEvent); pressed && key.Code == uv.KeyEnter {
			break
		} else if pressed {
			keys += fmt.Sprint(key, " ")
		}
	}
	return keys, nil
}

func TestInputConsumesAReplyThatIsCutAtAnyByte(t *testing.T) {
	for _, reply := range []string{
		"\x1b[?64;1;2;6;9;15;16;17;18;21;22;28;29c", "\x1b[?69;1$y", "\x1bP>|WezTerm 20240203-110809-5046fc22\x1b\\",
		"\x1b]11;rgb:ffff/ffff/ffff\x1b\\", "\x1b]10;rgb:0000/0000/0000\a",
	} {
		var cuts sync.WaitGroup
		for cut := 1; cut < len(reply); cut++ {
			cuts.Go(func() {
				if keys, err := keysOf("a"+reply[:cut], reply[cut:]+"b"); keys != "a b " || err != nil {
					t.Errorf("%q, cut at %d, typed %q: %v", reply, cut, keys, err)
				}
			})
		}
		cuts.Wait()
	}
}

func TestInputKeepsEscAKeyWhileAReplyIsExpected(t *testing.T) {
	if keys, err := keysOf("\x1b", "j", "\x1b", "\x1b[?62c", "\x1bk"); keys != "esc j esc alt+k " || err != nil {
		t.Errorf("typed %q: %v", keys, err)
	}
}
