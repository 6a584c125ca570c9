package memtrim

import (
	"runtime"
	"runtime/metrics"
	"testing"
	"time"
)

func TestGiveBackFreesEachBurst(t *testing.T) {
	const burst = 64 << 20
	held := func() uint64 {
		heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/free:bytes"}}
		metrics.Read(heap)
		return heap[0].Value.Uint64() + heap[1].Value.Uint64()
	}
	go GiveBack()
	for round := range 2 {
		garbage := make([]byte, burst)
		runtime.GC() // finds it live, so the runtime by itself has no cause to look again
		runtime.KeepAlive(garbage)
		for deadline := time.Now().Add(time.Minute); held() > burst/2; time.Sleep(10 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("after burst %d, the heap still holds %d MB", round+1, held()>>20)
			}
		}
	}
}
