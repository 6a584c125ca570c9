package content

import (
	"bytes"
	"errors"
	"hash/crc32"
	"io"
	"slices"
	"sync"
)

var chunkBuffers = sync.Pool{New: func() any { return new([chunkSize]byte) }}

// ReadError is a failure of what was being stored, and not of the store.
type ReadError struct{ error }

// Unwrap returns the cause.
func (e ReadError) Unwrap() error { return e.error }

// Put stores all that r has, and returns its ID and its length.
func (s *Store) Put(r io.Reader) (ID, int64, error) { return split(r, s.put) }

// PutBytes is Put for what is in memory.
func (s *Store) PutBytes(data []byte) (ID, error) {
	id, _, err := s.Put(bytes.NewReader(data))
	return id, err
}

// IDOf returns the ID that Put would, and stores nothing.
func IDOf(r io.Reader) (ID, error) {
	id, _, err := split(r, func(kind byte, data []byte) (ID, error) { return hashOf(kind, data), nil })
	return id, err
}

func split(r io.Reader, put func(kind byte, data []byte) (ID, error)) (id ID, size int64, err error) {
	buffer := chunkBuffers.Get().(*[chunkSize]byte)
	defer chunkBuffers.Put(buffer)
	var list []byte
	for n := chunkSize; n == chunkSize; {
		n, err = io.ReadFull(r, buffer[:])
		if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			return ID{}, 0, ReadError{err}
		}
		id, err = put(dataKind, buffer[:n])
		if err != nil {
			return ID{}, 0, err
		}
		list = append(list, id[:]...)
		size += int64(n)
	}
	if len(list) > len(id) {
		id, err = put(listKind, list)
	}
	return id, size, err
}

// PutRecords stores a sorted list of records that each end in a NUL. It splits them
// where their own content says, so that two such lists share all but what differs.
func (s *Store) PutRecords(records []byte) (ID, error) {
	const recordsPerChunk = 128 // on average
	var list []byte
	start, end := 0, 0
	for record := range bytes.SplitAfterSeq(records, []byte{0}) {
		end += len(record)
		if len(record) > 0 && crc32.ChecksumIEEE(record)%recordsPerChunk != 0 && end < len(records) {
			continue
		}
		id, err := s.put(dataKind, records[start:end])
		if err != nil {
			return ID{}, err
		}
		list = append(list, id[:]...)
		start = end
	}
	return s.put(listKind, list)
}

// chunksOf returns the data objects that make up some content, in order.
func (s *Store) chunksOf(id ID) ([]ID, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if at, has := s.index[id]; has && at.kind == dataKind {
		return []ID{id}, nil
	}
	_, list, err := s.read(id)
	var chunks []ID
	for raw := range slices.Chunk(list, len(id)) {
		if _, has := s.index[ID(raw)]; !has {
			return nil, ErrMissing
		}
		chunks = append(chunks, ID(raw))
	}
	return chunks, err
}

// Has reports whether the store has all of some content.
func (s *Store) Has(id ID) bool {
	_, err := s.chunksOf(id)
	return err == nil
}

// Copy writes some content to w.
func (s *Store) Copy(w io.Writer, id ID) error {
	chunks, err := s.chunksOf(id)
	for _, chunk := range chunks {
		_, data, err := s.get(chunk)
		if err != nil {
			return err
		}
		if _, err := w.Write(data); err != nil {
			return err
		}
	}
	return err
}

// Bytes returns some content.
func (s *Store) Bytes(id ID) ([]byte, error) {
	var data bytes.Buffer
	err := s.Copy(&data, id)
	return data.Bytes(), err
}
