package server

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"conduit/board/view"
	"conduit/internal/api"
	"conduit/internal/rpc"
)

func boardRoutes(mux *rpc.Mux[*session]) {
	viewers := boardViewers{of: map[*session]*view.Viewer{}}
	route(mux, api.WatchBoard, toRead, func(s *session, ctx context.Context, q api.BoardQuery) (api.Board, error) {
		q.Dir = s.resolve(q.Dir)
		return viewers.get(s).Watch(ctx, q, s.boardWorkers)
	})
	route(mux, api.LeaveBoard, toRead, func(s *session, _ context.Context, turn int64) (rpc.None, error) {
		viewers.get(s).Leave(turn)
		return rpc.None{}, nil
	})
	route(mux, api.SteerBoard, toSpeak, func(_ *session, _ context.Context, order api.BoardOrder) (rpc.None, error) {
		return rpc.None{}, view.Steer(order)
	})
}

// boardViewers keeps what each connection last saw of a board.
type boardViewers struct {
	mu sync.Mutex
	of map[*session]*view.Viewer
}

func (v *boardViewers) get(s *session) *view.Viewer {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.of[s] == nil {
		v.of[s] = &view.Viewer{}
		context.AfterFunc(s.connected, func() {
			v.mu.Lock()
			defer v.mu.Unlock()
			delete(v.of, s)
		})
	}
	return v.of[s]
}

func (s *session) boardWorkers() (map[string]api.Worker, <-chan struct{}) {
	changed, panes := s.changed.Next(), map[string]api.Worker{}
	for _, a := range s.fleet.List() {
		panes[a.ID] = api.Worker{AgentID: a.ID, Name: a.Name}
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
func gateInALine(g api.Gate) string {
	if g.Source != api.SourcePrompt {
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
