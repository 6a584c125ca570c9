package server

import (
	"context"
	"log/slog"
	"maps"
	"slices"

	"conduit/internal/api"
	"conduit/internal/broadcast"
	"conduit/internal/llm"
	"conduit/internal/rpc"
	"conduit/store"
)

// agentVariables returns what the person has set for a kind of agent, as NAME=value.
func agentVariables(paths store.Paths) func(kind string) []string {
	return func(kind string) (env []string) {
		secrets, err := paths.Secrets().Load()
		if err != nil {
			slog.Warn("read the agents' variables", "err", err)
		}
		for _, name := range slices.Sorted(maps.Keys(secrets.Variables[kind])) {
			env = append(env, name+"="+secrets.Variables[kind][name])
		}
		return env
	}
}

// modelHandlers set the model providers, and the variables that agents get.
type modelHandlers struct {
	paths   store.Paths
	models  *llm.Client
	changed *broadcast.Signal
}

func (h modelHandlers) register(r *router) {
	route(r, api.GetSettings, toRead, h.getSettings)
	route(r, api.TestProviders, toManage, h.testProviders)
	route(r, api.SaveProviders, toDecide, h.saveProviders)
	route(r, api.SetVariable, toDecide, h.setVariable)
}

func (h modelHandlers) getSettings(context.Context, *caller, rpc.None) (api.Settings, error) {
	settings, err := h.models.Settings()
	if err != nil {
		return settings, err
	}
	secrets, err := h.paths.Secrets().Load()
	for _, kind := range slices.Sorted(maps.Keys(secrets.Variables)) {
		for _, name := range slices.Sorted(maps.Keys(secrets.Variables[kind])) {
			settings.Variables = append(settings.Variables, api.Variable{Kind: kind, Name: name})
		}
	}
	return settings, err
}

func (h modelHandlers) testProviders(ctx context.Context, _ *caller, _ rpc.None) (api.ProviderTests, error) {
	return h.models.Test(ctx)
}

func (h modelHandlers) saveProviders(ctx context.Context, c *caller, change api.ProviderChange) (api.Settings, error) {
	if err := h.models.Save(change); err != nil {
		return api.Settings{}, err
	}
	h.changed.Raise()
	return h.getSettings(ctx, c, rpc.None{})
}

func (h modelHandlers) setVariable(ctx context.Context, c *caller, v api.Variable) (api.Settings, error) {
	err := h.paths.Secrets().Update(func(secrets *store.Secrets) error { return secrets.SetVariable(v.Kind, v.Name, v.Value) })
	if err != nil {
		return api.Settings{}, err
	}
	return h.getSettings(ctx, c, rpc.None{})
}
