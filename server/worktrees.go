package server

import "conduit/wire"

func worktreeRoutes(mux *wire.Mux[*session]) {}
