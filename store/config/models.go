package config

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"conduit/store"
)

// Models is the settings of the model providers.
type Models struct {
	// Providers are tried in order.
	Providers   []Provider  `toml:"providers"`
	ModelLimits ModelLimits `toml:"models"`
}

// ModelLimits is the [models] section. A cap of 0 is none.
type ModelLimits struct {
	DailyCalls  uint32 `toml:"daily_calls"`
	DailyTokens uint32 `toml:"daily_tokens"`
	// Timeout is how long a model may send nothing.
	Timeout Duration `toml:"timeout"`
}

func defaultModels() Models {
	return Models{ModelLimits: ModelLimits{DailyCalls: 2000, DailyTokens: 5_000_000, Timeout: Duration{3 * time.Minute}}}
}

// The kinds of provider.
const (
	Bedrock   = "bedrock"
	Anthropic = "anthropic"
	OpenAI    = "openai"
	ClaudeCLI = "claude-cli"
)

// ProviderKinds lists them in the order in which they are offered.
var ProviderKinds = []string{Bedrock, Anthropic, OpenAI, ClaudeCLI}

// Provider is one [[providers]] table. What is empty takes its default.
type Provider struct {
	Kind      string `toml:"kind"`
	BaseURL   string `toml:"base_url,omitempty"`
	APIKeyEnv string `toml:"api_key_env,omitempty"`
	// Models are tried in order: when one fails, the next is used.
	Models  []string `toml:"models,omitempty"`
	Region  string   `toml:"region,omitempty"`
	Profile string   `toml:"profile,omitempty"`
	// InstanceRole lets the AWS SDK ask EC2's instance metadata for credentials.
	InstanceRole bool `toml:"instance_role,omitempty"`
}

// Check says what is wrong with a provider. It never repeats a value that could
// be a key in the wrong place.
func (p Provider) Check() error {
	address, err := url.Parse(p.BaseURL)
	switch {
	case !slices.Contains(ProviderKinds, p.Kind):
		return fmt.Errorf("the kind is one of %s, not %q", strings.Join(ProviderKinds, ", "), p.Kind)
	case p.BaseURL != "" && (err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https"):
		return errors.New(`base_url is an address such as "http://localhost:11434/v1"`)
	case p.BaseURL != "" && (address.User != nil || address.RawQuery != ""):
		return errors.New("base_url may hold no password or query; store the key in Settings, or name it with api_key_env")
	case p.APIKeyEnv != "" && !store.IsVariableName(p.APIKeyEnv):
		return errors.New("api_key_env is the name of a variable, not the key itself")
	case slices.Contains(p.Models, ""):
		return errors.New("a model's name is empty")
	case p.Kind != Bedrock && (p.Region != "" || p.Profile != "" || p.InstanceRole):
		return errors.New("region, profile and instance_role are for bedrock only")
	case p.Kind == ClaudeCLI && (p.BaseURL != "" || p.APIKeyEnv != ""):
		return errors.New("claude-cli uses Claude Code's own login, so it takes no base_url or api_key_env")
	}
	return nil
}
