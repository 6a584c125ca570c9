package rpc

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

const (
	echo    Method[string, string] = "echo"
	crash   Method[None, None]     = "crash"
	linger  Method[None, None]     = "linger"
	find    Method[string, None]   = "find"
	counted Notification[int]      = "count"
)

type testSession struct {
	counts    []int
	cancelled chan struct{}
}

func testMux() *Mux[*testSession] {
	mux := NewMux[*testSession]()
	Handle(mux, echo, func(_ *testSession, _ context.Context, text string) (string, error) { return text, nil })
	Handle(mux, crash, func(*testSession, context.Context, None) (None, error) { panic("boom") })
	Handle(mux, linger, func(s *testSession, ctx context.Context, _ None) (None, error) {
		<-ctx.Done()
		s.cancelled <- struct{}{}
		return None{}, ctx.Err()
	})
	Handle(mux, find, func(_ *testSession, _ context.Context, name string) (None, error) {
		return None{}, fmt.Errorf("look up: %w", Errorf(NotFound, "no %s", name))
	})
	Receive(mux, counted, func(s *testSession, n int) { s.counts = append(s.counts, n) })
	return mux
}

func serve(stream io.ReadWriteCloser) error {
	return serveSession(stream, &testSession{cancelled: make(chan struct{}, maxCalls)})
}

func serveSession(stream io.ReadWriteCloser, session *testSession) error {
	return testMux().Serve(context.Background(), NewConn(stream), func(context.Context, Hello) (*testSession, Welcome, error) {
		return session, Welcome{Version: "test"}, nil
	})
}

func connect(t *testing.T) (*Client, *testSession) {
	t.Helper()
	near, far := net.Pipe()
	session := &testSession{cancelled: make(chan struct{}, 1)}
	go func() { _ = serveSession(far, session) }()
	client, err := Connect(t.Context(), near, Hello{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = client.Close() })
	return client, session
}

func TestCallFailureKeepsTheConnection(t *testing.T) {
	client, _ := connect(t)
	if _, err := crash.Call(t.Context(), client, None{}); err == nil || !strings.Contains(err.Error(), "boom") {
		t.Errorf("a panic gave %v", err)
	}
	if _, err := Method[None, None]("later").Call(t.Context(), client, None{}); err == nil || !strings.Contains(err.Error(), "server restart") {
		t.Errorf("an unknown method gave %v", err)
	}
	if _, err := Method[int, None](echo).Call(t.Context(), client, 1); err == nil || !strings.Contains(err.Error(), "malformed") {
		t.Errorf("a wrong parameter gave %v", err)
	}
	if got, err := echo.Call(t.Context(), client, "still here"); got != "still here" {
		t.Errorf("then a good call gave %q, %v", got, err)
	}
}

func TestNotificationsKeepTheirOrder(t *testing.T) {
	client, session := connect(t)
	var want []int
	for n := 1; n <= 200; n++ {
		want = append(want, n)
		if err := counted.Send(client, n); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := echo.Call(t.Context(), client, "done"); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(session.counts, want) {
		t.Errorf("got %v", session.counts)
	}
}

func TestHangingUpCancelsACall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, session := connect(t)
		go func() {
			synctest.Wait()
			_ = client.Close()
		}()
		if _, err := linger.Call(t.Context(), client, None{}); !errors.Is(err, ErrLost) {
			t.Errorf("got %v", err)
		}
		<-session.cancelled
	})
}

func TestCallThatIsGivenUpOnIsCancelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, session := connect(t)
		for range maxCalls + 1 {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			_, err := linger.Call(ctx, client, None{})
			cancel()
			if !errors.Is(err, context.DeadlineExceeded) {
				t.Fatalf("got %v", err)
			}
			<-session.cancelled
		}
		if got, err := echo.Call(t.Context(), client, "still here"); got != "still here" {
			t.Errorf("the connection then gave %q, %v", got, err)
		}
	})
}

func TestErrorKeepsItsCodeAndWording(t *testing.T) {
	client, _ := connect(t)
	_, err := find.Call(t.Context(), client, "bob")
	if !IsRefusal(err) || CodeOf(err) != NotFound || err.Error() != "look up: no bob" {
		t.Errorf("got %v with the code %q", err, CodeOf(err))
	}
	_, err = Method[None, None]("newer").Call(t.Context(), client, None{})
	if CodeOf(err) != UnknownMethod {
		t.Errorf("got %v with the code %q", err, CodeOf(err))
	}
}

func TestSilentServerIsGivenUpOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		go func() { _, _ = io.Copy(io.Discard, far) }()
		if _, err := Connect(t.Context(), near, Hello{}); err == nil || !strings.Contains(err.Error(), "does not answer") {
			t.Errorf("got %v", err)
		}
	})
}

func TestAnotherProtocolIsRefusedWithTheFix(t *testing.T) {
	near, far := net.Pipe()
	go func() { _ = serve(far) }()
	_, _ = io.WriteString(near, `{"id":1,"name":"hello","body":{"protocol":99}}`+"\n")
	if reply, _ := bufio.NewReader(near).ReadString('\n'); !strings.Contains(reply, "protocol 99") {
		t.Errorf("got %s", reply)
	}
}

func TestLongPathMakesASocket(t *testing.T) {
	dir := filepath.Join(t.TempDir(), strings.Repeat("long", 40))
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	listener, err := Listen(filepath.Join(dir, "s"))
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	conn, err := Dial(filepath.Join(dir, "s"))
	if err != nil {
		t.Fatal(err)
	}
	_ = conn.Close()
}

type script struct {
	io.Reader
	io.Writer
}

func (script) Close() error { return nil }

// FuzzServe looks for bytes that hang the server or get past its recovery.
func FuzzServe(f *testing.F) {
	const hello = `{"id":1,"name":"hello","body":{"protocol":1}}` + "\n"
	for _, seed := range []string{
		"", "\x00\xff\n", hello + `{"id":2,"name":"echo","body":"x"}`, hello + `{"name":"count","body":[]}` + "\n{",
		hello + strings.Repeat(`{"id":2,"name":"linger"}`+"\n", maxCalls+2), hello + strings.Repeat("[", 20000),
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		if err := serve(script{bytes.NewReader(input), io.Discard}); err != nil && strings.Contains(err.Error(), "internal error") {
			t.Error(err)
		}
	})
}
