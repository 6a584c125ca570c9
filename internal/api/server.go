// Package api is what a client can ask of the server: each method, with the types of
// its parameters and its result. Package rpc carries them.
//
// Fields and methods are only ever added within a protocol version, and unknown ones
// are ignored, so a running hook or terminal keeps working against a newer server.
// Nothing here is a format on disk.
package api

import (
	"conduit/internal/rpc"
)

// Methods on the server itself. Both succeed by ending the connection.
const (
	// RestartServer replaces the server with the binary on disk; agents run on.
	RestartServer rpc.Method[rpc.None, rpc.None] = "server.restart"
	// KillServer ends every agent, the server and the holder.
	KillServer rpc.Method[rpc.None, rpc.None] = "server.kill"
)

// ReadStats collects the server's garbage, and says what is left. It is for
// finding leaks.
const ReadStats rpc.Method[rpc.None, Stats] = "server.stats"

// Stats is the server's own measure of its resource use.
type Stats struct {
	Goroutines int `json:"goroutines"`
	// Heap is the size of the objects in use, in bytes.
	Heap uint64 `json:"heap"`
}
