package vterm

import (
	"encoding/binary"
	"iter"
	"slices"
)

const (
	historyLines    = 10_000 // unless SetHistoryLimit says otherwise
	maxHistoryLines = 100_000
	// historyBytes is for each historyLines of the limit. Only very long lines reach it first.
	historyBytes = 8 << 20
)

// history is the logical lines that have left the main screen, as packed records in a
// queue of chunks. The garbage collector sees only a few hundred pointers, and a flood
// reuses them once it is full. The first chunk and the last are never compressed.
type history struct {
	chunks []chunk
	start  int // of the oldest record, in the first chunk
	lines  int
	limit  int    // of lines
	bytes  int    // the size of all chunks
	spare  []byte // the chunk last emptied
}

func (h *history) push(p packed) {
	size := len(p.text) + len(p.runs) + 2*binary.MaxVarintLen32
	last := len(h.chunks) - 1
	if last < 0 || len(h.chunks[last].data)+size > h.chunks[last].size {
		data := h.spare[:0]
		h.spare = nil
		if cap(data) < size {
			data = make([]byte, 0, max(size, chunkSize))
		}
		h.chunks = append(h.chunks, chunk{data: data, size: cap(data)})
		h.bytes += cap(data)
		last++
	}
	h.chunks[last].data = p.appendTo(h.chunks[last].data)
	h.lines++
	h.trim()
}

func (h *history) trim() {
	for h.lines > h.limit || h.bytes > historyBytes*(1+(h.limit-1)/historyLines) {
		h.dropOldest()
	}
}

// HistoryLimit is the most lines that history keeps.
func (t *Terminal) HistoryLimit() int { return t.history.limit }

// SetHistoryLimit sets that, to at most 100,000. A snapshot does not hold it: a restored
// terminal has the default, or room for the lines that it came with.
func (t *Terminal) SetHistoryLimit(lines int) {
	t.history.limit = clamp(lines, 0, maxHistoryLines)
	t.history.trim()
}

// CompressHistory makes the history smaller, and changes nothing that shows. Call it when
// output has paused: a flood would soon drop what it had paid to compress.
func (t *Terminal) CompressHistory() {
	for i := 1; i < len(t.history.chunks)-1; i++ {
		t.history.chunks[i].compress()
	}
}

func (h *history) dropOldest() {
	records := h.chunks[0].data
	_, rest := cutPacked(records[h.start:])
	h.start = len(records) - len(rest)
	h.lines--
	if len(rest) == 0 {
		h.dropChunk(0)
	}
}

// dropChunk drops the first chunk or the last.
func (h *history) dropChunk(i int) {
	h.spare = h.chunks[i].data
	h.bytes -= h.chunks[i].size
	h.chunks = slices.Delete(h.chunks, i, i+1)
	if i == 0 {
		h.start = 0
	}
	if len(h.chunks) > 0 {
		h.chunks[0].expand()
		h.chunks[len(h.chunks)-1].expand()
	}
}

func (h *history) records(i int) []byte {
	if i == 0 {
		return h.chunks[0].data[h.start:]
	}
	return h.chunks[i].records()
}

// pop removes the newest line, which is valid until the next push.
func (h *history) pop() packed {
	last := len(h.chunks) - 1
	var p packed
	size := 0 // of the last record
	for rest := h.records(last); len(rest) > 0; {
		size = len(rest)
		p, rest = cutPacked(rest)
	}
	h.chunks[last].data = h.chunks[last].data[:len(h.chunks[last].data)-size]
	if len(h.records(last)) == 0 {
		h.dropChunk(last)
	}
	h.lines--
	return p
}

// all yields the lines, oldest first.
func (h *history) all() iter.Seq[packed] {
	return func(yield func(packed) bool) {
		for i := range h.chunks {
			for rest := h.records(i); len(rest) > 0; {
				var p packed
				p, rest = cutPacked(rest)
				if !yield(p) {
					return
				}
			}
		}
	}
}
