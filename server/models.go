package server

import "conduit/wire"

type models struct{}

func (s *server) startModels() error { return nil }

func (s *server) modelsStatus() wire.ModelStatus { return wire.ModelStatus{} }

func modelsRoutes(*wire.Mux[*session]) {}
