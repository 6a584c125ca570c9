package vterm

import (
	"bytes"

	"github.com/golang/snappy"
)

const chunkSize = 16 << 10

// chunk is a run of history's packed records.
type chunk struct {
	data       []byte
	compressed bool
	// size is its room for records, which counts toward history's limit in either form.
	size int
}

// records returns them without changing the chunk.
func (c *chunk) records() []byte {
	if !c.compressed {
		return c.data
	}
	records, _ := snappy.Decode(make([]byte, c.size), c.data) // it is what compress wrote
	return records
}

// expand puts the records in a form that can be changed.
func (c *chunk) expand() {
	c.data = c.records()
	c.compressed = false
}

func (c *chunk) compress() {
	if !c.compressed {
		c.data = bytes.Clone(snappy.Encode(nil, c.data)) // without the room that Encode has left
		c.compressed = true
	}
}
