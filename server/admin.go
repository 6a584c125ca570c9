package server

import (
	"cmp"
	"context"
	"fmt"
	"runtime"

	"conduit/agent"
	"conduit/gate"
	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/store"
	"conduit/workspace/history"
)

// adminHandlers are about the server itself.
type adminHandlers struct {
	fleet      *agent.Fleet
	gates      *gate.Queue
	history    *history.History
	backlog    *store.Backlog
	operations *fileOperations
	host       Host
	exit       func()
}

func (h adminHandlers) register(r *router) {
	route(r, api.RestartServer, toManage, h.restart)
	route(r, api.KillServer, toManage, h.kill)
	route(r, api.ReadStats, toManage, readStats)
}

// restart ends this process; the holder starts the next.
func (h adminHandlers) restart(ctx context.Context, _ *caller, _ rpc.None) (rpc.None, error) {
	resume := h.operations.pause()
	if err := cmp.Or(h.gates.Flush(), h.fleet.Flush()); err != nil {
		resume()
		return rpc.None{}, fmt.Errorf("the server runs on, since the next would lack what is not saved yet: %w", err)
	}
	h.history.Flush(ctx)
	h.fleet.Pause()
	h.backlog.Drain()
	h.exit()
	return rpc.None{}, nil
}

func (h adminHandlers) kill(ctx context.Context, _ *caller, _ rpc.None) (rpc.None, error) {
	h.fleet.StopAll(context.WithoutCancel(ctx)) // the caller may be in one of the panes
	h.operations.pause()
	h.history.Flush(context.WithoutCancel(ctx))
	h.backlog.Wait()
	h.host.Shutdown()
	return rpc.None{}, nil
}

func readStats(context.Context, *caller, rpc.None) (api.Stats, error) {
	// What a sync.Pool holds outlives one collection.
	runtime.GC()
	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	return api.Stats{Goroutines: runtime.NumGoroutine(), Heap: memory.HeapAlloc}, nil
}
