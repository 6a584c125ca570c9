package server

import (
	"context"
	"log/slog"
	"maps"
	"os"
	"slices"

	"conduit/internal/api"
	"conduit/internal/llm"
	"conduit/internal/rpc"
	"conduit/store"
)

type models struct{ client *llm.Client }

func (s *server) startModels() error {
	s.models.client = llm.New(s.settings, os.Environ(), &s.changed)
	return s.models.client.Load()
}

func (s *server) modelsStatus() api.ModelStatus { return s.models.client.Status() }

// extraEnv is what the person has set for a kind of agent, as NAME=value.
func (s *server) extraEnv(kind string) (env []string) {
	secrets, err := s.paths.Secrets().Load()
	if err != nil {
		slog.Warn("read the agents' variables", "err", err)
	}
	for _, name := range slices.Sorted(maps.Keys(secrets.Variables[kind])) {
		env = append(env, name+"="+secrets.Variables[kind][name])
	}
	return env
}

func modelsRoutes(mux *rpc.Mux[*session]) {
	route(mux, api.GetSettings, toRead, (*session).getSettings)
	route(mux, api.TestProviders, toManage, (*session).testProviders)
	route(mux, api.SaveProviders, toDecide, (*session).saveProviders)
	route(mux, api.SetVariable, toDecide, (*session).setVariable)
}

func (s *session) getSettings(context.Context, rpc.None) (api.Settings, error) {
	settings, err := s.models.client.Settings()
	if err != nil {
		return settings, err
	}
	secrets, err := s.paths.Secrets().Load()
	for _, kind := range slices.Sorted(maps.Keys(secrets.Variables)) {
		for _, name := range slices.Sorted(maps.Keys(secrets.Variables[kind])) {
			settings.Variables = append(settings.Variables, api.Variable{Kind: kind, Name: name})
		}
	}
	return settings, err
}

func (s *session) testProviders(ctx context.Context, _ rpc.None) (api.ProviderTests, error) {
	return s.models.client.Test(ctx)
}

func (s *session) saveProviders(ctx context.Context, change api.ProviderChange) (api.Settings, error) {
	if err := s.models.client.Save(change); err != nil {
		return api.Settings{}, err
	}
	s.changed.Raise()
	return s.getSettings(ctx, rpc.None{})
}

func (s *session) setVariable(ctx context.Context, v api.Variable) (api.Settings, error) {
	err := s.paths.Secrets().Update(func(secrets *store.Secrets) error { return secrets.SetVariable(v.Kind, v.Name, v.Value) })
	if err != nil {
		return api.Settings{}, err
	}
	return s.getSettings(ctx, rpc.None{})
}
