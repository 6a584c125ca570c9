package wire

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
)

const (
	echo    Method[string, string] = "echo"
	crash   Method[None, None]     = "crash"
	linger  Method[None, None]     = "linger"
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
	Receive(mux, counted, func(s *testSession, n int) { s.counts = append(s.counts, n) })
	return mux
}

func serve(stream io.ReadWriteCloser) error {
	return serveSession(stream, &testSession{cancelled: make(chan struct{}, maxCalls)})
}

func serveSession(stream io.ReadWriteCloser, session *testSession) error {
	return testMux().Serve(context.Background(), NewConn(stream), func(Hello) (*testSession, Welcome, error) {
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

func TestAFaultyCallCostsOnlyItself(t *testing.T) {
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

func TestASilentServerIsGivenUpOn(t *testing.T) {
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

func TestALongPathMakesASocket(t *testing.T) {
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

func FuzzApply(f *testing.F) {
	f.Add([]byte(`{"shape":{"size":{"rows":2}},"rows":[{"y":1,"head":9,"tail":-1,"text":"x"}]}`))
	f.Fuzz(func(t *testing.T, input []byte) {
		screen := Screen{Rows: []string{"one", "two"}}
		if frame, err := decode[Frame](input); err == nil {
			screen.Apply(frame)
		}
		if len(screen.Rows) > MaxSide {
			t.Errorf("%d rows", len(screen.Rows))
		}
	})
}

func TestFramesRebuildAnyScreen(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "a", "b", "é", "è", "日", "旦", "\x1b[1m", "🚀", "🚁"}
	var sent, shown Screen
	for range 3000 {
		next := Screen{Shape: Shape{Size: Size{9, 2 + random.IntN(20)/19}}, Cursor: Cursor{X: random.IntN(2)}}
		next.Rows = make([]string, next.Size.Rows)
		for y := range next.Rows {
			for range random.IntN(4) {
				next.Rows[y] += pieces[random.IntN(len(pieces))]
			}
		}
		frame, _ := sent.Diff(next)
		encoded, _ := json.Marshal(frame)
		frame, _ = decode[Frame](encoded)
		shown.Apply(frame)
		if sent = next; !slices.Equal(shown.Rows, next.Rows) || shown.Cursor != next.Cursor || shown.Shape != next.Shape {
			t.Fatalf("got %+v, want %+v", shown, next)
		}
		if _, changed := sent.Diff(next); changed {
			t.Fatal("an unchanged screen makes a frame")
		}
	}
}

func TestVisible(t *testing.T) {
	for text, want := range map[string]string{
		"plain é 日本\n":       "plain é 日本\n",
		"ls\r\x1b[Krm\x7f":   "ls␍␛[Krm␡",
		"a\u202eb\u200bc":    "a<U+202E>b<U+200B>c",
		"\u009b2J":           "<U+009B>2J",
		"r\u200dm\U000e0041": "r<U+200D>m<U+E0041>",
		"👩\u200d💻 ⚠\ufe0f":   "👩\u200d💻 ⚠\ufe0f",
		"\xff":               "\ufffd",
	} {
		if got := Visible(text); got != want {
			t.Errorf("Visible(%q) = %q, want %q", text, got, want)
		}
	}
}
