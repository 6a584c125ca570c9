package config

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
)

// The paths that speech can take.
const (
	// VoiceLive is Amazon Nova Sonic, which hears, thinks and speaks.
	VoiceLive = "live"
	// VoiceSimple is a transcription endpoint, and the client's speech program.
	VoiceSimple = "simple"
)

// Voice is the [voice] section.
type Voice struct {
	// Record, Play and Speak are read on the client's machine. Each is a program and
	// its arguments, in place of the one that would be found. Record writes raw PCM at
	// 16 kHz, Play reads it at 24 kHz, and Speak reads text.
	Record []string `toml:"record"`
	Play   []string `toml:"play"`
	Speak  []string `toml:"speak"`

	// Path, like all the fields below, is read on the server's machine. Voice is off
	// while it is empty.
	Path     string `toml:"path"`
	WakeWord string `toml:"wake_word"`
	// ApproveWithin is how long after a gate is read aloud a spoken approval counts. It
	// is a minute at most.
	ApproveWithin Duration `toml:"approve_within"`

	// Model and Voice are Nova Sonic's. The next four are as in a bedrock provider.
	Model        string `toml:"model"`
	Voice        string `toml:"voice"`
	Region       string `toml:"region"`
	Profile      string `toml:"profile"`
	InstanceRole bool   `toml:"instance_role"`
	BaseURL      string `toml:"base_url"`

	// WhisperURL is what comes before /audio/transcriptions; by default, OpenAI's.
	WhisperURL    string `toml:"whisper_url"`
	WhisperModel  string `toml:"whisper_model"`
	WhisperKeyEnv string `toml:"whisper_key_env"`
}

func defaultVoice() Voice {
	return Voice{Model: "amazon.nova-2-sonic-v1:0", Voice: "tiffany", ApproveWithin: Duration{time.Minute}}
}

// Provider is the service that the chosen path sends audio to.
func (v Voice) Provider() Provider {
	if v.Path == VoiceLive {
		return Provider{Kind: Bedrock, BaseURL: v.BaseURL, Models: []string{v.Model}, Region: v.Region, Profile: v.Profile, InstanceRole: v.InstanceRole}
	}
	// OpenAI retires whisper-1, but the servers that imitate it go on using that name.
	model := "whisper-1"
	if v.WhisperURL == "" || strings.HasPrefix(v.WhisperURL, "https://api.openai.com/") {
		model = "gpt-transcribe"
	}
	return Provider{Kind: OpenAI, BaseURL: v.WhisperURL, Models: []string{cmp.Or(v.WhisperModel, model)}, APIKeyEnv: v.WhisperKeyEnv}
}

// ErrNoVoice means that the person has not chosen a path.
var ErrNoVoice = errors.New(`voice is not set up; under [voice] in the server's config.toml, set path = "live" for Amazon Nova Sonic, or "simple" for a Whisper endpoint`)

// Check says why a server could start no session with these settings.
func (v Voice) Check() error {
	switch {
	case v.Path == "":
		return ErrNoVoice
	case v.Path != VoiceLive && v.Path != VoiceSimple:
		return fmt.Errorf(`under [voice], path is "live" or "simple", not %q`, v.Path)
	case v.WakeWord != "" && !strings.ContainsFunc(v.WakeWord, unicode.IsLetter):
		return errors.New(`under [voice], wake_word is something to say, such as "hey Luna"`)
	case v.ApproveWithin.Duration <= 0 || v.ApproveWithin.Duration > time.Minute:
		return errors.New(`under [voice], approve_within is above zero and at most "60s"`)
	case v.Path == VoiceLive && strings.HasPrefix(strings.ToLower(v.BaseURL), "http:"):
		return errors.New("under [voice], base_url must be https, since the stream needs HTTP/2")
	}
	err := v.Provider().Check()
	if err == nil {
		return nil
	}
	problem := err.Error()
	if v.Path == VoiceSimple {
		problem = strings.NewReplacer("base_url", "whisper_url", "api_key_env", "whisper_key_env").Replace(problem)
	}
	return errors.New("under [voice], " + problem)
}
