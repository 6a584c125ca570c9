package server

import (
	"sync"

	"conduit/wire"
)

type supervision struct {
	proposers []proposer
	closing   sync.Mutex
}

func (s *server) startSupervisor() error { return nil }

func (s *server) supervisorStatus() wire.SupervisorStatus { return wire.SupervisorStatus{} }

func supervisorRoutes(*wire.Mux[*session]) {}
