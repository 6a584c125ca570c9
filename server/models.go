package server

import (
	"context"
	"log/slog"
	"maps"
	"os"
	"slices"

	"conduit/internal/llm"
	"conduit/store"
	"conduit/wire"
)

type models struct{ client *llm.Client }

func (s *server) startModels() error {
	s.models.client = llm.New(s.paths, os.Environ(), &s.changed)
	return s.models.client.Load()
}

func (s *server) modelsStatus() wire.ModelStatus { return s.models.client.Status() }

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

func modelsRoutes(mux *wire.Mux[*session]) {
	route(mux, wire.GetSettings, toRead, (*session).settings)
	route(mux, wire.TestProviders, toManage, (*session).testProviders)
	route(mux, wire.SaveProviders, toDecide, (*session).saveProviders)
	route(mux, wire.SetVariable, toDecide, (*session).setVariable)
}

func (s *session) settings(context.Context, wire.None) (wire.Settings, error) {
	settings, err := s.models.client.Settings()
	if err != nil {
		return settings, err
	}
	secrets, err := s.paths.Secrets().Load()
	for _, kind := range slices.Sorted(maps.Keys(secrets.Variables)) {
		for _, name := range slices.Sorted(maps.Keys(secrets.Variables[kind])) {
			settings.Variables = append(settings.Variables, wire.Variable{Kind: kind, Name: name})
		}
	}
	return settings, err
}

func (s *session) testProviders(ctx context.Context, _ wire.None) (wire.ProviderTests, error) {
	return s.models.client.Test(ctx)
}

func (s *session) saveProviders(ctx context.Context, change wire.ProviderChange) (wire.Settings, error) {
	if err := s.models.client.Save(change); err != nil {
		return wire.Settings{}, err
	}
	s.changed.Raise()
	return s.settings(ctx, wire.None{})
}

func (s *session) setVariable(ctx context.Context, v wire.Variable) (wire.Settings, error) {
	err := s.paths.Secrets().Update(func(secrets *store.Secrets) error { return secrets.SetVariable(v.Kind, v.Name, v.Value) })
	if err != nil {
		return wire.Settings{}, err
	}
	return s.settings(ctx, wire.None{})
}
