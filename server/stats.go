package server

import (
	"context"
	"runtime"

	"conduit/internal/api"
	"conduit/internal/rpc"
)

func (*session) readStats(context.Context, rpc.None) (api.Stats, error) {
	// What a sync.Pool holds outlives one collection.
	runtime.GC()
	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	return api.Stats{Goroutines: runtime.NumGoroutine(), Heap: memory.HeapAlloc}, nil
}
