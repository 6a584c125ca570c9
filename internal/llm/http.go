package llm

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"strings"

	"conduit/store/config"
)

// maxReply bounds the bytes of one reply, a stream's framing included.
const maxReply = 16 << 20

// safeHTTPClient is an HTTP client that follows no redirect, which would take the key
// and the text elsewhere, and reads no endless reply. A nil transport is the default.
type safeHTTPClient struct {
	transport http.RoundTripper
	// limit, if set, takes the place of maxReply.
	limit int64
}

func (g safeHTTPClient) Do(request *http.Request) (*http.Response, error) {
	client := http.Client{Transport: g.transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return nil, &failure{cause: causeUnreachable, message: "unreachable: " + errors.Unwrap(err).Error(), remedy: "check base_url and the network, and that a local server is running", providerWide: true}
	}
	response.Body = http.MaxBytesReader(nil, watchSilence(request.Context(), response.Body), cmp.Or(g.limit, maxReply))
	return response, nil
}

// requireKey refuses a provider that needs a key and has none. A server of the
// person's own may need none.
func (p provider) requireKey() error {
	if p.key != "" || p.APIKeyEnv == "" && p.endpoint != vendors[p.Kind].endpoint {
		return nil
	}
	return &failure{cause: causeNoKey, message: "there is no key", remedy: "put a key in Settings" + p.keyEnvAdvice(), providerWide: true}
}

// keyEnvAdvice ends the remedy for a missing key, if a variable could hold that key.
func (p provider) keyEnvAdvice() string {
	if p.keyEnv == "" {
		return ""
	}
	return ", or set " + p.keyEnv + " before the server starts (`conduit kill-server` ends it, and its agents)"
}

// post sends JSON. It passes the reply to readStream if that is server-sent events, and
// otherwise to readJSON.
func (p provider) post(ctx context.Context, path string, header http.Header, body any, readJSON, readStream func(io.Reader) error) error {
	data, err := json.Marshal(body)
	if err != nil {
		return err
	}
	header.Set("Content-Type", "application/json")
	return p.send(ctx, path, header, data, readJSON, readStream)
}

// send is post for a body of any type.
func (p provider) send(ctx context.Context, path string, header http.Header, data []byte, readJSON, readStream func(io.Reader) error) error {
	if err := p.requireKey(); err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, p.endpoint+path, bytes.NewReader(data))
	if err != nil {
		return err
	}
	request.Header = header
	switch {
	case p.key == "":
	case p.Kind == config.Anthropic:
		header.Set("X-Api-Key", p.key)
	default:
		header.Set("Authorization", "Bearer "+p.key)
	}
	response, err := safeHTTPClient{}.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	switch {
	case response.StatusCode != http.StatusOK:
		text, _ := io.ReadAll(io.LimitReader(response.Body, 64<<10))
		var refusal struct{ Error apiError }
		_ = json.Unmarshal(text, &refusal)
		return statusFailure(response.StatusCode, response.Header, cmp.Or(refusal.Error.Message, string(text)))
	case strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream"):
		return readStream(response.Body)
	}
	return readJSON(response.Body)
}

// apiError is an error as the Anthropic and OpenAI APIs report it. Ollama's is a bare
// string.
type apiError struct{ Type, Message string }

func (e *apiError) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &e.Message) == nil {
		return nil
	}
	type fields apiError
	return json.Unmarshal(data, (*fields)(e))
}

// asFailure explains an error that came inside a 200.
func (e *apiError) asFailure() error {
	return &failure{message: fmt.Sprintf("failed while replying (%s): %s", cmp.Or(e.Type, "error"), e.Message), remedy: "wait, or add another provider to fall back on"}
}

// serverSentEvents yields the data of each event, and then a truncatedReply error. A
// caller stops at its protocol's last event, so it sees that error only if the stream
// ended early.
func serverSentEvents(body io.Reader) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		lines := bufio.NewScanner(body)
		lines.Buffer(nil, maxReply)
		var data []byte
		for lines.Scan() {
			if part, ok := bytes.CutPrefix(lines.Bytes(), []byte("data:")); ok {
				data = append(append(data, part...), '\n')
			} else if len(lines.Bytes()) == 0 && data != nil {
				if !yield(bytes.TrimSpace(data), nil) {
					return
				}
				data = nil
			}
		}
		if data == nil || yield(bytes.TrimSpace(data), nil) {
			yield(nil, truncatedReply())
		}
	}
}
