package server

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"conduit/board/view"
	"conduit/wire"
)

func boardRoutes(mux *wire.Mux[*session]) {
	viewers := boardViewers{of: map[*session]*view.Viewer{}}
	route(mux, wire.WatchBoard, toRead, func(s *session, ctx context.Context, q wire.BoardQuery) (wire.Board, error) {
		q.Dir = s.resolve(q.Dir)
		return viewers.get(ctx, s).Watch(ctx, q, s.boardWorkers)
	})
	route(mux, wire.LeaveBoard, toRead, func(s *session, ctx context.Context, turn int64) (wire.None, error) {
		viewers.get(ctx, s).Leave(turn)
		return wire.None{}, nil
	})
	route(mux, wire.SteerBoard, toSpeak, func(_ *session, _ context.Context, order wire.BoardOrder) (wire.None, error) {
		return wire.None{}, view.Steer(order)
	})
}

// boardViewers keeps what each connection last saw of a board.
type boardViewers struct {
	mu sync.Mutex
	of map[*session]*view.Viewer
}

// get is given a call's context, which ends with the connection.
func (v *boardViewers) get(ctx context.Context, s *session) *view.Viewer {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.of[s] == nil {
		v.of[s] = &view.Viewer{}
		context.AfterFunc(ctx, func() {
			v.mu.Lock()
			defer v.mu.Unlock()
			delete(v.of, s)
		})
	}
	return v.of[s]
}

func (s *session) boardWorkers() (map[string]wire.Worker, <-chan struct{}) {
	changed, panes := s.changed.Next(), map[string]wire.Worker{}
	for _, a := range s.fleet.List() {
		panes[a.ID] = wire.Worker{AgentID: a.ID, Name: a.Name}
	}
	for _, g := range s.gates.Open() {
		if pane, exists := panes[g.AgentID]; exists && pane.GateID == "" {
			pane.GateID, pane.Question = g.ID, gateInALine(g)
			panes[g.AgentID] = pane
		}
	}
	return panes, changed
}

// gateInALine is what a card says of a gate. A prompt's text starts with the screen above it.
func gateInALine(g wire.Gate) string {
	if g.Source != wire.SourcePrompt {
		return g.Text
	}
	lines := strings.Split(g.Text, "\n")
	for _, line := range slices.Backward(lines) {
		if strings.Contains(line, "?") {
			return cmp.Or(g.Command, line)
		}
	}
	return cmp.Or(g.Command, lines[len(lines)-1])
}
