package server

import "conduit/wire"

func undoRoutes(*wire.Mux[*session]) {}

func (s *server) previewGates() {}
