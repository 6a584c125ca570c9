package git

import (
	"io/fs"
	"os"
	"time"
)

// RemoveStaleLocks deletes those of the lock files that a git, started at since and
// now killed, has left. It spares a lock that is older, and one that another git is
// seen to release or write to within a moment.
func RemoveStaleLocks(since time.Time, locks ...string) {
	const (
		clockSlack  = time.Second
		gracePeriod = 500 * time.Millisecond
	)
	found := map[string]fs.FileInfo{}
	for _, lock := range locks {
		info, err := os.Lstat(lock)
		if err == nil && info.ModTime().After(since.Add(-clockSlack)) {
			found[lock] = info
		}
	}
	if len(found) == 0 {
		return
	}
	time.Sleep(gracePeriod)
	for lock, before := range found {
		now, err := os.Lstat(lock)
		if err == nil && os.SameFile(before, now) && now.ModTime().Equal(before.ModTime()) {
			os.Remove(lock)
		}
	}
}
