package server

import (
	"context"

	"conduit/internal/api"
	"conduit/internal/rpc"
)

func (s *session) listUsage(context.Context, rpc.None) ([]api.AgentUsage, error) {
	rows := []api.AgentUsage{}
	for _, a := range s.fleet.All() {
		if a.Info().Guard != api.GuardNone {
			rows = append(rows, a.Usage())
		}
	}
	return inScope(s, rows, func(u api.AgentUsage) string { return u.Project })
}
