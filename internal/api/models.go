package api

import (
	"time"

	"conduit/internal/rpc"
)

// Methods on the model providers and the settings around them. Those that change
// something return the settings as they then are.
const (
	GetSettings rpc.Method[rpc.None, Settings] = "settings.get"
	// SaveProviders replaces the list of providers.
	SaveProviders rpc.Method[ProviderChange, Settings] = "settings.providers"
	// SetVariable sets, or with no value removes, a variable for a kind of agent.
	SetVariable rpc.Method[Variable, Settings] = "settings.variable"
	// TestProviders sends a tiny request to every model of every provider.
	TestProviders rpc.Method[rpc.None, ProviderTests] = "models.test"
)

// ModelStatus says who answered last, what went wrong last, and what today has used.
type ModelStatus struct {
	Provider string `json:"provider,omitempty"`
	Model    string `json:"model,omitempty"`
	// Error is the latest error. It is cleared when a request succeeds with no failed
	// attempt.
	Error   string    `json:"fault,omitempty"`
	ErrorAt time.Time `json:"fault_at,omitzero"`

	Calls  int64 `json:"calls"`
	Tokens int64 `json:"tokens"`
	// CallCap and TokenCap are a day's limits; 0 is none.
	CallCap  int64      `json:"call_cap"`
	TokenCap int64      `json:"token_cap"`
	Purposes []ModelUse `json:"purposes,omitempty"`
}

// Capped reports whether today's allowance is spent.
func (s ModelStatus) Capped() bool {
	return s.CallCap > 0 && s.Calls >= s.CallCap || s.TokenCap > 0 && s.Tokens >= s.TokenCap
}

// ModelUse is what one purpose, such as the Supervisor, has used in a day.
type ModelUse struct {
	Purpose      string `json:"purpose"`
	Calls        int64  `json:"calls"`
	InputTokens  int64  `json:"input_tokens"`
	OutputTokens int64  `json:"output_tokens"`
}

// Settings is what the Settings dialog shows. It holds no key and no variable's value.
type Settings struct {
	Providers []ProviderView `json:"providers"`
	// Discovered means that none is written down, and these come from the environment.
	Discovered bool       `json:"discovered"`
	Variables  []Variable `json:"variables"`
	// Revision changes whenever the providers do.
	Revision string `json:"revision"`
}

// Provider is one [[providers]] table. What is empty takes its default.
type Provider struct {
	Kind         string   `json:"kind"`
	BaseURL      string   `json:"base_url,omitempty"`
	APIKeyEnv    string   `json:"api_key_env,omitempty"`
	Models       []string `json:"models,omitempty"`
	Region       string   `json:"region,omitempty"`
	Profile      string   `json:"profile,omitempty"`
	InstanceRole bool     `json:"instance_role,omitempty"`
}

// ProviderView is a provider's configuration, with its effective values.
type ProviderView struct {
	Provider
	// Destination says in words where text would go.
	Destination string `json:"destination"`
	// EffectiveModels is the models in use, in the order in which they are tried.
	EffectiveModels []string `json:"ladder"`
	// KeyFrom is KeyStored, a variable's name, or empty if there is no key.
	KeyFrom string `json:"key_from,omitempty"`
}

// KeyStored marks a key that was typed into Settings.
const KeyStored = "stored"

// ProviderChange is a new list of providers. It is refused unless Revision is current.
type ProviderChange struct {
	Revision  string         `json:"revision"`
	Providers []ProviderEdit `json:"providers"`
}

// ProviderEdit is one provider of a new list.
type ProviderEdit struct {
	Provider
	// Was is its place in the old list, from 1, or 0 for a new one.
	Was int `json:"was,omitempty"`
	// Key is stored for this provider's endpoint. Empty keeps what is there.
	Key       string `json:"key,omitempty"`
	ForgetKey bool   `json:"forget_key,omitempty"`
}

// Variable is set in the environment of every agent of a kind.
type Variable struct {
	Kind  string `json:"kind"`
	Name  string `json:"name"`
	Value string `json:"value,omitempty"`
}

// ProviderTests is the outcome of TestProviders.
type ProviderTests struct {
	// Before is the status before the tests.
	Before ModelStatus    `json:"before"`
	Tests  []ProviderTest `json:"tests"`
}

// ProviderTest is the result of a tiny request to one model. Fault is empty if it
// answered.
type ProviderTest struct {
	// Place is the provider's place in the list, from 0.
	Place       int    `json:"place"`
	Provider    string `json:"provider"`
	Destination string `json:"destination"`
	Model       string `json:"model"`
	Error       string `json:"fault,omitempty"`
	Next        string `json:"next,omitempty"`
}
