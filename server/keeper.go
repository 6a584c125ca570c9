package server

import "conduit/wire"

type keeping struct{}

func (s *server) startKeeper() error { return nil }

func (s *server) keeperStatus() wire.KeeperStatus { return wire.KeeperStatus{} }

func keeperRoutes(*wire.Mux[*session]) {}
