package board

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// replace renames a new file into place, keeping the old one's mode and any link
// to it. Only a durable one waits for the disk.
func replace(path string, content io.Reader, durable bool) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	next, err := os.OpenFile(filepath.Join(dir, ".new-"+randomWord()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	_, err = io.Copy(next, content)
	if old, statErr := os.Stat(path); statErr == nil {
		err = errors.Join(err, next.Chmod(old.Mode().Perm()))
	}
	if durable {
		err = errors.Join(err, next.Sync())
	}
	err = errors.Join(err, next.Close())
	if err == nil {
		err = os.Rename(next.Name(), path)
	}
	if err != nil {
		os.Remove(next.Name())
		return fmt.Errorf("write %s: %w", path, err)
	}
	if durable {
		return syncDir(dir)
	}
	return nil
}

func syncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

func writeDurably[T any](path string, value T) error {
	text, err := Encode(value)
	if err != nil {
		return err
	}
	return replace(path, bytes.NewReader(text), true)
}
