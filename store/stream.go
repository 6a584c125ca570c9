package store

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
)

// A stream's file is rotated at streamSize, and streamFiles old ones are kept.
const (
	streamSize  = 4 << 20
	streamFiles = 7
)

// Stream is the path of a Log that rotates, and so forgets its oldest records. It
// does not wait for the disk.
type Stream[T any] string

// part is the current file for 0, and older ones from 1.
func (s Stream[T]) part(n int) string {
	if n == 0 {
		return string(s)
	}
	return fmt.Sprint(string(s), ".", n)
}

// Append adds a record.
func (s Stream[T]) Append(record T) error {
	return locked(string(s), func() error {
		if info, err := os.Stat(string(s)); err == nil && info.Size() >= streamSize {
			for n := streamFiles; n > 0; n-- {
				if err := os.Rename(s.part(n-1), s.part(n)); err != nil && !errors.Is(err, fs.ErrNotExist) {
					return err
				}
			}
		}
		return appendRecord(string(s), record, false)
	})
}

// Backward yields records from the newest, and reads no further than it is asked
// to. If wanted is not nil, only lines that it accepts are parsed. A torn line
// costs only itself.
func (s Stream[T]) Backward(wanted func(line []byte) bool) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var none T
		parts, err := s.open()
		for _, part := range parts {
			defer part.Close()
		}
		if err != nil {
			yield(none, err)
			return
		}
		for _, part := range parts {
			for record, err := range recordsBackward[T](part, wanted) {
				if !yield(record, err) || err != nil {
					return
				}
			}
		}
	}
}

// open takes every part at one moment, so that a rotation repeats or hides none.
func (s Stream[T]) open() (parts []*os.File, err error) {
	err = locked(string(s), func() error {
		for n := range streamFiles + 1 {
			part, err := os.Open(s.part(n))
			if err == nil {
				parts = append(parts, part)
			} else if !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
		return nil
	})
	return parts, err
}
