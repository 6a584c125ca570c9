package store

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Log is the path of an append-only JSONL file with a T on each line.
type Log[T any] string

// Append adds a record, and returns once it is on the disk.
func (l Log[T]) Append(record T) error {
	return locked(string(l), func() error { return appendRecord(string(l), record, true) })
}

// AppendUnsynced is Append for a log that only this process writes. The record survives
// a kill, and perhaps not a loss of power.
func (l Log[T]) AppendUnsynced(record T) error {
	if err := os.MkdirAll(filepath.Dir(string(l)), DirMode); err != nil {
		return err
	}
	return appendRecord(string(l), record, false)
}

// All returns every record, oldest first.
func (l Log[T]) All() (all []T, err error) {
	for offset := int64(0); ; {
		records, next, err := l.Page(offset)
		all = append(all, records...)
		if err != nil || next == 0 {
			return all, err
		}
		offset = next
	}
}

func appendRecord[T any](path string, record T, sync bool) error {
	line, err := json.Marshal(versioned[T]{Version, record})
	if err != nil {
		return err
	}
	err = appendLine(path, line, sync)
	if err != nil {
		err = writeError(path, err)
	}
	return writing(path).ended(err)
}

// appendLine takes back what it wrote if it fails, or a record that was refused
// might be read later.
func appendLine(path string, line []byte, sync bool) error {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE, FileMode)
	if err != nil {
		return err
	}
	defer file.Close()
	end, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	var last [1]byte
	if _, err := file.ReadAt(last[:], end-1); err == nil && last[0] != '\n' {
		line = append([]byte{'\n'}, line...) // the last write stopped in mid-line
	}
	_, err = file.Write(append(line, '\n'))
	if err == nil && sync {
		err = file.Sync()
	}
	if err != nil {
		_ = file.Truncate(end)
	}
	return err
}

// pageSize is roughly how many bytes of a log one page covers.
const pageSize = 1 << 20

// Page returns the records that start at a byte offset, oldest first, and the offset
// of the next page, which is 0 after the last. Damaged lines are skipped.
func (l Log[T]) Page(offset int64) (records []T, next int64, err error) {
	file, err := os.Open(string(l))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, 0, nil
	} else if err != nil {
		return nil, 0, err
	}
	defer file.Close()
	_, err = file.Seek(offset, io.SeekStart)
	if err != nil {
		return nil, 0, err
	}
	lines := bufio.NewReader(file)
	for next = offset; next-offset < pageSize; {
		line, readErr := lines.ReadBytes('\n')
		if readErr != nil && readErr != io.EOF {
			return nil, 0, readErr
		}
		record, whole, err := parseRecord[T](string(l), line)
		if err != nil {
			return nil, 0, err
		}
		if whole {
			records = append(records, record)
		}
		if readErr == io.EOF {
			return records, 0, nil
		}
		next += int64(len(line))
	}
	return records, next, nil
}

// Tail returns the newest records, oldest first. It reads back from the end of the
// log for as long as keep, which is told how many it has kept, accepts each record.
func (l Log[T]) Tail(keep func(record T, kept int) bool) ([]T, error) {
	records := []T{}
	file, err := os.Open(string(l))
	if errors.Is(err, fs.ErrNotExist) {
		return records, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	for record, err := range recordsBackward[T](file, nil) {
		if err != nil {
			return nil, err
		}
		if !keep(record, len(records)) {
			break
		}
		records = append(records, record)
	}
	slices.Reverse(records)
	return records, nil
}

// Last returns the newest n records, oldest first.
func (l Log[T]) Last(n int) ([]T, error) {
	return l.Tail(func(_ T, kept int) bool { return kept < n })
}

// parseRecord reads a line of the log at path. It fails only on a newer format.
func parseRecord[T any](path string, line []byte) (_ T, whole bool, err error) {
	var record versioned[T]
	whole = json.Unmarshal(bytes.TrimPrefix(line, []byte("\uFEFF")), &record) == nil
	if err := checkVersion(path, record.Version); err != nil {
		return record.Data, false, reading(path).ended(err)
	}
	// A line with no end may be one that is being written.
	if !whole && bytes.HasSuffix(line, []byte("\n")) && len(bytes.TrimSpace(line)) > 0 {
		_ = reading(path).ended(fmt.Errorf("%s has a damaged line, which is skipped and left where it is", path))
	}
	return record.Data, whole, nil
}
