package remote

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"conduit/internal/rpc"
	"conduit/store/config"
)

func deflated(text string) []byte {
	var sent bytes.Buffer
	l := newLink(nil, &sent, 0)
	defer l.Close()
	_, _ = io.WriteString(l, text)
	return sent.Bytes()
}

func isClosed(l *link) bool {
	synctest.Wait()
	select {
	case <-l.closed:
		return true
	default:
		return false
	}
}

func TestLinkStaysOpenOnKeepalives(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fromClient, toRelay := io.Pipe()
		fromRelay, toClient := io.Pipe()
		defer toRelay.Close()
		defer toClient.Close()
		client, relay := newLink(fromRelay, toRelay, clientTimeout), newLink(fromClient, toClient, relayTimeout)
		defer client.Close()
		defer relay.Close()
		go func() { _, _ = io.Copy(relay, relay.Reader) }()
		time.AfterFunc(time.Hour, func() { _, _ = io.WriteString(client, "key\n") })
		if echo, err := client.ReadString('\n'); echo != "key\n" || isClosed(client) || isClosed(relay) {
			t.Errorf("after an hour: %q, %v", echo, err)
		}
	})
}

func TestLinkClosesOnlyOnSilence(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in, far := io.Pipe()
		l := newLink(in, io.Discard, clientTimeout)
		time.Sleep(time.Hour)
		if isClosed(l) {
			t.Fatal("a slow reader was taken for a dead link")
		}
		read := make(chan string)
		go func() {
			text, _ := io.ReadAll(l)
			read <- string(text)
		}()
		for _, b := range deflated("slow") {
			time.Sleep(clientTimeout - time.Second)
			_, _ = far.Write([]byte{b})
		}
		if isClosed(l) {
			t.Fatal("a slow link was taken for a dead one")
		}
		time.Sleep(clientTimeout)
		if !isClosed(l) {
			t.Fatal("silence went unnoticed")
		}
		_, _ = far.Write(deflated("too late"))
		if got := <-read; got != "slow" {
			t.Errorf("read %q", got)
		}
	})
}

func TestDialReportsNoServerOnlyIfTheRelaySaysSo(t *testing.T) {
	answering := func(answer string) string {
		file := filepath.Join(t.TempDir(), "relay")
		if err := os.WriteFile(file, append([]byte(marker+`{"protocol":1}`+"\n"), deflated(answer+"\n")...), 0o600); err != nil {
			t.Fatal(err)
		}
		return "cat " + file + "; cat >/dev/null; :"
	}
	for via, absent := range map[string]bool{
		answering(`{"no_server":true}`):                     true,
		answering(`{"fault":"no such file\nor directory"}`): false,
		answering("junk"):                                   false,
		"/no/such/file":                                     false,
		"echo 'ssh: Connection refused' >&2; exit 255; :":   false,
	} {
		m := &Machine{Host: config.Host{Name: "box", Via: via}}
		_, err := m.Dial(t.Context(), rpc.Hello{}, false)
		m.Close()
		if err == nil || strings.Contains(err.Error(), "\n") || errors.Is(err, fs.ErrNotExist) != absent || errors.Is(err, syscall.ECONNREFUSED) {
			t.Errorf("%s: %v", via, err)
		}
	}
}
