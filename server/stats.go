package server

import (
	"context"
	"runtime"

	"conduit/wire"
)

func (*session) readStats(context.Context, wire.None) (wire.Stats, error) {
	// What a sync.Pool holds outlives one collection.
	runtime.GC()
	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	return wire.Stats{Goroutines: runtime.NumGoroutine(), Heap: memory.HeapAlloc}, nil
}
