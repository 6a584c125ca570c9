package server

import "conduit/wire"

type notifying struct{}

func (s *server) startNotifier() {}

func notifyRoutes(*wire.Mux[*session]) {}
