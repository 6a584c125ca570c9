package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// Log is the path of an append-only JSONL file with a T on each line.
type Log[T any] string

// Append adds a record, and returns once it is on the disk.
func (l Log[T]) Append(record T) error {
	return locked(string(l), func() error { return appendRecord(string(l), record, true) })
}

func appendRecord[T any](path string, record T, sync bool) error {
	line, err := json.Marshal(versioned[T]{Version, record})
	if err != nil {
		return err
	}
	if err = appendLine(path, line, sync); err != nil {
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
	if _, err = file.Write(append(line, '\n')); err == nil && sync {
		err = file.Sync()
	}
	if err != nil {
		_ = file.Truncate(end)
	}
	return err
}

// Read returns every whole record, oldest first. A torn line costs only itself.
func (l Log[T]) Read() ([]T, error) {
	text, err := ReadText(string(l))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	records := []T{}
	for line := range bytes.Lines(text) {
		record, whole, err := parseRecord[T](string(l), line)
		if err != nil {
			return nil, err
		}
		if whole {
			records = append(records, record)
		}
	}
	return records, nil
}

// parseRecord reads a line of the log at path. It fails only on a newer format.
func parseRecord[T any](path string, line []byte) (_ T, whole bool, err error) {
	var record versioned[T]
	whole = json.Unmarshal(line, &record) == nil
	if err := checkVersion(path, record.Version); err != nil {
		return record.Data, false, reading(path).ended(err)
	}
	// A line with no end may be one that is being written.
	if !whole && bytes.HasSuffix(line, []byte("\n")) && len(bytes.TrimSpace(line)) > 0 {
		_ = reading(path).ended(fmt.Errorf("%s has a damaged line, which is skipped and left where it is", path))
	}
	return record.Data, whole, nil
}
