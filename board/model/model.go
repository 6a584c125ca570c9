// Package model is the contract between a workflow and the model that composes
// and checks it: a prompt goes out under a role, and JSON comes back.
//
// Every question is a call of its own, with no history and no tools to change
// anything, so a checker never sees the reasoning of what it judges.
package model

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"conduit/internal/api"
	"conduit/internal/llm"
	"conduit/store"
	"conduit/store/config"
)

// Role names what a question is for, such as "composer" or "card-checker".
type Role string

// Question is one call.
type Question struct {
	Role Role
	// Attempt counts from 1.
	Attempt int
	Prompt  string
}

// Model answers questions. It is safe for concurrent use.
type Model interface {
	// Reply returns all that the model said.
	Reply(ctx context.Context, q Question) (string, error)
	// String says in words who answers.
	String() string
	// Identity changes when the answers may. It can hold a secret: hash it, never print it.
	Identity() string
}

// ErrNone means that there is no model to ask.
var ErrNone = errors.New("there is no model to ask; set CONDUCTOR_DECOMPOSE_COMMAND, " +
	"add a provider in Settings (prefix, then S), or install claude or codex")

// Choose picks CONDUCTOR_DECOMPOSE_COMMAND, else Conduit's providers, else an
// installed agent CLI, all as env has them. It sends nothing.
func Choose(paths store.Paths, env api.Env) (Model, error) {
	get := func(name string) string { return strings.TrimSpace(env.Get(name)) }
	if line := get("CONDUCTOR_DECOMPOSE_COMMAND"); line != "" {
		return command{line, env}, nil
	}
	client := llm.New(config.NewLoader(paths), env, nil)
	settings, err := client.Settings()
	noCodex := get("CONDUCTOR_DECOMPOSE_CODEX") == "0"
	if err == nil && settings.Discovered && noCodex && get("OPENAI_API_KEY") != "" {
		// conductor-board takes these two variables to mean OpenAI, whatever other keys are set.
		client = llm.New(config.NewLoader(paths), env.Without("AWS_", "ANTHROPIC_", "PATH="), nil)
		settings, err = client.Settings()
	}
	if err != nil {
		return nil, fmt.Errorf("choose a model: %w", err)
	}
	// A Claude login that was merely found is used below, with the person's own
	// model rather than the provider's small one.
	isAPI := func(p api.ProviderView) bool { return p.Kind != config.ClaudeCLI }
	if !settings.Discovered || slices.ContainsFunc(settings.Providers, isAPI) {
		return providers{client, settings.Providers}, nil
	}
	if program := env.Program("claude"); program != "" {
		return claude{program, env}, nil
	}
	if program := env.Program("codex"); program != "" && !noCodex {
		return codex{program, env}, nil
	}
	return nil, ErrNone
}
