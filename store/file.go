package store

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

// Version is the format of every document and log record.
const Version = 1

// RetryAfter is how long to wait before a write that failed is tried again.
const RetryAfter = 2 * time.Second

// ErrNewer marks a file that a later release wrote.
var ErrNewer = errors.New("a newer Conduit wrote it; upgrade to open it")

func checkVersion(path string, version int) error {
	if version > Version {
		return fmt.Errorf("%s is in format %d, and this release reads %d: %w", path, version, Version, ErrNewer)
	}
	return nil
}

// locked runs fn while no other process or goroutine changes path.
func locked(path string, fn func() error) error {
	if err := os.MkdirAll(filepath.Dir(path), DirMode); err != nil {
		return err
	}
	lock := flock.New(path+".lock", flock.SetPermissions(FileMode))
	if err := lock.Lock(); err != nil {
		return fmt.Errorf("lock %s: %w", path, err)
	}
	return errors.Join(fn(), lock.Unlock())
}

// WriteFile replaces path with a private file that holds data, or else leaves it
// as it was.
func WriteFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), DirMode); err != nil {
		return err
	}
	next, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return writeError(path, err)
	}
	_, err = next.Write(data)
	err = cmp.Or(err, next.Sync(), next.Close())
	if err == nil {
		err = os.Rename(next.Name(), path)
	}
	if err != nil {
		_ = os.Remove(next.Name())
		return writeError(path, err)
	}
	return nil
}

// writeError names the file that was meant, and not a temporary one.
func writeError(path string, err error) error {
	if cause, ok := errors.AsType[syscall.Errno](err); ok {
		err = cause
	}
	return fmt.Errorf("write %s: %w", path, err)
}

// UnnamedFile creates a private file in dir, or with no dir in the temporary folder, and
// takes its name away. So nothing is left of it once it is closed, even by a kill. The
// prefix shows only among a process's descriptors.
func UnnamedFile(dir, prefix string) (*os.File, error) {
	file, err := os.CreateTemp(dir, prefix)
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
