package voicetest

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Cue is what the stand-in's model must react to: a phrase, a text, or the result
// of a tool.
type Cue struct {
	Heard        Phrase
	Text         string
	Tool, Result string
}

// Reply is a model's reaction: a tool call, or else something to say.
type Reply struct {
	// Input is JSON.
	Tool, Input string
	Say         string
	// Final is what is really spoken, if that is not the Say that was planned.
	Final string
	// Interrupted ends the reply as if the person had spoken over it.
	Interrupted bool
	// Late is a transcript that follows the reply, once more sound has come.
	Late Phrase
	// Quiet says nothing, and leaves the turn open.
	Quiet bool
}

// DefaultModel is the default model. It takes "yes", and any phrase with "approve" in
// it, for an approval of gate 1. It says aloud whatever it is told.
func DefaultModel(c Cue) Reply {
	switch c.Heard {
	case ApproveIt, DoNotApprove, Yes:
		return Reply{Tool: "approve_gate", Input: `{"gate":"1"}`}
	case RejectIt:
		return Reply{Tool: "reject_gate", Input: `{"gate":"1"}`}
	case ReadTheGate:
		return Reply{Tool: "read_gate", Input: `{"gate":"1"}`}
	case WhatNeedsMe:
		return Reply{Tool: "list_gates", Input: "{}"}
	case Status, LunaStatus:
		return Reply{Tool: "list_agents", Input: "{}"}
	case "":
		return Reply{Say: c.Text + c.Result}
	default:
		return Reply{Say: "You said " + string(c.Heard) + "."}
	}
}

// Sonic serves InvokeModelWithBidirectionalStream over TLS and HTTP/2. An event
// that is malformed or out of order fails the test. A phrase is over at the first
// silent frame after it, and every reply sounds for a tenth of a second.
type Sonic struct {
	service
	bundle      string
	model       func(Cue) Reply
	cues        []Cue
	lastHistory []string
	open        int
}

// NewSonic serves until the test ends.
func NewSonic(tb testing.TB) *Sonic {
	tb.Helper()
	s := &Sonic{model: DefaultModel, bundle: filepath.Join(tb.TempDir(), "ca.pem")}
	s.prepare(tb, s.serve)
	s.EnableHTTP2 = true
	s.StartTLS()
	if err := os.WriteFile(s.bundle, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.Certificate().Raw}), 0o600); err != nil {
		tb.Fatal(err)
	}
	return s
}

// Config is a [voice] section that uses it. More of its keys may follow.
func (s *Sonic) Config() string {
	return fmt.Sprintf("[voice]\npath = \"live\"\nbase_url = %q\n", s.URL)
}

// Env is what the server needs: dummy credentials, and the certificate. Those
// credentials also offer Bedrock as a provider, so that leads here too.
func (s *Sonic) Env() map[string]string {
	return map[string]string{
		"AWS_ACCESS_KEY_ID": "dummy-id", "AWS_SECRET_ACCESS_KEY": "dummy-secret", "AWS_CA_BUNDLE": s.bundle,
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_ENDPOINT_URL_BEDROCK_RUNTIME": s.URL,
	}
}

// Behave replaces the model.
func (s *Sonic) Behave(model func(Cue) Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.model = model
}

// Cues is all that the model has reacted to.
func (s *Sonic) Cues() []Cue {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.cues)
}

// History is what the latest stream was told of earlier ones, as "ROLE: text".
func (s *Sonic) History() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.lastHistory)
}

// Open is the number of open streams.
func (s *Sonic) Open() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.open
}

func (s *Sonic) addOpenStreams(streams int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.open += streams
}

func (s *Sonic) react(c Cue) Reply {
	s.mu.Lock()
	s.cues = append(s.cues, c)
	model := s.model
	s.mu.Unlock()
	return model(c)
}

func (s *Sonic) serve(w http.ResponseWriter, r *http.Request) {
	if !strings.HasSuffix(r.URL.Path, "/invoke-with-bidirectional-stream") {
		http.NotFound(w, r)
		return
	}
	if r.ProtoMajor != 2 || !strings.HasPrefix(r.Header.Get("Authorization"), "AWS4-HMAC-SHA256 ") {
		s.tb.Errorf("a stream needs HTTP/2 and SigV4; this is %s, with %.20q", r.Proto, r.Header.Get("Authorization"))
	}
	if !s.accept(w, r) {
		return
	}
	s.addOpenStreams(1)
	defer s.addOpenStreams(-1)
	w.Header().Set("Content-Type", "application/vnd.amazon.eventstream")
	_ = http.NewResponseController(w).Flush()
	if err := (&stream{Sonic: s, w: w, blocks: map[string]*block{}}).readEvents(r.Body); err != nil {
		s.tb.Errorf("Nova Sonic would refuse this stream: %v", err)
	}
}
