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

const voicePurpose = "voice"

// SpeechClient calls the speech service that the [voice] settings name. It shares the
// providers' keys, daily cap and error handling, but has no fallback model. Audio cannot
// be redacted, and the caller must redact any text.
type SpeechClient struct {
	// Redact removes secrets as Run does.
	Redact func(string) string

	bedrock
	meter   *meter
	timeout time.Duration
}

// NewSpeechClient makes no request. It fails if a key is known to be missing.
func (c *Client) NewSpeechClient(voice config.Voice) (*SpeechClient, error) {
	s, err := c.load()
	if err != nil {
		return nil, err
	}
	p := resolve(c.env, voice.Provider(), s.secrets.Keys)
	s.providers = append(s.providers, p)
	sc := &SpeechClient{Redact: s.redactor(c.env), meter: &c.meter, timeout: s.timeout}
	sc.provider = p
	sc.env = c.env
	if p.Kind == config.Bedrock {
		sc.key = "" // AWS takes no API key for a two-way stream
		return sc, nil
	}
	return sc, sc.explain(p.requireKey())
}

// Destination says in words where the audio goes.
func (sc *SpeechClient) Destination() string { return sc.destination() }

// Transcribe has a Whisper-compatible endpoint write down a WAV file.
func (sc *SpeechClient) Transcribe(ctx context.Context, wav []byte) (string, error) {
	if err := sc.meter.countCall(voicePurpose); err != nil {
		return "", err
	}
	var body bytes.Buffer
	form := multipart.NewWriter(&body) // writes to a buffer cannot fail
	_ = form.WriteField("model", sc.models[0])
	file, _ := form.CreateFormFile("file", "speech.wav")
	_, _ = file.Write(wav)
	_ = form.Close()

	ctx, cancel := context.WithTimeout(ctx, sc.timeout)
	defer cancel()
	var reply struct{ Text *string }
	read := func(r io.Reader) error {
		if json.NewDecoder(r).Decode(&reply) != nil || reply.Text == nil {
			return &failure{message: "the reply is no transcript", remedy: "check that " + sc.urlSetting() + " serves /audio/transcriptions"}
		}
		return nil
	}
	header := http.Header{"Content-Type": {form.FormDataContentType()}, "Connection": {"close"}}
	if err := sc.send(ctx, "/audio/transcriptions", header, body.Bytes(), read, read); err != nil {
		if ctx.Err() != nil {
			err = sc.noAnswer(sc.timeout)
		}
		return "", sc.explain(err)
	}
	return spokenWords(*reply.Text), nil
}

// spokenWords joins a transcript's lines. It drops those that only name a sound, as in
// [BLANK_AUDIO] or (music), which whisper.cpp writes for silence and noise.
func spokenWords(transcript string) string {
	var words []string
	for line := range strings.Lines(transcript) {
		line = strings.TrimSpace(line)
		if end := strings.IndexAny(line, "])"); end < 1 || end < len(line)-1 || !strings.ContainsAny(line[:1], "[(") {
			words = append(words, strings.Fields(line)...)
		}
	}
	return strings.Join(words, " ")
}

// explain adds the destination and a remedy to an error.
func (sc *SpeechClient) explain(err error) error {
	if err == nil {
		return nil
	}
	f, explained := errors.AsType[*failure](err)
	if !explained {
		f = &failure{message: err.Error(), remedy: "try again; if it goes on, check " + sc.urlSetting() + " and the network"}
	}
	f = failure{message: f.message, remedy: sc.remedy(f)}.sanitized(sc.Redact)
	return fmt.Errorf("%s: %s; %s", sc.destination(), f.message, f.remedy)
}

// remedy says what to do about a failure, naming the [voice] settings where a
// provider's own remedy would name those of [[providers]].
func (sc *SpeechClient) remedy(f *failure) string {
	if f.busy {
		return "wait a moment, and try again"
	}
	if f.cause == causeUnknownModel && sc.Kind == config.OpenAI {
		return "name a current one with whisper_model under [voice]"
	}
	switch f.cause {
	case causeNoKey:
		return "name the key's variable with whisper_key_env under [voice]" + sc.keyEnvAdvice()
	case causeKeyRefused:
		return "check the variable that whisper_key_env names under [voice]"
	case causeRedirected:
		return "if you trust " + f.location + ", make " + sc.urlSetting() + " lead there"
	case causeBadRequest:
		return "check " + sc.urlSetting() + " and the model's name"
	case causeUnreachable:
		return "check " + sc.urlSetting() + " and the network, and that a local server is running"
	case causeAWSCredentialsRefused:
		return "run `aws sso login` or `aws configure`"
	}
	return f.remedy
}

// urlSetting names the setting that holds the service's address.
func (sc *SpeechClient) urlSetting() string {
	if sc.Kind == config.OpenAI {
		return "whisper_url under [voice]"
	}
	return "base_url under [voice]"
}

func (sc *SpeechClient) noAnswer(within time.Duration) error {
	return &failure{message: fmt.Sprintf("no answer within %v", within), remedy: "check " + sc.urlSetting() + " and the network"}
}
