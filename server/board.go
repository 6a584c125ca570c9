package server

import (
	"context"
	"sync"

	"conduit/agent"
	"conduit/board/view"
	"conduit/gate"
	"conduit/internal/api"
	"conduit/internal/broadcast"
	"conduit/internal/rpc"
)

// boardHandlers show and steer workflow boards.
type boardHandlers struct {
	fleet   *agent.Fleet
	agents  agentHandlers
	gates   *gate.Queue
	changed *broadcast.Signal

	mu sync.Mutex
	// viewers keep what each connection last saw of a board.
	viewers map[*caller]*view.Viewer
}

func (h *boardHandlers) register(r *router) {
	h.viewers = map[*caller]*view.Viewer{}
	route(r, api.WatchBoard, toRead, h.watch)
	route(r, api.LeaveBoard, toRead, h.leave)
	route(r, api.SteerBoard, toSpeak, steerBoard)
	route(r, api.ListWorkers, toRead, h.listWorkers)
	route(r, api.ChangeCard, toManage, changeCard)
	route(r, api.StartBoard, toManage, h.start)
}

func (h *boardHandlers) watch(ctx context.Context, c *caller, q api.BoardQuery) (api.Board, error) {
	q.Dir = c.resolve(q.Dir)
	return h.viewerOf(c).Watch(ctx, q, h.workers)
}

func (h *boardHandlers) leave(_ context.Context, c *caller, turn int64) (rpc.None, error) {
	h.viewerOf(c).Leave(turn)
	return rpc.None{}, nil
}

func steerBoard(_ context.Context, _ *caller, order api.BoardCommand) (rpc.None, error) {
	return rpc.None{}, view.ApplyCommand(order)
}

func (h *boardHandlers) viewerOf(c *caller) *view.Viewer {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.viewers[c] == nil {
		h.viewers[c] = &view.Viewer{}
		context.AfterFunc(c.connected, func() {
			h.mu.Lock()
			defer h.mu.Unlock()
			delete(h.viewers, c)
		})
	}
	return h.viewers[c]
}

func (h *boardHandlers) workers() (map[string]api.Worker, <-chan struct{}) {
	changed := h.changed.Next()
	panes := map[string]api.Worker{}
	for _, a := range h.fleet.List() {
		panes[a.ID] = api.Worker{AgentID: a.ID, Name: a.Name}
	}
	for _, g := range h.gates.Open() {
		if pane, exists := panes[g.AgentID]; exists && pane.GateID == "" {
			pane.GateID = g.ID
			pane.Question = g.Line()
			panes[g.AgentID] = pane
		}
	}
	return panes, changed
}
