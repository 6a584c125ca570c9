package llm

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"conduit/internal/api"
	"conduit/store/config"
)

// vendor is a kind of provider's defaults.
type vendor struct {
	title, endpoint          string
	endpointVariable, keyEnv string
	models                   []string
}

var vendors = map[string]vendor{
	config.Bedrock: {
		"Amazon Bedrock", "", "AWS_ENDPOINT_URL_BEDROCK_RUNTIME", "AWS_BEARER_TOKEN_BEDROCK",
		[]string{"global.anthropic.claude-sonnet-5-5", "global.anthropic.claude-haiku-5-5"},
	},
	config.Anthropic: {
		"Anthropic", "https://api.anthropic.com", "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY",
		[]string{"claude-sonnet-5-5", "claude-haiku-5-5"},
	},
	config.OpenAI:    {"OpenAI", "https://api.openai.com/v1", "OPENAI_BASE_URL", "OPENAI_API_KEY", []string{"gpt-6.1-terra", "gpt-6-luna"}},
	config.ClaudeCLI: {title: "Anthropic, through your Claude Code login", models: []string{"haiku"}},
}

// discover offers the providers that the environment has credentials for.
func discover(env api.Env) (found []config.Provider) {
	_, err := os.Stat(filepath.Join(cmp.Or(env.Get("CLAUDE_CONFIG_DIR"), env.Get("HOME"), os.DevNull), ".claude.json"))
	hasCredentials := map[string]bool{
		config.Bedrock:   env.Get("AWS_ACCESS_KEY_ID") != "" || env.Get("AWS_PROFILE") != "",
		config.ClaudeCLI: (err == nil || env.Get("CLAUDE_CODE_OAUTH_TOKEN") != "") && env.Program("claude") != "",
	}
	for _, kind := range config.ProviderKinds {
		if hasCredentials[kind] || env.Get(vendors[kind].keyEnv) != "" {
			found = append(found, config.Provider{Kind: kind})
		}
	}
	return found
}

// provider is a written provider with its defaults filled in.
type provider struct {
	config.Provider
	// endpoint is empty for the AWS SDK's own, and for claude-cli.
	endpoint string
	models   []string
	// keyEnv is the variable that may hold this endpoint's key.
	keyEnv       string
	key, keyFrom string
}

func resolve(env api.Env, written config.Provider, keys map[string]string) provider {
	v := vendors[written.Kind]
	p := provider{Provider: written, models: written.Models, keyEnv: written.APIKeyEnv}
	if len(p.models) == 0 {
		p.models = v.models
	}
	// The vendor's key variable is used only with the vendor's endpoint variable, or its
	// default endpoint.
	envEndpoint := strings.TrimRight(cmp.Or(env.Get(v.endpointVariable), v.endpoint), "/")
	p.endpoint = cmp.Or(strings.TrimRight(p.BaseURL, "/"), envEndpoint)
	switch {
	case p.keyEnv == "" && p.endpoint == envEndpoint && p.Profile == "":
		p.keyEnv = v.keyEnv
	case p.keyEnv != "" && p.keyEnv != v.keyEnv && p.BaseURL == "":
		p.endpoint = v.endpoint
	}
	if stored := keys[p.keyName()]; stored != "" {
		p.key = stored
		p.keyFrom = api.KeyStored
	} else if fromEnv := strings.TrimSpace(env.Get(p.keyEnv)); fromEnv != "" {
		p.key = fromEnv
		p.keyFrom = p.keyEnv
	}
	return p
}

// keyName is what the provider's stored key is filed under.
func (p provider) keyName() string { return strings.TrimSpace(p.Kind + " " + p.endpoint) }

// id changes with any setting, so that editing a provider clears its back-off.
func (p provider) id() string { return digest(p) }

func digest[T any](value T) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%#v", value)))
}

func (p provider) destination() string {
	v := vendors[p.Kind]
	address, err := url.Parse(p.endpoint)
	switch {
	case err == nil && p.endpoint != v.endpoint:
		if host := address.Hostname(); host == "localhost" || net.ParseIP(host).IsLoopback() {
			return fmt.Sprintf("%s beside the server (%s)", address.Host, p.Kind)
		}
		return fmt.Sprintf("%s (%s)", address.Host, p.Kind)
	case p.Region != "":
		v.title += " in " + p.Region
	case err == nil && address.Host != "":
		v.title += " at " + address.Host
	}
	if p.Profile != "" {
		v.title += ", profile " + p.Profile
	}
	return v.title
}
