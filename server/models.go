package server

import (
	"log/slog"
	"maps"
	"os"
	"slices"

	"conduit/llm"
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

func modelsRoutes(*wire.Mux[*session]) {}
