package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// Version is the format of every document and log record.
const Version = 1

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
		return err
	}
	_, err = next.Write(data)
	if err = errors.Join(err, next.Sync(), next.Close()); err == nil {
		err = os.Rename(next.Name(), path)
	}
	if err != nil {
		_ = os.Remove(next.Name())
		return fmt.Errorf("write %s: %w", path, err)
	}
	return nil
}
