package board

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/gofrs/flock"
)

// conductor-board takes over a lock file after waiting maxLockWait, or once the file is
// lockLifetime old.
const (
	maxLockWait  = 5 * time.Second
	lockLifetime = 15 * time.Second
)

// ownLockMode is the mode of a lock file that Conduit made. Unlike content, a mode is
// there from the file's first instant.
const ownLockMode fs.FileMode = 0o400

// lock excludes every other writer of the root. Conduit's writers first flock the
// directory, which the kernel releases if the holder dies. The holder then creates the
// lock file, the only lock that conductor-board honours.
func (r Root) lock() (unlock func(), err error) {
	queue := flock.New(r.Dir, flock.SetFlag(os.O_RDONLY))
	if err := queue.Lock(); err != nil {
		return nil, err
	}
	path := r.StatusPath + ".lock"
	file, err := createLock(path)
	if err != nil {
		queue.Close()
		return nil, fmt.Errorf("lock %s: %w", r.StatusPath, err)
	}
	return func() {
		// conductor-board may have taken it, if this process was stopped for long.
		if mine, err := file.Stat(); err == nil {
			if current, err := os.Lstat(path); err == nil && os.SameFile(mine, current) {
				os.Remove(path)
			}
		}
		file.Close()
		queue.Close()
	}, nil
}

func createLock(path string) (*os.File, error) {
	var written, since time.Time
	for {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, ownLockMode)
		if !errors.Is(err, fs.ErrExist) {
			return file, err
		}
		held, err := os.Lstat(path)
		if err != nil {
			continue
		}
		if !held.ModTime().Equal(written) {
			written = held.ModTime()
			since = time.Now()
		}
		// A lock file of Conduit's own is stale: a live holder would still have the directory
		// locked.
		if held.Mode() != ownLockMode && time.Since(since) < maxLockWait && time.Since(written) < lockLifetime {
			time.Sleep(3 * time.Millisecond)
		} else if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
}
