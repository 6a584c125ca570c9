// Package llm asks language models, through one tool loop for every provider.
//
// Nothing is sent except by Run, Test and a SpeechClient, and all that Run sends is
// redacted. A key goes only to its own endpoint. Every request is bounded in time and
// size, and counted against a daily cap. When a model fails it is put in back-off, and the
// next one continues from the same transcript, so that no tool runs twice.
package llm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"conduit/internal/api"
	"conduit/internal/broadcast"
	"conduit/store"
	"conduit/store/config"
)

// Tool is something that a model may call.
type Tool struct {
	Name, Description string
	// Schema is a JSON schema of an object. Run is given only input that is valid
	// against it, apart from null and unknown properties.
	Schema json.RawMessage
	// Run's result, or its error, goes back to the model. Once it has succeeded
	// it is not run again with the same input in that request.
	Run func(ctx context.Context, input json.RawMessage) (string, error)
}

// Message is one side's turn in a conversation.
type Message struct {
	FromModel bool
	Text      string
}

// Request is a conversation for a model to continue.
type Request struct {
	// Purpose names the caller on the meter: "supervisor", "keeper" or "board".
	Purpose  string
	System   string
	Messages []Message
	Tools    []Tool
	// MustCall names a tool that has to be called. The request ends after the turn
	// in which it ran without error. A model that leaves it out is asked once more.
	MustCall string
	// Continue, while it returns true, gives the model more turns after MustCall has run. The
	// first turn that runs no new call is the last.
	Continue func() bool
	// MaxBusyWait is how long to wait, once, if no model answers and one is rate limited or
	// overloaded.
	MaxBusyWait time.Duration
	// OnText is given the reply as it arrives, on Run's goroutine.
	OnText func(string)
	// MaxTokens bounds one turn's reply, where the provider needs a bound; 0 is 4096. Claude
	// gets more on top, to think in.
	MaxTokens int
	// MaxCalls, if set, is the most turns that the model gets. A turn takes more than one
	// request if a model fails. Using them all is no error once MustCall has run.
	MaxCalls int
	// Cache asks the provider to keep the instructions, the tools and the conversation so far, which will be sent again.
	Cache bool
}

// Result is a finished request.
type Result struct {
	// Text is all that the model said, its turns parted by blank lines.
	Text            string
	Provider, Model string
	// Calls counts the requests that were sent, also if Run fails.
	Calls int
}

// ErrNoProvider means that there is no model to ask.
var ErrNoProvider = errors.New("no model provider is set up; add one in Settings (prefix, then S) or under [[providers]] in config.toml")

// ErrDailyCap is the cause of a RetryError once today's allowance is spent.
var ErrDailyCap = errors.New("the daily cap on model use is reached; raise daily_calls or daily_tokens under [models] in config.toml")

// ErrSupervisorShare is the cause of a RetryError once the Supervisor has spent its half of
// today's allowance. The other purposes go on.
var ErrSupervisorShare = errors.New("the Supervisor has spent its half of the daily cap, and rests until midnight; raise daily_calls or daily_tokens under [models] in config.toml")

// RetryError is a failure after which nothing is sent before At.
type RetryError struct {
	At    time.Time
	Cause error
}

func (e *RetryError) Error() string {
	return fmt.Sprintf("%v (try again at %s)", e.Cause, e.At.Format(time.TimeOnly))
}

func (e *RetryError) Unwrap() error { return e.Cause }

// Client is safe for concurrent use.
type Client struct {
	settings *config.Loader
	paths    store.Paths
	env      api.Env
	meter    meter
	// minBackoff is the length of a first back-off. Tests shorten it.
	minBackoff time.Duration
	// saving lets one change of the settings through at a time.
	saving sync.Mutex

	mu sync.Mutex
	// backoffs holds the back-off of each model that has failed, by candidate.id.
	backoffs map[string]backoff
	// clients keeps connections and AWS credentials, by provider.id.
	clients map[string]providerClient
}

// New returns a client that reads the settings whenever it is used, and raises
// changed, which may be nil, when its Status changes.
func New(settings *config.Loader, env []string, changed *broadcast.Signal) *Client {
	paths := settings.Paths()
	return &Client{
		settings: settings, paths: paths, env: env, backoffs: map[string]backoff{}, clients: map[string]providerClient{},
		meter:      meter{file: store.Doc[usageFile](paths.In("models.json")), changed: changed},
		minBackoff: defaultMinBackoff,
	}
}

// Destinations says in words where text would go, in order. It is empty if there
// is no provider, or the settings cannot be read.
func (c *Client) Destinations() []string {
	s, _ := c.load()
	var places []string
	for _, p := range s.providers {
		places = append(places, p.destination())
	}
	return places
}

// Load reads the meter and the caps, for Status to show before the first request.
func (c *Client) Load() error {
	if written, err := c.settings.Load(); err == nil {
		c.meter.setLimits(written.ModelLimits)
	}
	return c.meter.load()
}

// Status reads no file, and waits for none.
func (c *Client) Status() api.ModelStatus { return c.meter.status() }

// Redact removes from text what Run removes from a request: anything that the function
// Redact matches, and the exact secrets that Conduit holds.
func (c *Client) Redact(text string) string {
	s, _ := c.load() // without settings, the patterns and the environment still apply
	return s.redactor(c.env)(text)
}
