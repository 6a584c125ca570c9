package wire

// ReadStats collects the server's garbage, and says what is left. It is for
// finding leaks.
const ReadStats Method[None, Stats] = "server.stats"

// Stats is what only the server can tell of its own size.
type Stats struct {
	Goroutines int `json:"goroutines"`
	// Heap is the size of the objects in use, in bytes.
	Heap uint64 `json:"heap"`
}
