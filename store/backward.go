package store

import (
	"bytes"
	"io"
	"iter"
	"os"
)

// backwardChunk is how much of a file is read at a time, unless a line is longer.
const backwardChunk = 64 << 10

// linesBackward yields a file's lines from the last to the first, each with its
// newline if it has one. It reads no more of the file than the caller asks for.
func linesBackward(file *os.File) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		offset, err := file.Seek(0, io.SeekEnd)
		if err != nil {
			yield(nil, err)
			return
		}
		var text []byte // the bytes from offset that have not been yielded
		for offset > 0 || len(text) > 0 {
			start := bytes.LastIndexByte(text[:max(0, len(text)-1)], '\n') + 1
			if start > 0 || offset == 0 {
				if !yield(text[start:], nil) {
					return
				}
				text = text[:start]
				continue
			}
			size := min(offset, int64(max(backwardChunk, len(text))))
			offset -= size
			chunk := make([]byte, size, int(size)+len(text))
			n, err := file.ReadAt(chunk, offset)
			if err != nil && err != io.EOF { // a failed append may have shortened the file
				yield(nil, err)
				return
			}
			text = append(chunk[:n], text...)
		}
	}
}

// recordsBackward yields a file's records from the newest. If wanted is not nil,
// only the lines that it accepts are parsed. Damaged lines are skipped.
func recordsBackward[T any](file *os.File, wanted func(line []byte) bool) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var none T
		for line, err := range linesBackward(file) {
			if err != nil {
				yield(none, err)
				return
			}
			if wanted != nil && !wanted(line) {
				continue
			}
			record, whole, err := parseRecord[T](file.Name(), line)
			if err != nil {
				yield(none, err)
				return
			}
			if whole && !yield(record, nil) {
				return
			}
		}
	}
}
