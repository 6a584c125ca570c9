package server

import (
	"context"

	"conduit/wire"
)

func (s *session) listUsage(context.Context, wire.None) ([]wire.AgentUsage, error) {
	rows := []wire.AgentUsage{}
	for _, a := range s.fleet.All() {
		if a.Info().Guard != wire.GuardNone {
			rows = append(rows, a.Usage())
		}
	}
	return inScope(s, rows, func(u wire.AgentUsage) string { return u.Project })
}
