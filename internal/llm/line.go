package llm

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"strings"
	"time"

	"conduit/store/config"
)

const (
	voicePurpose = "voice"
	// transcribeWithin is as long as a person will stand waiting.
	transcribeWithin = 20 * time.Second
)

// Line leads to the service that the [voice] settings name. It has a provider's keys,
// cap and faults, and no ladder. Audio cannot be redacted; text is the caller's to.
type Line struct {
	// Redact removes secrets as Run does.
	Redact func(string) string

	bedrock
	meter   *meter
	timeout time.Duration
}

// Line sends nothing. It fails if a key is known to be missing.
func (c *Client) Line(voice config.Voice) (*Line, error) {
	s, err := c.load()
	if err != nil {
		return nil, err
	}
	p := resolve(c.env, voice.Provider(), s.secrets.Keys)
	s.providers = append(s.providers, p)
	l := &Line{Redact: s.redactor(c.env), meter: &c.meter, timeout: s.timeout}
	l.provider = p
	l.env = c.env
	if p.Kind == config.Bedrock {
		l.key = "" // AWS takes no API key for a two-way stream
		return l, nil
	}
	return l, l.explain(p.requireKey())
}

// Destination says in words where the audio goes.
func (l *Line) Destination() string { return l.destination() }

// Transcribe has a Whisper-compatible endpoint write down a WAV file.
func (l *Line) Transcribe(ctx context.Context, wav []byte) (string, error) {
	if err := l.meter.admit(voicePurpose); err != nil {
		return "", err
	}
	var body bytes.Buffer
	form := multipart.NewWriter(&body) // writes to a buffer cannot fail
	_ = form.WriteField("model", l.ladder[0])
	file, _ := form.CreateFormFile("file", "speech.wav")
	_, _ = file.Write(wav)
	_ = form.Close()

	within := min(l.timeout, transcribeWithin)
	ctx, cancel := context.WithTimeout(ctx, within)
	defer cancel()
	var reply struct{ Text *string }
	read := func(r io.Reader) error {
		if json.NewDecoder(r).Decode(&reply) != nil || reply.Text == nil {
			return &fault{what: "the reply is no transcript", next: "check that " + l.urlSetting() + " serves /audio/transcriptions"}
		}
		return nil
	}
	header := http.Header{"Content-Type": {form.FormDataContentType()}, "Connection": {"close"}}
	if err := l.send(ctx, "/audio/transcriptions", header, body.Bytes(), read, read); err != nil {
		if ctx.Err() != nil {
			err = l.noAnswer(within)
		}
		return "", l.explain(err)
	}
	return strings.TrimSpace(*reply.Text), nil
}

// explain gives a fault with its remedy, in terms of the [voice] settings.
func (l *Line) explain(err error) error {
	if err == nil {
		return nil
	}
	f, explained := errors.AsType[*fault](err)
	if !explained {
		f = &fault{what: err.Error(), next: "try again; if it goes on, check " + l.urlSetting() + " and the network"}
	}
	f = fault{what: f.what, next: l.remedy(f)}.tidied(l.Redact)
	return fmt.Errorf("%s: %s; %s", l.destination(), f.what, f.next)
}

// remedy says what to do about a failure, naming the [voice] settings where a
// provider's own remedy would name those of [[providers]].
func (l *Line) remedy(f *fault) string {
	if f.busy {
		return "wait a moment, and try again"
	}
	switch f.cause {
	case causeNoKey:
		return "name the key's variable with whisper_key_env under [voice]" + l.keyEnvAdvice()
	case causeKeyRefused:
		return "check the variable that whisper_key_env names under [voice]"
	case causeRedirected:
		return "if you trust " + f.location + ", make " + l.urlSetting() + " lead there"
	case causeBadRequest:
		return "check " + l.urlSetting() + " and the model's name"
	case causeUnreachable:
		return "check " + l.urlSetting() + " and the network, and that a local server is running"
	case causeAWSCredentialsRefused:
		return "run `aws sso login` or `aws configure`"
	}
	return f.next
}

// urlSetting names the setting that holds the service's address.
func (l *Line) urlSetting() string {
	if l.Kind == config.OpenAI {
		return "whisper_url under [voice]"
	}
	return "base_url under [voice]"
}

func (l *Line) noAnswer(within time.Duration) error {
	return &fault{what: fmt.Sprintf("no answer within %v", within), next: "check " + l.urlSetting() + " and the network"}
}
