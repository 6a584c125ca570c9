package server

import "conduit/wire"

type voicing struct{}

func (s *server) startVoice() error { return nil }

func voiceRoutes(*wire.Mux[*session]) {}
