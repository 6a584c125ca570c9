// Package llmtest is a scripted model on a loopback port, for tests. One server
// speaks Bedrock's Converse, Anthropic's Messages and OpenAI's Chat Completions,
// whole or streamed.
//
//	model := llmtest.New(t)
//	model.Script(llmtest.Use("list_agents", `{}`), llmtest.Say("All is well."))
//	client := model.Client(t, config.Anthropic)
//
// A test of the binary writes model.Config(kind) into config.toml instead, and for
// Bedrock also sets model.Env().
package llmtest

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"conduit/internal/llm"
	"conduit/store"
	"conduit/store/config"
)

// What every reply says that it used.
const (
	InputTokens  = 100
	OutputTokens = 10
)

// Call is a tool call. Input is JSON, or in a stream anything at all.
type Call struct{ Name, Input string }

// Reply is what the model does with one request.
type Reply struct {
	Text  string
	Calls []Call
	// Status, if set, refuses with Text as the message and Code as Bedrock's exception.
	Status int
	Code   string
	Header http.Header
	// Stop, if set, is the reason for the reply's end, in the provider's own word.
	Stop string
	// Break ends a stream after Text with an error inside the 200.
	Break bool
	// Whole answers with plain JSON, even when asked for a stream.
	Whole bool
	// CacheRead and CacheWrite are input tokens on top of InputTokens.
	CacheRead, CacheWrite int
	// Hold delays the reply until it is closed, or the caller gives up.
	Hold <-chan struct{}
}

// Say replies with text.
func Say(text string) Reply { return Reply{Text: text} }

// Use replies with one tool call.
func Use(name, input string) Reply { return Reply{Calls: []Call{{name, input}}} }

// Refuse replies with an HTTP error.
func Refuse(status int, message string) Reply { return Reply{Status: status, Text: message} }

// Hang never replies.
func Hang() Reply { return Reply{Hold: make(chan struct{})} }

// Server is the model.
type Server struct {
	URL string

	mu       sync.Mutex
	script   []Reply
	respond  func(Request) Reply
	requests []Request
}

// New starts a server that lasts as long as the test.
func New(tb testing.TB) *Server {
	tb.Helper()
	s := &Server{respond: func(Request) Reply { return Refuse(http.StatusInternalServerError, "llmtest: the script has run out") }}
	server := httptest.NewServer(s)
	tb.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL
	return s
}

// Script queues replies, each for one request.
func (s *Server) Script(replies ...Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script = append(s.script, replies...)
}

// Respond answers whenever the script is empty. It may be called concurrently.
func (s *Server) Respond(respond func(Request) Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.respond = respond
}

// Requests returns all that has been asked so far.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Config returns a [[providers]] table for this server. The default model is "test-model".
func (s *Server) Config(kind string, models ...string) string {
	if len(models) == 0 {
		models = []string{"test-model"}
	}
	return fmt.Sprintf("[[providers]]\nkind = %q\nbase_url = %q\nmodels = [\"%s\"]\n", kind, s.URL, strings.Join(models, `", "`))
}

// Env is the dummy credentials that Bedrock needs. The other kinds need none.
func (s *Server) Env() []string {
	return []string{"AWS_ACCESS_KEY_ID=dummy-id", "AWS_SECRET_ACCESS_KEY=dummy-secret", "AWS_EC2_METADATA_DISABLED=true"}
}

// Client returns a client, with a home of its own, whose one provider is this server.
func (s *Server) Client(tb testing.TB, kind string, models ...string) *llm.Client {
	tb.Helper()
	paths := store.Under(tb.TempDir())
	if err := store.WriteFile(paths.ConfigFile(), []byte(s.Config(kind, models...))); err != nil {
		tb.Fatal(err)
	}
	return llm.New(config.NewLoader(paths), s.Env(), nil)
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	request, err := parse(r, body)
	if err != nil {
		refuse(w, Refuse(http.StatusBadRequest, "llmtest: "+err.Error()))
		return
	}
	s.mu.Lock()
	s.requests = append(s.requests, request)
	respond := s.respond
	serial := len(s.requests)
	if len(s.script) > 0 {
		next := s.script[0]
		respond = func(Request) Reply { return next }
		s.script = s.script[1:]
	}
	s.mu.Unlock()

	reply := respond(request)
	if reply.Hold != nil {
		select {
		case <-reply.Hold:
		case <-r.Context().Done():
			return
		}
	}
	replyWriter{w, reply, serial}.write(request)
}
