package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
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
	file, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE, FileMode)
	if err != nil {
		return err
	}
	if torn(file) {
		line = append([]byte{'\n'}, line...)
	}
	if _, err = file.Write(append(line, '\n')); err == nil && sync {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err != nil {
		return fmt.Errorf("append to %s: %w", path, err)
	}
	return nil
}

// torn reports whether the last write to file stopped in mid-line.
func torn(file *os.File) bool {
	info, err := file.Stat()
	if err != nil || info.Size() == 0 {
		return false
	}
	var last [1]byte
	_, err = file.ReadAt(last[:], info.Size()-1)
	return err == nil && last[0] != '\n'
}

// Read returns every whole record, oldest first. A torn line costs only itself.
func (l Log[T]) Read() ([]T, error) {
	text, err := ReadText(string(l))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	records := []T{}
	for line := range bytes.Lines(text) {
		var record versioned[T]
		err := json.Unmarshal(line, &record)
		if err := checkVersion(string(l), record.Version); err != nil {
			return nil, err
		}
		if err == nil {
			records = append(records, record.Data)
		}
	}
	return records, nil
}
