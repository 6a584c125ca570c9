package server

import "conduit/wire"

type supervision struct{}

func (s *server) startSupervisor() error { return nil }

func (s *server) supervisorStatus() wire.SupervisorStatus { return wire.SupervisorStatus{} }

func supervisorRoutes(*wire.Mux[*session]) {}
