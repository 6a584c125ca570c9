package voicetest

import (
	"cmp"
	"encoding/binary"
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

// Hang has Fail take requests and never answer them.
const Hang = -1

// service is what both stand-ins have.
type service struct {
	*httptest.Server
	tb      testing.TB
	closing chan struct{}

	mu       sync.Mutex
	status   int
	requests int
	heard    []Phrase
}

func (s *service) prepare(tb testing.TB, handler http.HandlerFunc) {
	tb.Helper()
	s.tb = tb
	s.closing = make(chan struct{})
	s.Server = httptest.NewUnstartedServer(handler)
	tb.Cleanup(func() {
		close(s.closing)
		s.CloseClientConnections()
		s.Close()
	})
}

// Fail answers further requests with an HTTP status, or Hang. Zero restores normal
// replies.
func (s *service) Fail(status int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.status = status
}

// Requests is how many have begun. For Sonic, each is a stream.
func (s *service) Requests() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.requests
}

// Heard is every phrase that has arrived whole.
func (s *service) Heard() []Phrase {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.heard)
}

func (s *service) recordPhrase(p Phrase) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.heard = append(s.heard, p)
}

// accept counts a request, and fails it if it has been told to.
func (s *service) accept(w http.ResponseWriter, r *http.Request) bool {
	s.mu.Lock()
	s.requests++
	status := s.status
	s.mu.Unlock()
	switch status {
	case 0:
		return true
	case Hang:
		select {
		case <-r.Context().Done():
		case <-s.closing:
		}
		return false
	}
	kinds := map[int]string{http.StatusForbidden: "AccessDeniedException", http.StatusTooManyRequests: "ThrottlingException"}
	w.Header().Set("X-Amzn-Errortype", cmp.Or(kinds[status], "InternalServerException"))
	w.WriteHeader(status)
	fmt.Fprintf(w, `{"message":%q,"error":{"message":%[1]q}}`, http.StatusText(status))
	return false
}

// Whisper is a transcription endpoint.
type Whisper struct {
	service
	keys []string
}

// NewWhisper serves until the test ends.
func NewWhisper(tb testing.TB) *Whisper {
	tb.Helper()
	w := &Whisper{}
	w.prepare(tb, w.serve)
	w.Start()
	return w
}

// Config is a [voice] section that uses it. More of its keys may follow.
func (s *Whisper) Config() string {
	return fmt.Sprintf("[voice]\npath = \"simple\"\nwhisper_url = %q\n", s.URL+"/v1")
}

// Keys is the Authorization header of each request.
func (s *Whisper) Keys() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.keys)
}

func (s *Whisper) serve(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.keys = append(s.keys, r.Header.Get("Authorization"))
	s.mu.Unlock()
	file, header, err := r.FormFile("file")
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	defer file.Close()
	if !s.accept(w, r) {
		return
	}
	wav, _ := io.ReadAll(file)
	if r.URL.Path != "/v1/audio/transcriptions" || r.FormValue("model") == "" || !strings.HasSuffix(header.Filename, ".wav") || !isSpeechWAV(wav) {
		s.tb.Errorf("%s was not sent a model and a WAV file of 16 kHz mono", r.URL.Path)
	}
	var said []string
	for p, rest := recognise(wav); p != ""; p, rest = recognise(rest) {
		s.recordPhrase(p)
		said = append(said, " "+strings.ToUpper(string(p[:1]))+string(p[1:])+".") // as Whisper writes
	}
	_ = json.NewEncoder(w).Encode(map[string]string{"text": strings.Join(said, "")})
}

func isSpeechWAV(wav []byte) bool {
	const format = "WAVEfmt \x10\x00\x00\x00\x01\x00\x01\x00\x80\x3e\x00\x00\x00\x7d\x00\x00\x02\x00\x10\x00data"
	size := func(at int) int { return int(binary.LittleEndian.Uint32(wav[at:])) }
	return len(wav) >= 44 && string(wav[:4]) == "RIFF" && string(wav[8:40]) == format && size(4) == len(wav)-8 && size(40) == len(wav)-44
}
