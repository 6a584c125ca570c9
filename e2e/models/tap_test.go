//go:build models && linux

package models

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"conduit/e2e/harness"
)

// tap stands between Conduit and llama-server. It bounds each reply's tokens, changes nothing
// else, and keeps what passes.
type tap struct {
	mu        sync.Mutex
	exchanges []*exchange
}

type exchange struct {
	request string
	status  int
	reply   []byte
}

func (e exchange) cutOff() bool {
	return bytes.Contains(e.reply, []byte(`"finish_reason":"length"`)) || bytes.Contains(e.reply, []byte(`"stop_reason":"max_tokens"`))
}

func (e exchange) calls(tool string) bool {
	return !e.cutOff() && bytes.Contains(e.reply, []byte(`"name":"`+tool+`"`))
}

// text is what the model said in a Chat Completions stream.
func (e exchange) text() string {
	var text strings.Builder
	for line := range bytes.Lines(e.reply) {
		var chunk struct {
			Choices []struct{ Delta struct{ Content string } }
		}
		if json.Unmarshal(bytes.TrimPrefix(line, []byte("data:")), &chunk) == nil && len(chunk.Choices) > 0 {
			text.WriteString(chunk.Choices[0].Delta.Content)
		}
	}
	return text.String()
}

// onLlama makes a sandbox whose one provider is llama-server, in the protocol of the given kind.
func onLlama(t *testing.T, kind string, maxTokens int) (*harness.Sandbox, *tap) {
	t.Helper()
	s := harness.Alone(t)
	llama := &url.URL{Scheme: "http", Host: "127.0.0.1:" + llamaPort}
	waitHealthy(s, llama.String()+"/health")
	p := &tap{}
	proxy := httputil.NewSingleHostReverseProxy(llama)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var fields map[string]json.RawMessage
		if err := json.NewDecoder(r.Body).Decode(&fields); err != nil {
			t.Errorf("the request is not JSON: %v", err)
			return
		}
		fields["max_tokens"] = json.RawMessage(strconv.Itoa(maxTokens))
		body, _ := json.Marshal(fields)
		r.Body = io.NopCloser(bytes.NewReader(body))
		r.ContentLength = int64(len(body))
		proxy.ServeHTTP(tappedWriter{w, p, p.begin(string(body))}, r)
	}))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.Write(s.Paths().ConfigFile(), fmt.Sprintf("[models]\ntimeout = '10m'\n[supervisor]\nquiet = '100ms'\n"+
		"[[providers]]\nkind = %q\nbase_url = '%s/v1'\nmodels = ['smollm2']\n", kind, server.URL))
	return s, p
}

func (p *tap) begin(request string) *exchange {
	p.mu.Lock()
	defer p.mu.Unlock()
	e := &exchange{request: request}
	p.exchanges = append(p.exchanges, e)
	return e
}

// accepted returns the exchanges that the server has answered, and fails if it refused one.
func (p *tap) accepted(t *testing.T) (answered []exchange) {
	t.Helper()
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, e := range p.exchanges {
		if e.status == http.StatusOK {
			answered = append(answered, *e)
			t.Logf("the model said %q (cut off: %v)", e.text(), e.cutOff())
		} else if e.status != 0 {
			t.Fatalf("the server refused %s\nwith %d: %s", e.request, e.status, e.reply)
		}
	}
	if answered == nil {
		t.Fatal("the server answered nothing")
	}
	return answered
}

// hasCalled reports whether a finished reply has called the tool.
func (p *tap) hasCalled(tool string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.ContainsFunc(p.exchanges, func(e *exchange) bool { return e.calls(tool) && bytes.Contains(e.reply, []byte("[DONE]")) })
}

func anyCalls(exchanges []exchange, tool string) bool {
	return slices.ContainsFunc(exchanges, func(e exchange) bool { return e.calls(tool) })
}

type tappedWriter struct {
	http.ResponseWriter
	tap      *tap
	exchange *exchange
}

func (w tappedWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w tappedWriter) WriteHeader(status int) {
	w.tap.mu.Lock()
	w.exchange.status = status
	w.tap.mu.Unlock()
	w.ResponseWriter.WriteHeader(status)
}

func (w tappedWriter) Write(data []byte) (int, error) {
	w.tap.mu.Lock()
	w.exchange.reply = append(w.exchange.reply, data...)
	w.tap.mu.Unlock()
	return w.ResponseWriter.Write(data)
}
