package fakemodel

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// wireFormat is one service's wire format.
type wireFormat interface {
	read(body io.Reader) (Request, error)
	// reply writes any Step but a Stall or an After. The id is new for each reply.
	reply(w http.ResponseWriter, id int, step Step)
}

var wireFormats = map[string]wireFormat{
	"POST /v1/messages":          anthropic{},
	"POST /v1/chat/completions":  chat{},
	"POST /v1/responses":         responses{},
	"POST /v1beta/models/{call}": gemini{},
}

// Every reply reports this usage.
const (
	InputTokens  = 100
	OutputTokens = 10
)

// Server is a running model.
type Server struct {
	// URL is the base address, with no path.
	URL string

	mu       sync.Mutex
	requests []Request
	bodies   []string
	limits   []Limit
}

// Start serves the script until the test ends.
func Start(tb testing.TB, script ...Rule) *Server {
	tb.Helper()
	s := &Server{}
	mux := http.NewServeMux()
	for route, d := range wireFormats {
		mux.HandleFunc(route, func(w http.ResponseWriter, r *http.Request) {
			var body strings.Builder
			request, err := d.read(io.TeeReader(r.Body, &body))
			if err != nil {
				tb.Logf("the model cannot read a request to %s: %v", route, err)
				http.Error(w, err.Error(), http.StatusBadRequest)
				return
			}
			id := s.record(request, body.String())
			step := next(script, request)
			if step == (Stall{}) {
				step = After{} // whose channel is never ready
			}
			if after, waits := step.(After); waits {
				select {
				case <-after.Ready:
					step = after.Step
				case <-r.Context().Done():
					return
				case <-tb.Context().Done():
					return
				}
			}
			if command, runs := step.(Shell); runs && slices.Contains(request.Tools, "run_shell_command") {
				step = command.as("run_shell_command") // Qwen Code shares its wire format with agents that say bash
			}
			s.reportLimits(w.Header())
			d.reply(w, id, step)
		})
	}
	server := httptest.NewServer(mux)
	tb.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

func (s *Server) record(request Request, body string) (id int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, request)
	s.bodies = append(s.bodies, body)
	return len(s.requests)
}

// Requests returns every request so far, oldest first.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// FindMessage returns the first prompt or tool result of an agent's turn that contains
// the text, or else nothing.
func (s *Server) FindMessage(text string) string {
	for _, request := range s.Requests() {
		for _, message := range request.Messages {
			if message.FromModel || len(request.Tools) == 0 {
				continue
			}
			for _, said := range slices.Concat(message.Texts, message.Results) {
				if strings.Contains(said, text) {
					return said
				}
			}
		}
	}
	return ""
}

// AnyRequestContains reports whether the text is anywhere in the JSON of a request, system prompts
// and tool descriptions included.
func (s *Server) AnyRequestContains(text string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.bodies, func(body string) bool { return strings.Contains(body, text) })
}

// object is a piece of a reply.
type object = map[string]any

func (s Shell) as(tool string) Call {
	return Call{Tool: tool, Input: object{"command": string(s)}}
}

// sendEvents streams events that are named by their type.
func sendEvents(w http.ResponseWriter, events ...object) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event["type"], marshal(event))
	}
}

// sendError sends an API error, which every wire format wraps in the same way.
func sendError(w http.ResponseWriter, apiError object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(http.StatusBadRequest)
	fmt.Fprint(w, marshal(object{"type": "error", "error": apiError}))
}

func marshal(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("a script holds what JSON cannot: %v", err))
	}
	return string(text)
}
