package console

import (
	"errors"
	"os"
	"runtime"
	"testing"

	"golang.org/x/sys/unix"
)

func TestInputWaitsOnlyForUnfinishedSequences(t *testing.T) {
	for read, want := range map[string]bool{
		"": false, "a": false, "日": false, "\x1b": false, "ab\x1b": false, "\x1b[": false, "\x1b[A\x1b": false,
		"\x1b[<0;1;1M": false, "\x1b[200~a\x1b[201~\x1b": false, "\x97": false,
		"\xe6": true, "a\xe6\x97": true, "\x1b[1;": true, "\x1b[<": true, "\x1b[<0;1;1M\x1b": true, "\x1b[200~a\x1b[": true,
	} {
		var in Input
		in.followPaste([]byte(read))
		if in.unfinished([]byte(read)) != want {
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
