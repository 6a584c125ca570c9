// Package memtrim keeps a long-lived process small. Go's collector lets a heap grow to
// twice what is live, and a process that falls idle would stay so for minutes.
//
// Nothing here runs while a process is idle.
package memtrim

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// A burst is over when less than maxQuietBytes are allocated within quietPeriod.
	quietPeriod   = 400 * time.Millisecond
	maxQuietBytes = 256 << 10
	// minBurstBytes is the least allocation that is worth a collection. It keeps the
	// collection that the runtime forces every two minutes from counting as a burst.
	minBurstBytes = 1 << 20
)

// init puts the first collection off from 4 MB to 8. The binary's libraries allocate most of
// that as they are initialised, and to collect then would add 3 ms to every command.
func init() {
	usual := debug.SetGCPercent(200)
	runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}

// GiveBack returns unused memory to the system after each burst of allocation,
// start-up included. It never returns.
func GiveBack() {
	for trimmed := uint64(0); ; <-nextCollection() {
		if allocated()-trimmed >= minBurstBytes {
			waitForQuiet()
			runtime.GC() // what a sync.Pool holds outlives one collection
			debug.FreeOSMemory()
			trimmed = allocated()
		}
	}
}

func waitForQuiet() {
	for {
		before := allocated()
		time.Sleep(quietPeriod)
		if allocated()-before < maxQuietBytes {
			return
		}
	}
}

// nextCollection returns a channel that is closed when the collector has run.
func nextCollection() <-chan struct{} {
	collected := make(chan struct{})
	// A pointer, because smaller garbage may share its block with something live.
	runtime.AddCleanup(new(*byte), func(c chan struct{}) { close(c) }, collected)
	return collected
}

// allocated is how many bytes the process has ever allocated.
func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
