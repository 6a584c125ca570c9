package llm

import (
	"net/http"
	"strings"
	"testing"

	"github.com/aws/smithy-go"

	"conduit/store/config"
)

func TestSpeechErrorsNameTheVoiceSettings(t *testing.T) {
	keyless := provider{Provider: config.Provider{Kind: config.OpenAI, APIKeyEnv: "KEY"}}
	redirect := http.Header{"Location": {"https://other.example/base_url"}}
	expired := bedrockFailure(&smithy.GenericAPIError{Code: "ExpiredTokenException"}, "us-east-1", "sonic")
	for _, c := range []struct {
		kind   string
		err    error
		remedy string
	}{
		{config.OpenAI, keyless.requireKey(), "name the key's variable with whisper_key_env under [voice]"},
		{config.OpenAI, statusFailure(401, nil, "no"), "check the variable that whisper_key_env names under [voice]"},
		{config.OpenAI, statusFailure(404, nil, "no"), "check whisper_url under [voice] and the model's name"},
		{config.OpenAI, statusFailure(307, redirect, "no"), "if you trust https://other.example/base_url, make whisper_url under [voice] lead there"},
		{config.Bedrock, statusFailure(404, nil, "no"), "check base_url under [voice] and the model's name"},
		{config.Bedrock, statusFailure(429, nil, "no"), "wait a moment, and try again"},
		{config.Bedrock, expired, "run `aws sso login` or `aws configure`"},
	} {
		client := &SpeechClient{Redact: Redact}
		client.Kind = c.kind
		if got := client.explain(c.err).Error(); !strings.HasSuffix(got, "; "+c.remedy) {
			t.Errorf("got %q, want the remedy %q", got, c.remedy)
		}
	}
}
